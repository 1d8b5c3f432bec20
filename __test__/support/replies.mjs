// Reading the MCP server's replies.
import assert from 'node:assert/strict';
import { ListReader } from '../../scripts/lib/list-reader.mjs';
import { connect } from './mcp.mjs';
import { serve } from './site.mjs';

/** The text of a reply that must have succeeded. */
export async function ok(replying) {
  const { text, isError } = await replying;
  assert.equal(isError, false, text);
  return text;
}

/** The text of a reply that must have failed, for a cause that matches `pattern`. */
export async function failed(replying, pattern) {
  const { text, isError } = await replying;
  assert.equal(isError, true, text);
  assert.match(text, pattern);
  return text;
}

/** The number of the control called `name`. */
export function numberOf(list, name) {
  const reader = new ListReader();
  reader.read(list);
  const [number] = [...reader.controls].find(([, line]) => line.includes(` '${name}'`)) ?? [];
  assert.ok(number, `no control called ${name} in:\n${list}`);
  return Number(number);
}

/** Serves `routes`, or one page, and opens the first page in a new server. */
export async function open(t, routes, options) {
  const site = await serve(t, typeof routes === 'string' ? { '/': routes } : routes);
  const server = await connect(t, options);
  const list = await ok(server.call('navigate', { url: site.url }));
  return {
    ...server,
    site,
    list,
    act: (operation, target, text) => server.call('act', { operation, target, text }),
    more: (tool, args) => server.call('more', { tool, args }),
    evaluate: async js => JSON.parse(await ok(server.call('evaluate', { js }))),
  };
}

export const isPng = picture => picture.toString('latin1', 1, 4) === 'PNG';
export const isJpeg = picture => picture.readUInt16BE(0) === 0xffd8;
export const pngSize = picture => [picture.readUInt32BE(16), picture.readUInt32BE(20)];
