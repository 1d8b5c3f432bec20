// dist/mcp.js holds the MCP SDK: one trimmed file starts much sooner than the SDK's own hundred.
import { build } from 'esbuild';

export const MCP_ENTRY = 'ts/mcp/index.ts';

export const bundleMcp = options => build({ ...options, entryPoints: { mcp: MCP_ENTRY }, minify: true });
