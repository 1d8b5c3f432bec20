import assert from 'node:assert/strict';
import { test } from 'node:test';
import '../support/api.mjs';
import { analyze, compare, discover, Reel, run, shot, visualDiff } from '../../dist/index.js';

const URL = 'about:blank';

test('a number that is out of range, or that JSON cannot hold, is refused', async () => {
  const cases = [
    [value => visualDiff('a', 'b', { threshold: value }), 'threshold', [300, -1]],
    [value => visualDiff('a', 'b', { failAbove: value }), 'fail_above', [101, -1]],
    [value => compare('a', 'b', { failAbove: value }), 'fail_above', [101, -1]],
    [value => compare('a', 'b', { threshold: value }), 'threshold', [300, -1]],
    [value => compare('a', 'b', { slack: value }), 'slack', []],
    [value => analyze('a', { maxKeyframes: value }), 'max_keyframes', [1, 49]],
    [value => discover(URL, { limit: value }), 'limit', [0, 10_001]],
    [value => shot(URL, { slowmo: value }), 'slowmo', [60_001]],
    [value => shot(URL, { fps: value }), 'fps', [0, 61]],
    [value => shot(URL, { zoomOnClick: value }), 'zoom_on_click', [9]],
    [value => new Reel(URL).click('a', { timeoutMs: value }).save('never.gif'), 'timeout_ms', [0]],
    [value => run({ steps: [{ goto: URL, dwell: value }] }), 'dwell', [-1]],
  ];
  for (const [attempt, name, outOfRange] of cases) {
    for (const value of [...outOfRange, NaN, Infinity, -Infinity]) {
      const message = new RegExp(`${name}\`? must be`);
      await assert.rejects(async () => attempt(value), { message }, `${name}: ${value}`);
    }
  }
});
