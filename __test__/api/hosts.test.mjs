// The API in each kind of program that may load it. Each must end by itself.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { CHECKOUT, node, project, ROOT } from '../support/api.mjs';
import { scratch } from '../support/cli.mjs';
import { serve } from '../support/site.mjs';

const PAY = `record(process.env.SITE, page => page.click('#pay'), { out: Math.random() + '.gif', viewport: '400x300' })`;

test('CommonJS, in worker threads of which one is ended halfway', async t => {
  const script = `const { record, openSession } = require('clickcast');
    const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
    const { once } = require('node:events');
    const start = workerData => new Worker(__filename, { workerData });
    const browsers = () => require('node:fs').readdirSync(require('node:os').tmpdir()).filter(name => name.startsWith('clickcast-'));
    if (workerData === 'stuck') record(process.env.SITE, page => (parentPort.postMessage(''), page.wait(3000)));
    else if (!isMainThread) ${PAY}.then(run => parentPort.postMessage(run.ok));
    else (async () => {
      // A thread that stays keeps the addon loaded, as in a pool.
      await require('clickcast').loadSidecar('none').catch(() => {});
      const stuck = start('stuck');
      await once(stuck, 'message');
      await stuck.terminate();
      while (browsers().length > 0) await new Promise(resolve => setTimeout(resolve, 20));
      console.log(...(await Promise.all([start(), start()].map(worker => once(worker, 'message')))).flat(), (await ${PAY}).ok);
      await (await openSession()).navigate(process.env.SITE);
    })();`;
  const [site, folder] = [await serve(t, { '/': CHECKOUT }), project(t, { 'main.cjs': script })];
  const temporary = scratch(t);
  const result = await node(['main.cjs'], folder, { SITE: site.url, TMPDIR: temporary });
  assert.deepEqual(readdirSync(temporary), []);
  assert.deepEqual(result, { code: 0, stdout: 'true true true\n', stderr: '' });
});

test('Vitest, with TypeScript and `await using`, in both of its pools', async t => {
  const spec = `import { record, serveDir } from 'clickcast';
    import { expect, test } from 'vitest';
    test('pays', async () => {
      await using site = await serveDir('site');
      process.env.SITE = site.url;
      expect((await ${PAY}).sidecar.steps.map(step => step.status)).toEqual(['ok', 'ok']);
    }, 120_000);`;
  const projects = ['forks', 'threads'].map(pool => ({ extends: true, test: { name: pool, pool } }));
  const config = `export default ${JSON.stringify({ test: { projects, server: { deps: { external: ['dist/index.js'] } } } })}`;
  const folder = project(t, { 'pay.test.ts': spec, 'site/index.html': CHECKOUT, 'vitest.config.mjs': config }, [
    'vitest',
  ]);
  const { code, stdout, stderr } = await node([join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'], folder, {
    NO_COLOR: '1',
  });
  assert.deepEqual([code, /2 passed/.test(stdout)], [0, true], stdout + stderr);
});

test("the docs' examples have the right types, in ESM and CommonJS", async t => {
  const examples = [...readFileSync(join(ROOT, 'docs/node-api.md'), 'utf8').matchAll(/```ts\n(.*?)```/gs)].map(
    ([, code], at) => [`${at}.mts`, code],
  );
  const wrong = `import clickcast = require('clickcast');
    // @ts-expect-error
    clickcast.record('', page => page.click('a', { lable: '' }));
    // @ts-expect-error
    clickcast.record('', () => {}, { format: 'avi' });`;
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', noEmit: true, types: ['node'] };
  const files = {
    ...Object.fromEntries(examples),
    'wrong.cts': wrong,
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  };
  const { code, stdout } = await node(
    [join(ROOT, 'node_modules/typescript/bin/tsc')],
    project(t, files, ['@types/node']),
  );
  assert.deepEqual([examples.length > 3, code, stdout], [true, 0, '']);
});

test('a panic is an error, and the next call works', async t => {
  const addon = createRequire(import.meta.url)(
    join(
      ROOT,
      readdirSync(ROOT).find(name => /^clickcast\.[^.]+\.node$/.test(name)),
    ),
  );
  const answer = async method => JSON.parse(await new addon.Call(method, '{}').next());
  const { error } = await answer('panic');
  if (error.message.includes('no method')) return t.skip('a release build cannot be made to panic');
  assert.deepEqual([error.code, error.message.includes('as a test asked')], ['internal', true]);
  assert.ok((await answer('devices')).result.includes('iPhone 15'));
});
