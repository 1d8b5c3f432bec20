// A reverse proxy on loopback in front of a started app, for planting faults in it. See docs/apps.md.
import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';

/** The script is a file of the page's own origin, since a content security policy may forbid one that is inline. */
const SCRIPT_PATH = '/__proxy.js';

/** Puts the script first in the head, so that it runs before the page's own. A fragment of HTML is left alone. */
function withScript(html) {
  const opening = /<head(\s[^>]*)?>/i.exec(html) ?? /^\s*<!doctype[^>]*>/i.exec(html);
  if (!opening) return html;
  const at = opening.index + opening[0].length;
  return `${html.slice(0, at)}<script src="${SCRIPT_PATH}"></script>${html.slice(at)}`;
}

const applies = ({ method, path }, request) => (!method || method === request.method) && path.test(request.url);

/**
 * Serves the app at `appUrl` on a free port, and gives `url` and `close()`. `script` is added to each HTML document.
 * Of the `rules`, the first whose `path` (a RegExp) and `method` match a request does one of these:
 * `abort` drops the connection, `status` answers with that and `body` in the app's place, and `change(text)` rewrites
 * the app's answer. A rule's `onUse(url)` is told of each such request. `set({ script, rules })` replaces both.
 */
export async function startProxy(appUrl, { script, rules = [] } = {}) {
  const app = new URL(appUrl);
  const ownHost = () => `127.0.0.1:${server.address().port}`;
  // An app that is configured with its own address puts it in links and redirects.
  const relocate = content => content.replaceAll(app.host, ownHost());

  async function relay(answer, response, change) {
    const { statusCode, headers } = answer;
    if (headers.location) headers.location = relocate(headers.location);
    const isHtml = headers['content-type']?.startsWith('text/html');
    if (!isHtml && !change) {
      response.writeHead(statusCode, headers).flushHeaders();
      pipeline(answer, response, () => {});
      return;
    }
    let body = await text(answer);
    if (change) body = change(body);
    if (isHtml) body = relocate(script ? withScript(body) : body);
    delete headers['transfer-encoding'];
    response.writeHead(statusCode, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
  }

  const server = createServer((request, response) => {
    if (request.url === SCRIPT_PATH)
      return response.writeHead(200, { 'content-type': 'text/javascript; charset=utf-8' }).end(script);
    const rule = rules.find(each => applies(each, request));
    rule?.onUse?.(request.url);
    if (rule?.abort) return response.destroy();
    if (rule?.status) return response.writeHead(rule.status).end(rule.body);
    // The Host header stays the proxy's, so that an app's check of the Origin against it passes.
    const headers = { ...request.headers, 'accept-encoding': 'identity' };
    const forwarded = httpRequest(app, { method: request.method, path: request.url, headers, agent: false });
    function fail(error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(502, { 'content-type': 'text/plain' }).end(`The proxy failed: ${error.message}`);
    }
    forwarded.on('response', answer => relay(answer, response, rule?.change).catch(fail)).on('error', fail);
    response.on('close', () => forwarded.destroy());
    request.pipe(forwarded);
  });

  const tunnels = new Set();
  server.on('upgrade', (request, socket, head) => {
    const rule = rules.find(each => applies(each, request));
    if (rule?.abort || rule?.status) return socket.destroy();
    const upstream = connect(Number(app.port), app.hostname);
    const lines = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`${request.method} ${request.url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    upstream.write(head);
    tunnels.add(socket);
    pipeline(socket, upstream, socket, () => tunnels.delete(socket));
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://${ownHost()}`,
    set(planted) {
      ({ script, rules = [] } = planted);
    },
    close() {
      server.close();
      server.closeAllConnections();
      for (const socket of tunnels) socket.destroy();
    },
  };
}
