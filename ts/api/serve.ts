// A static server for one folder, which only this machine can reach.
import { once } from 'node:events';
import { realpath, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative, sep } from 'node:path';
import { ClickcastError, messageOf, usageError } from './error';
import { fromOptions } from './options';

export interface ServeOptions {
  /** Default: any free one. */
  port?: number;
  /** A loopback address. Default: 127.0.0.1. */
  host?: string;
  /** Closes the server. */
  signal?: AbortSignal;
}

export interface Served extends AsyncDisposable {
  /** Such as `http://127.0.0.1:41234`, with no slash at the end. */
  url: string;
  /** How many requests it has had. */
  readonly requests: number;
  close(): Promise<void>;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i;

/** Serves a folder until it is closed. Dot files, and links that lead out of the folder, are not found. */
export async function serveDir(folder: string, options: ServeOptions = {}): Promise<Served> {
  const [port = 0, host = '127.0.0.1', signal] = fromOptions(
    options,
    given => [given.take<number>('port'), given.take<string>('host'), given.signal()] as const,
  );
  if (!LOOPBACK.test(host)) throw usageError(`${host} is not a loopback address`, 'Use 127.0.0.1 or ::1.');
  const root = await realFolder(folder);
  const [{ createServer }, { default: send }] = await Promise.all([import('node:http'), import('send')]);
  let requests = 0;
  const server = createServer(async (request, response) => {
    requests += 1;
    const path = await admit(root, request, response).catch(() => refuse(response, 404));
    if (path) send(request, path, { root, cacheControl: false, lastModified: false }).pipe(response);
  });
  if (signal?.aborted) throw ClickcastError.cancelled(signal);
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    const hint = 'Leave `port` out, and a free one is chosen.';
    throw new ClickcastError('io', `cannot serve ${folder}: ${messageOf(cause)}`, hint);
  });
  const closed = once(server, 'close');
  async function close(): Promise<void> {
    signal?.removeEventListener('abort', close);
    server.close();
    server.closeAllConnections();
    await closed;
  }
  signal?.addEventListener('abort', close);
  const { address, family, port: chosen } = server.address() as AddressInfo;
  return {
    url: `http://${family === 'IPv6' ? `[${address}]` : address}:${chosen}`,
    get requests() {
      return requests;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function realFolder(folder: string): Promise<string> {
  const root = await realpath(folder).catch(() => undefined);
  if (root && (await stat(root)).isDirectory()) return root;
  const cause = root ? 'it is not a folder' : 'it does not exist';
  throw new ClickcastError('io', `cannot serve ${folder}: ${cause}`, "Name the folder that holds the site's files.");
}

function refuse(response: ServerResponse, status: number): undefined {
  response.writeHead(status).end();
}

/** The path of the request, if it may be served. */
async function admit(root: string, request: IncomingMessage, response: ServerResponse): Promise<string | undefined> {
  const { hostname, pathname } = new URL(`http://${request.headers.host}${request.url}`);
  // Refuse other host names, against DNS rebinding: any web page can point a name of its own at 127.0.0.1.
  if (!LOOPBACK.test(hostname) && !hostname.endsWith('.localhost')) return refuse(response, 403);
  if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(response, 405);
  const file = join(root, decodeURIComponent(pathname), pathname.endsWith('/') ? 'index.html' : '');
  const real = await realpath(file);
  const names = relative(root, real).split(sep);
  const isInside = real.startsWith(join(root, sep)) && !names.some(name => name.startsWith('.'));
  // Reading a pipe would never end, and would keep the process alive.
  const found = isInside && (await stat(real));
  return found && (found.isFile() || found.isDirectory()) ? pathname : refuse(response, 404);
}
