import assert from 'node:assert/strict';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { serveDir } from 'clickcast';
import { scratch } from '../support/cli.mjs';

test('serves its folder and nothing else', async t => {
  const files = {
    'secret.txt': 'secret',
    'site-2/a.txt': 'secret',
    'site/.env': 'secret',
    'site/index.html': 'home',
    'site/a b/index.html': 'inner',
    'site/app.mjs': '0123456789',
  };
  const folder = scratch(t, files);
  const links = { out: '../secret.txt', up: '..', twin: '../site-2', hidden: '.env', 'in.html': 'index.html' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, 'site', name));
  const server = await serveDir(join(folder, 'site'));
  t.after(() => server.close());
  assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  async function ask(path, headers) {
    const [response] = await once(get(server.url, { path, headers }), 'response');
    return { status: response.statusCode, body: await text(response), ...response.headers };
  }

  for (const [path, body] of [
    ['/', 'home'],
    ['/?x=1', 'home'],
    ['/in.html', 'home'],
    ['/a%20b/', 'inner'],
  ])
    assert.equal((await ask(path)).body, body, path);
  assert.equal((await ask('/a%20b')).location, '/a%20b/');
  const part = await ask('/app.mjs', { range: 'bytes=2-4' });
  assert.deepEqual([part.status, part.body, part['content-type']], [206, '234', 'text/javascript; charset=utf-8']);
  const outside = [
    '/../secret.txt',
    '/..%2fsecret.txt',
    '/%2e%2e/secret.txt',
    '/out',
    '/up/secret.txt',
    '/twin/a.txt',
    '/.env',
    '/hidden',
    '/%00',
    '/%zz',
    '//secret.txt',
    '/none',
  ];
  for (const path of outside) assert.equal((await ask(path)).status, 404, path);
  assert.equal((await ask('/', { host: 'shop.example' })).status, 403);

  await assert.rejects(serveDir(folder, { port: Number(new URL(server.url).port) }), { code: 'io' });
  await server[Symbol.asyncDispose]();
  await assert.rejects(ask('/'), { code: /ECONNREFUSED|ECONNRESET/ });
  await assert.rejects(serveDir(join(folder, 'secret.txt')), { message: /is not a folder/ });
  await assert.rejects(serveDir(folder, { host: '0.0.0.0' }), { message: /not a loopback address/ });
});
