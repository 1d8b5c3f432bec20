// Uses the MCP server as a model does: it knows only what the replies said, and acts by the numbers in them.
import assert from 'node:assert/strict';
import { ListReader } from '../../scripts/lib/list-reader.mjs';
import { eventually } from './browser.mjs';
import { serve } from './site.mjs';

/** Serves `pages` (or one page's HTML) and opens `/`. A page can wait on `fetch('/poll')` until `push()` is called. */
export async function visit(t, server, pages) {
  const waiting = [];
  const routes = typeof pages === 'string' ? { '/': pages } : pages;
  const site = await serve(t, { '/poll': (_, response) => waiting.push(response), ...routes });
  const list = new ListReader();
  const replies = [];

  async function call(name, args = {}) {
    const reply = await server.call(name, args);
    replies.push(reply);
    list.read(reply.text, { partial: Boolean(args.find) });
    return reply;
  }

  const matches = wanted => list.numbers(wanted);

  function number(wanted) {
    const found = matches(wanted);
    assert.equal(
      found.length,
      1,
      `${found.length} listed controls match ${wanted}:\n${replies.map(reply => reply.text).join('\n---\n')}`,
    );
    return found[0];
  }

  const resolve = value => (value instanceof RegExp ? number(value) : value);
  const act = (operation, target, text) => call('act', { operation, target: resolve(target), text: resolve(text) });

  /** Lets the page change behind the agent's back, and waits until it tells that it has. */
  async function push() {
    assert.ok(await eventually(() => waiting.length > 0), 'the page never asked for /poll');
    const before = site.told.length;
    waiting.shift().end();
    assert.ok(await eventually(() => site.told.length > before), 'the page never told of its change');
  }

  const opened = await call('navigate', { url: `${site.url}/` });
  return { server, site, opened, replies, call, act, number, push, lists: wanted => matches(wanted).length > 0 };
}
