// Recording windows, on a private X server.
import assert from 'node:assert/strict';
import { needsX, startScreen, until } from '../desktop/screen.mjs';
import { probeClip } from '../support/evidence.mjs';
import { block, example } from './blocks.mjs';

/** Runs a script line by line. A window closes as soon as it is being recorded, which ends the capture early. */
async function capture({ t, sh }, script) {
  const screen = await startScreen(t);
  let printed = '';
  for (const line of script.split('\n')) {
    const titles = ['Blender', 'My game'];
    const windows = await Promise.all(titles.map((title, at) => screen.open(title, [at * 400, 0, 320, 200])));
    const close = () => windows.forEach(window => window.close());
    printed += (await sh(line, { env: screen.env, onStderr: said => said.includes('Recording') && close() })).stdout;
    close();
    await until(async () => !(await screen.xdotool('search', '--name', titles.join('|')).catch(() => '')));
  }
  return printed;
}

export default [
  example('windows', [block('docs/desktop.md', 'capture --list')], async (stage, script) => {
    stage.write({ 'game.log': '' });
    assert.match(await capture(stage, script), /My game/);
    assert.equal(probeClip(stage.at('clip.mp4')).width, 320);
    stage.wrote('crash', 'crash.evidence/analysis.json');
  }),
].map(each => ({ ...each, ...needsX }));
