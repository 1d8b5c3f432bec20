import { call } from '../../api/call';
import type { SavedRecording, PruneRequest } from '../../generated/types';
import type { Command, Context } from '../command';
import { flagFor, jsonFlag } from '../flags';
import { count } from '../outcome';
import { oneLine } from '../terminal';

type Printed = { json?: boolean };

function print(kept: SavedRecording[], { json }: Printed, { terminal }: Context, closing?: string): void {
  if (json) return terminal.json(kept);
  for (const { id, status, seconds, bytes, label } of kept) {
    const size = `${seconds.toFixed(1).padStart(7)} s ${(bytes / 1e6).toFixed(1).padStart(7)} MB`;
    terminal.result(`  ${id}  ${status.padEnd(11)} ${size}  ${label}`.trimEnd());
  }
  if (closing) terminal.result(closing);
}

const byId = (name: 'recover' | 'delete', summary: string, closing: string): Command<Printed & { id: string }> => ({
  name,
  summary,
  args: [{ usage: '<id>', field: 'id', help: "The recording's id." }],
  flags: [jsonFlag],
  run: async (input, context) =>
    print([await call(`recordings_${name}`, { id: input.id }, context)], input, context, closing),
});

const prune: Command<PruneRequest & Printed> = {
  name: 'prune',
  summary: 'Remove old recordings, clips, comparisons, orbit sheets and downloads. Without --confirm it says which.',
  flags: [
    flagFor('PruneRequest', 'older_than_days'),
    flagFor('PruneRequest', 'keep'),
    flagFor('PruneRequest', 'confirm'),
    jsonFlag,
  ],
  async run({ json, ...request }, context) {
    const { terminal } = context;
    const { recordings, artifacts } = await call('recordings_prune', request, context);
    if (json) return terminal.json([...recordings, ...artifacts]);
    print(recordings, {}, context);
    for (const { id, bytes } of artifacts) terminal.result(`  ${oneLine(id)}  ${(bytes / 1e6).toFixed(1)} MB`);
    const kinds = [...new Set(artifacts.map(({ kind }) => kind))];
    const others = kinds.map(kind => count(artifacts.filter(artifact => artifact.kind === kind).length, kind));
    const all = [count(recordings.length, 'recording'), ...others].join(', ');
    terminal.result(request.confirm ? `✔ deleted ${all}` : `Add --confirm to delete ${all}.`);
  },
};

const list: Command<Printed> = {
  name: 'list',
  summary: 'List the kept recordings, the newest first.',
  flags: [jsonFlag],
  async run(input, context) {
    const kept = await call('recordings_list', {}, context);
    print(kept, input, context, count(kept.length, 'recording'));
  },
};

export const recordings: Command<Printed> = {
  ...list,
  name: 'recordings',
  summary: 'List, recover, delete and prune kept recordings.',
  subcommands: [
    list,
    byId('recover', 'Check an interrupted recording, and mark it as whole.', '✔ it can be read'),
    byId('delete', 'Delete one recording.', '✔ deleted'),
    prune,
  ],
};
