// Links that change data by GET, beside links that only sound as if they did.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { clickcast, scratch } from '../support/cli.mjs';
import { readJson } from '../support/play.mjs';
import { serve } from '../support/site.mjs';

/** A label, a URL, and further attributes. */
const COMMANDS = [
  ['Approve', '/a?id=1'],
  ['Ban', '/b/1'],
  ['Refund', '/c/1'],
  ['Publish', '/d/1'],
  ['Reset database', '/e'],
  ['Benutzer sperren', '/f/1'],
  ['Ada', '/deleteUser?id=3'],
  ['Bob', '/banuser/4'],
  ['Cyd', '/g.php?action=mark_paid&id=5'],
  ['Dee', '/l%C3%B6schen/6'],
  ['Eve', '/h?_wpnonce=8c1f02aa9b'],
  ['Fay', '/i', 'data-method="post"'],
  ['Gus', '/j', 'up-method="delete"'],
  ['Hal', '/k', 'data-turbo-confirm="Sure?"'],
];
const PLACES = [
  ['Published posts', '/posts?status=published'],
  ['Banners', '/banners'],
  ['Refund policy', '/refund-policy'],
  ['How to delete a branch', '/blog/how-to-delete-a-branch'],
  ['Reset a router', '/blog/how-to-reset-a-router'],
  ['Archive', '/archive/2024'],
  ['2', '/?page=2&pageToken=8c1f02aa9b'],
  ['Date', '/?sort=publish_date'],
];
const links = list => list.map(([label, url, more = '']) => `<a href="${url}" ${more}>${label}</a>`).join(' ');
const HTML = { 'content-type': 'text/html' };
const back = (_, response) => response.writeHead(302, { location: '/' }).end();

async function tour(t, command, pages, args) {
  const [site, cwd] = [await serve(t, pages), scratch(t)];
  const { code, stderr } = await clickcast([command, `${site.url}/`, '--viewport', '640x480', ...args], { cwd });
  assert.equal(code, 0, stderr);
  const file = readJson(join(cwd, command === 'auto' ? 'reel.gif.json' : 'explore.json'));
  const notes = file.timeline?.tour ?? file;
  return { stderr, notes, fetched: [...new Set(site.requests.map(({ url }) => url))].toSorted() };
}

test('explore leaves alone the links that command, and follows those that name a place', async t => {
  const pages = Object.fromEntries(PLACES.map(([label, url]) => [url.split('?')[0], label]));
  pages['/'] = links([...COMMANDS, ...PLACES]);
  const { notes, fetched } = await tour(t, 'explore', pages, ['--max-pages', '1']);
  assert.deepEqual(fetched, ['/', ...PLACES.map(([, url]) => url)].toSorted());
  assert.deepEqual(notes.left_alone.map(({ name }) => name).toSorted(), COMMANDS.map(([label]) => label).toSorted());
});

for (const command of ['explore', 'auto']) {
  test(`${command} leaves alone the links like one that redirected back`, async t => {
    const rows = [
      ['Ada', '/zap?id=1'],
      ['Bob', '/zap?id=2'],
      ['Cyd', '/zap?id=3'],
    ];
    const page = links([...rows, ['One', '/?page=1'], ['Two', '/?page=2'], ['On', '/hop']]);
    const { notes, fetched, stderr } = await tour(
      t,
      command,
      {
        '/': (request, response) =>
          request.url === '/?page=1' ? back(request, response) : response.writeHead(200, HTML).end(page),
        '/zap': back,
        '/hop': (_, response) => response.writeHead(302, { location: '/approveUser?id=1' }).end(),
        '/publish': 'A place that the user named',
      },
      ['--seed-url', '/publish', ...(command === 'auto' ? ['--pace', 'fast'] : [])],
    );
    const pagesFetched = fetched.filter(url => url !== '/favicon.ico');
    assert.deepEqual(pagesFetched, ['/', '/?page=1', '/?page=2', '/hop', '/publish', '/zap?id=1']);
    assert.deepEqual(
      notes.left_alone.map(({ name }) => name),
      ['Bob', 'Cyd'],
    );
    assert.match(stderr, /left alone: link "Bob", since a like link only redirected back/);
    assert.match(stderr, /the link "Ada" only led back, so it may have changed data/);
  });
}
