// Uses the MCP server as a model does: it knows only what the replies said, and acts by the numbers in them.
import assert from 'node:assert/strict';
import { eventually } from './browser.mjs';
import { serve } from './site.mjs';

const CONTROL = /^(?:([-+~]) )?\s*\[(\d+(?::\d+)?)\] (.*)$/;

const expand = ranges =>
  ranges.split(', ').flatMap(range => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => String(first + step));
  });

/** Serves `pages` (or one page's HTML) and opens `/`. A page can wait on `fetch('/poll')` until `push()` is called. */
export async function visit(t, server, pages) {
  const waiting = [];
  const routes = typeof pages === 'string' ? { '/': pages } : pages;
  const site = await serve(t, { '/poll': (_, response) => waiting.push(response), ...routes });
  const known = new Map();
  const replies = [];

  async function call(name, args = {}) {
    const reply = await server.call(name, args);
    replies.push(reply);
    if (/^url: /m.test(reply.text) && !args.find) known.clear();
    for (const line of reply.text.split('\n')) {
      const [, ranges, news] = /^[-~] \[([\d, -]+)\] (\d+ controls|covered|no longer covered)$/.exec(line) ?? [];
      if (ranges) {
        for (const each of expand(ranges)) {
          if (news.endsWith('controls')) known.delete(each);
          else
            known.set(
              each,
              known.get(each).replace(/( covered)?( <[A-Z,]+>)?$/, news === 'covered' ? ' covered$2' : '$2'),
            );
        }
        continue;
      }
      const [, change, number, rest] = CONTROL.exec(line) ?? [];
      if (change === '-') known.delete(number);
      else if (number) known.set(number, rest);
    }
    return reply;
  }

  const matches = wanted => [...known].filter(([, line]) => wanted.test(line)).map(([number]) => number);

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
