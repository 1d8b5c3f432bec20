// Each folder here holds what a released version stored. Every later version opens it whole.
// Needs: ffmpeg
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { clickcast, scratch } from '../support/cli.mjs';
import { decode } from '../support/evidence.mjs';
import { connect } from '../support/mcp.mjs';
import { readJson } from '../support/play.mjs';
import { ok } from '../support/replies.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const VERSIONS = readdirSync(HERE).filter(name => /^\d/.test(name));

for (const version of VERSIONS) {
  test(`what ${version} stored`, async t => {
    const cwd = scratch(t);
    cpSync(join(HERE, version), cwd, { recursive: true });
    const env = { CLICKCAST_HOME: join(cwd, 'store') };
    const [recordingId, reviewId] = ['recordings', 'reviews'].map(kind => readdirSync(join(cwd, 'store', kind))[0]);
    async function succeeds(...args) {
      const { code, stdout, stderr } = await clickcast(args, { cwd, env });
      assert.equal(code, 0, stdout + stderr);
      return stdout;
    }

    await t.test('the scenario runs, and matches its sidecar and its assertions', async () => {
      await succeeds('run', 'pay.yml', '--serve', 'site', '--out', 'new.gif');
      const steps = name =>
        readJson(join(cwd, name)).steps.map(({ action, args, status }) => [action, args.text, status]);
      assert.deepEqual(steps('new.gif.json'), steps('pay.gif.json'));
      for (const sidecar of ['pay.gif.json', 'new.gif.json']) {
        await succeeds('assertions', sidecar, '--baseline', 'assertions.json');
      }
      // Fonts differ between machines, so the old frames are compared with themselves.
      await succeeds('diff', 'pay.gif.json', 'pay.gif.json', '--fail-above', '0', '--out', 'same');
      assert.equal(readJson(join(cwd, 'same/summary.json')).steps.length, 3);
    });

    await t.test('the recordings have their frames and their events', async () => {
      for (const source of ['recording', recordingId]) {
        assert.match(await succeeds('analyze', source, '--out', `evidence-${source}`), /Card declined/);
        await succeeds('frames', source, '--at', 'end', '--out', `stills-${source}`);
        const [still] = readdirSync(join(cwd, `stills-${source}`)).filter(name => name.endsWith('.png'));
        assert.equal(decode(readFileSync(join(cwd, `stills-${source}`, still))).width, 320);
      }
      assert.match(await succeeds('recordings'), new RegExp(`${recordingId}.*complete.*pay`));
    });

    await t.test('the review is reported, and the sign-in is restored and kept', async () => {
      const before = readJson(join(cwd, 'state.json'));
      const { call } = await connect(t, { cwd, env, args: ['--tools', 'qa', '--state', 'state.json'] });
      await ok(call('review_report', { review: reviewId, out: 'qa' }));
      const stored = readJson(join(cwd, 'store/reviews', reviewId, 'review.json'));
      const { items } = readJson(join(cwd, 'qa/report.json'));
      assert.deepEqual(
        items.map(item => item.id),
        stored.checks.map(check => check.item.id),
      );
      assert.equal(items.find(item => item.id === 'render.flicker').measurement.summary, 'none in 4 frames');
      await ok(call('navigate', { url: 'about:blank' }));
      await ok(call('close'));
      assert.deepEqual(readJson(join(cwd, 'state.json')), before);
    });
  });
}
