// Test pages on loopback. `localhost` and `127.0.0.1` are different sites to a browser, so one server gives two.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.json': 'application/json' };

/** Starts `server` on a free port until the test ends, and gives the port. */
export async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return server.address().port;
}

/**
 * `routes` maps paths to HTML or to a handler, or is a folder. In HTML, OTHER stands for the second site.
 * A page calls `tell(text)` to add to `told`, which shows what really happened in it.
 */
export async function serve(t, routes) {
  const site = { requests: [], told: [] };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, site.url);
    if (pathname === '/tell') {
      site.told.push(searchParams.get('text'));
      return response.end();
    }
    site.requests.push({ method: request.method, url: request.url, headers: request.headers });
    const route =
      typeof routes === 'string' ? await readFile(join(routes, pathname)).catch(() => {}) : routes[pathname];
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route === undefined ? 404 : 200, {
      'content-type': TYPES[extname(pathname)] ?? 'text/html; charset=utf-8',
    });
    response.end(
      typeof route === 'string' && !extname(pathname)
        ? page(route).replaceAll('OTHER', site.other)
        : (route ?? 'Not found'),
    );
  });
  const port = await listen(t, server);
  return Object.assign(site, { url: `http://127.0.0.1:${port}`, other: `http://localhost:${port}` });
}

// Synchronous, so that `told` is in order and complete when the action returns.
const page = body => `<!doctype html><link rel="icon" href="data:,"><script>
function tell(text) { const r = new XMLHttpRequest(); r.open('GET', '/tell?text=' + encodeURIComponent(text), false); r.send(); }
</script><body>${body}`;

/** A handler that answers after a delay. */
export const slow =
  (ms, body, status = 200) =>
  (_, response) =>
    setTimeout(() => response.writeHead(status, { 'content-type': 'text/html' }).end(body), ms);

/** A handler that never answers, as a long poll does. */
export const never = () => {};

/** A handler that answers with JSON. */
export const json =
  (value, status = 200, headers = {}) =>
  (_, response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
