import { call } from '../../api/call';
import type { CaptureRequest, Notice, WindowOptions } from '../../generated/types';
import type { Command, Context, Flag } from '../command';
import { flagFor, jsonFlag, logFlags } from '../flags';
import { kilobytes } from '../outcome';

const windowFlag = (key: keyof WindowOptions, more: Partial<Flag> = {}): Flag =>
  flagFor('WindowOptions', key, { field: `window.${key}`, ...more });

async function listSources(json: boolean | undefined, context: Context): Promise<void> {
  const { terminal } = context;
  const { sources, note } = await call('capture_sources', {}, context);
  if (note) terminal.warn(note);
  if (json) return terminal.json(sources.map(source => ({ ...source, line: undefined })));
  for (const { line } of sources) terminal.result(line);
  if (sources.length === 0) terminal.say('No window is open.');
}

export const capture: Command<CaptureRequest & { list?: boolean; json?: boolean }> = {
  name: 'capture',
  summary: 'Record the window of a desktop app or a game, without touching it.',
  whenToUse: 'What you need to see is not a web page.',
  examples: ['capture --list', 'capture --title Blender --seconds 10 --out clip.mp4'],
  flags: [
    { name: 'list', field: 'list', help: 'List the windows, and record nothing.' },
    windowFlag('title'),
    windowFlag('handle'),
    windowFlag('max_seconds', { name: 'seconds' }),
    flagFor('CaptureRequest', 'out', { short: 'o', value: 'path' }),
    flagFor('CaptureRequest', 'save_recording', { value: 'folder' }),
    windowFlag('crop', { value: 'x,y,w,h' }),
    windowFlag('fps'),
    windowFlag('max_width', { value: 'px' }),
    windowFlag('buffer_seconds', { name: 'buffer', value: 'seconds' }),
    ...logFlags,
    jsonFlag,
  ],
  async run({ list, json, ...request }, context) {
    if (list) return listSources(json, context);
    const { terminal, signal } = context;
    // Print info notices even without -v: whoever waits to act on the window needs to know that capture began.
    const onNotice = (notice: Notice) =>
      notice.kind === 'info' ? terminal.say(notice.message) : context.onNotice(notice);
    const outcome = await call('capture', request, { signal, onNotice });
    const { out, size_bytes, recording, size, duration_s, frames, dropped_frames, error } = outcome;
    if (dropped_frames > 0) terminal.warn(`${dropped_frames} of ${frames} frames were dropped`);
    const facts = `${duration_s.toFixed(1)} s, ${size.width}x${size.height}`;
    if (json) terminal.json(outcome);
    if (!json && out) terminal.result(`✔ ${out} (${facts}, ${kilobytes(size_bytes ?? 0)})`);
    if (!json && recording) terminal.result(`✔ ${recording} (${facts})`);
    return error ? 1 : 0;
  },
};
