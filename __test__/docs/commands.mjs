// Shell commands, and the scenarios and settings that they read.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { parse } from 'smol-toml';
import { probeClip, toastClip } from '../support/evidence.mjs';
import { pngSize } from '../support/replies.mjs';
import { serve } from '../support/site.mjs';
import { block, example, SKILL } from './blocks.mjs';
import { tourOf, WIDE } from './stage.mjs';

const CHECKOUT = block('README.md', '# checkout.yml');

export default [
  example('tours', [block('docs/tours.md', 'clickcast auto')], async ({ sh, at, text, steps }, script) => {
    // A whole tour takes too long. The last of a repeated flag wins.
    await sh(script.replace(/$/gm, ' --max-steps 1'));
    assert.ok(steps('tour.mp4').includes('click ok'));
    assert.ok(probeClip(at('tour.mp4')).seconds > 0);
    assert.match(text('site.mmd'), /-->/);
  }),

  example('the first scenario', [CHECKOUT, block('README.md', 'clickcast run')], async (stage, scenario, script) => {
    stage.write({ 'checkout.yml': scenario });
    await stage.sh(script);
    assert.deepEqual(stage.steps('checkout.gif'), ['goto ok', 'click ok', 'type ok', 'click ok', 'expect ok']);
    stage.wrote(
      'checkout.gif',
      ...stage
        .json('checkout.gif.json')
        .steps.map(step => `checkout.gif.frames/${step.frames.at(-1).split('/').at(-1)}`),
    );
  }),

  example('the first check', [CHECKOUT, block('README.md', 'clickcast check')], async (stage, scenario, script) => {
    stage.write({ 'checkout.yml': scenario });
    assert.match((await stage.sh(script)).stdout, /recorded 5 steps[^]*no change in 5 steps/);
  }),

  example('a scenario with a secret', [block('docs/scenarios.md', 'steps:')], async (stage, scenario) => {
    stage.write({ 'pay.yml': scenario });
    await stage.sh(`clickcast run pay.yml --var base_url=${stage.shop} --var password=tulip-harbor`);
    assert.equal(stage.steps('checkout.gif').at(-1), 'expect ok');
    assert.doesNotMatch(stage.text('checkout.gif.json'), /tulip/);
    stage.wrote(/\$schema=(.*)/.exec(scenario)[1]);
  }),

  example('a mask', [block('docs/secrets.md', 'mask:')], async ({ write, sh, shop, json }, scenario) => {
    write({ 'masked.yml': scenario });
    await sh(`clickcast run masked.yml --var base_url=${shop}`);
    assert.deepEqual(json('reel.gif.json').warnings, []);
  }),

  example('run, as MP4', [block('docs/cli.md', 'run tour.yml')], async ({ write, sh, at }, script) => {
    write({ 'tour.yml': tourOf('{{ base_url }}') });
    await sh(script);
    assert.equal(probeClip(at('tour.mp4')).width, 480);
  }),

  example(
    'a reel for people',
    [block('docs/reels.md', '--for-humans'), block('docs/reels.md', 'report.yml')],
    async ({ t, write, sh, json, steps }, script, scenario) => {
      const site = await serve(t, { '/': '<a href=#>Reports</a><p id=chart>Chart</p><footer>End</footer>' });
      write({ 'checkout.yml': scenario, 'sign-in.yml': `- goto: ${site.url}/` });
      const { stderr } = await sh(script, { env: { CLICKCAST_FPS: '', CLICKCAST_VIEWPORT: '160x120' } });
      assert.deepEqual([stderr, ...steps('checkout.mp4')], ['', 'goto ok', 'click ok', 'scroll ok']);
      assert.equal(json('checkout.mp4.json').media.fps, 60);
    },
  ),

  example(
    'several scenarios',
    [block('docs/cli.md', 'flows/*.yml'), block(SKILL, 'steps:'), block('docs/gates.md', 'ignore:')],
    async ({ write, sh, text, steps, wrote }, script, cart, ignore) => {
      write({ 'flows/cart.yml': cart, 'flows/home.yml': `${ignore}\nsteps:\n  - goto: /\n` });
      const { stdout, stderr } = await sh(script, { env: WIDE });
      assert.match(stdout, /2 of 2 scenarios passed/);
      assert.doesNotMatch(stderr, /ignore|match/, 'each ignored selector matches');
      assert.equal(steps('reels/cart.gif').at(-1), 'expect ok');
      wrote('reels/cart.gif', 'reels/home.gif');
      assert.equal(text('junit.xml').match(/<testcase /g).length, 2);
    },
  ),

  example('shot', [block('docs/cli.md', 'clickcast shot')], async ({ sh, at }, script) => {
    await sh(script);
    assert.ok(pngSize(readFileSync(at('home.png')))[1] > 1000, 'it is taller than the viewport');
  }),

  example(
    'compare, and evidence',
    [
      block('docs/analysis.md', 'clickcast compare'),
      block('docs/analysis.md', 'clickcast analyze'),
      block('docs/reels.md', '"frames"'),
    ],
    async ({ write, sh, cwd, at, json, wrote }, comparing, evidence, sample) => {
      write({ 'checkout.yml': tourOf('{{ base_url }}') });
      await sh(comparing, { env: { CLICKCAST_VIEWPORT: '1280x400' } });
      assert.equal(json('compare/report.json').same, false);
      wrote('compare/worst.png', 'compare/report.html');

      toastClip(cwd, 'bug.mp4');
      renameSync(at('main'), at('kept'));
      assert.match((await sh(evidence)).stdout, /transient/);
      wrote('bug.evidence/sheet.jpg', 'bug.evidence/index.html', 'tour.mp4');
      assert.equal(readdirSync(at('bug.stills')).filter(name => name.endsWith('.png')).length, 2);

      await sh('clickcast render kept --format frames --out stills');
      const shape = index => [Object.keys(index), Object.keys(index.frames[0]), index.frames[0].path];
      assert.deepEqual(shape(json('stills/frames.json')), shape(JSON.parse(sample)));
    },
  ),

  example(
    'gates pass while nothing changes',
    [block('docs/gates.md', '# In CI')],
    async ({ write, sh, shop, json }, script) => {
      write({ 'tour.yml': tourOf(shop) });
      await sh(script);
      assert.equal(json('baseline/assertions.json').steps[0].status, 'ok');
      assert.deepEqual(
        json('reel.diff/summary.json').steps.map(step => step.changed_pct),
        [0],
      );
    },
  ),

  example('check', [block(SKILL, 'clickcast check')], async ({ write, sh, shop }, script) => {
    write({ 'flow.yml': tourOf(shop) });
    assert.match((await sh(script)).stdout, /recorded 1 step[^]*no change in 1 step/);
  }),

  example(
    'text that must never show',
    [block('docs/gates.md', 'never:')],
    async ({ write, sh, branch, steps }, fragment) => {
      write({ 'pay.yml': `steps:\n- goto: "${branch}/#/checkout"\n${fragment}` });
      assert.match((await sh('clickcast run pay.yml', { code: 1 })).stderr, /Card declined/);
      assert.deepEqual(steps('reel.gif').slice(0, 3), ['goto ok', 'click ok', 'expect failed']);
    },
  ),

  example(
    'settings',
    [block('docs/configuration.md', '$ clickcast'), block('docs/configuration.md', 'dark = true')],
    async ({ write, sh, at }, transcript, toml) => {
      const env = { CLICKCAST_VIEWPORT: undefined, XDG_CONFIG_HOME: at('config') };
      const lines = transcript.split('\n');
      const typed = lines.filter(line => line.startsWith('$ '));
      const { stdout } = await sh(typed.map(line => line.slice(2)).join('\n'), { env });
      for (const line of lines.filter(each => !typed.includes(each))) assert.ok(stdout.includes(line), stdout);
      assert.match(stdout, /^ *viewport +1440x900 .*(project|clickcast\.toml)/m);

      write({ 'clickcast.toml': toml });
      for (const [key, value] of Object.entries(parse(toml))) {
        const { stdout: got, stderr } = await sh(`clickcast config get ${key}`, { env });
        assert.deepEqual([got.toLowerCase().includes(String(value).toLowerCase()), stderr], [true, ''], got);
      }
    },
  ),
];
