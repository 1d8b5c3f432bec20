// The folders that the client works in. Each era of the protocol has its own way to ask for them.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  type ClientCapabilities,
  type InputRequiredResult,
  type Root,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';

/** The folders for one call, or a reply that asks the client to call again with them. */
type RootsFor = (input: Record<string, unknown>, context: ServerContext) => Promise<string[] | InputRequiredResult>;

const TIMEOUT_MS = 1000;

/** A root that is no folder on this machine allows nothing. */
function foldersOf(roots: Root[]): string[] {
  return roots.flatMap(root => {
    try {
      return [fileURLToPath(root.uri)];
    } catch {
      return [];
    }
  });
}

/** Up to 2025, the server asks at the start and whenever the client announces a change. */
export function pushedRoots(server: Server): RootsFor {
  let latest = { folders: [] as string[], waited: Promise.resolve() };
  const refresh = () => {
    if (!server.getClientCapabilities()?.roots) return;
    const asked = (latest = { folders: [] as string[], waited: Promise.resolve() });
    const answered = server.listRoots().then(
      ({ roots }) => void (asked.folders = foldersOf(roots)),
      () => {},
    );
    asked.waited = Promise.race([answered, sleep(TIMEOUT_MS, undefined, { ref: false })]);
  };
  server.oninitialized = refresh;
  server.setNotificationHandler('notifications/roots/list_changed', refresh);

  // Calls wait in one line, so that a change of roots cannot reorder them.
  let line = Promise.resolve();
  return async () => {
    await (line = line.then(() => latest.waited));
    return latest.folders;
  };
}

/** Some clients send the arguments of `more` as text, whose quotes are then escaped. A review has a source. */
const NAMES_A_FILE = /"(paths?|save_transcript|source|before|after|out|checklist|log|review)\\?"\s*:|"\s*file:/i;

/** From 2026, asking means that the client makes the call again, so only a call that names a file asks. */
export function requestedRoots(): RootsFor {
  const ASKED = 'roots';
  let folders: string[] = [];
  return async (input, { mcpReq }) => {
    if (mcpReq.requestState() === ASKED) {
      const answer = inputResponse(mcpReq.inputResponses, ASKED);
      folders = answer.kind === 'roots' ? foldersOf(answer.roots) : [];
      return folders;
    }
    const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
    if (!envelope?.[CLIENT_CAPABILITIES_META_KEY]?.roots || !NAMES_A_FILE.test(JSON.stringify(input))) return folders;
    return inputRequired({ inputRequests: { [ASKED]: inputRequired.listRoots() }, requestState: ASKED });
  };
}
