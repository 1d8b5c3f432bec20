// What the three servers' agents share. An agent knows the page only from replies, and pays for each look.
import { setTimeout as sleep } from 'node:timers/promises';
import { meteredCall, noCost, THINKING_MS } from '../../bench/mcp-client.mjs';
import { choose, click, describe, item, patternOf } from '../steps.mjs';

/** The task cannot go on from what the replies hold. */
export class Stuck extends Error {}

/** How many times an agent waits for something that has not come. */
const MAX_WAITS = 4;
const MAX_SCROLLS = 20;

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const CONTROL = new RegExp(String.raw`^(\S+)(?: (${QUOTED}))?(.*)$`);
const HINT = new RegExp(String.raw` (?:value=|in )(${QUOTED})`, 'g');

/** Takes apart a control's line, such as `button 'Delete' in 'Bob' covered`. */
export function controlOf(id, line) {
  const [, role, name = "''", rest] = CONTROL.exec(line);
  const hints = [...rest.matchAll(HINT)].map(([, hint]) => hint.slice(1, -1));
  const isCovered = / covered\b/.test(rest.replaceAll(HINT, ''));
  return { id, role, name: name.slice(1, -1), line, hints, isCovered };
}

/**
 * Tasks call `open`, `do`, `see`, `waitFor` and `read`. A subclass has:
 * - `navigate(url)` and `perform(step)`
 * - `controls()`, those that it knows of, for `choose`
 * - `searches(target)` and `textSearches(pattern, find)`, its ways to look further, cheapest first
 * - `scrollPast(rows)`, which scrolls a virtual list
 * - `wait()`, which lets the page get on
 */
export class Agent {
  /** The text of the latest reply, and of the latest reply to an action. */
  reply = '';
  actionReply = '';

  constructor(client, app, folder) {
    Object.assign(this, { client, app, folder });
    this.#forget();
  }

  #forget() {
    /** `errors` are actions that were said to fail, and `unchanged` those that were said to change nothing. */
    this.record = { cost: noCost(), transcript: [], errors: [], unchanged: [], early: [] };
  }

  /** Leaves the last task's page, at no cost, so that a task costs the same whatever ran before it. */
  async reset() {
    await this.leavePage();
    this.#forget();
  }

  async leavePage() {
    await this.navigate('about:blank');
  }

  async call(tool, input) {
    const { text, isError, seconds } = await meteredCall(this.client, this.record.cost, tool, input);
    this.log(`${tool} ${JSON.stringify(input)} (${seconds.toFixed(2)} s, ${text.length} characters)`, text);
    this.reply = text;
    return { text, isError };
  }

  log(heading, text) {
    this.record.transcript.push(`>>> ${heading}\n${text}\n`);
  }

  async open(path) {
    await this.navigate(this.app.url + path);
    this.actionReply = this.reply;
  }

  /** The steps need no reply in between, so a server that can may take them in one call. */
  async do(...steps) {
    for (const step of steps) await this.perform(step);
    this.actionReply = this.reply;
  }

  /** The reply to the last action should show this text already. */
  async see(text) {
    await this.#obtain(text, undefined, true);
  }

  /** For what the page itself shows to be under way, such as a kernel's start. No reply need have waited for it. */
  async waitFor(text) {
    for (let waits = 0; !patternOf(text).test(this.pageText()); waits++) {
      if (waits > MAX_WAITS * 2) throw new Stuck(`no reply shows ${text}`);
      await this.#pause();
      if (!patternOf(text).test(this.pageText())) await this.textSearches(patternOf(text), undefined, 0)[0]();
    }
  }

  /** Gives the pattern's first group, from anywhere on the page. `find` is what the task's question would name. */
  async read(pattern, find) {
    const [all, answer = all] = await this.#obtain(pattern, find, false);
    return answer;
  }

  /** What the page says in the latest reply. */
  pageText() {
    return this.reply;
  }

  /** Whether the reply to the last action said that more is to come. */
  isPending() {
    return false;
  }

  noteEarly(what) {
    if (!this.isPending()) this.record.early.push(`${what} came after the reply`);
  }

  async #obtain(text, find, isInView) {
    const match = () => patternOf(text).exec(this.pageText());
    if (match()) return match();
    for (let waits = 0; waits <= MAX_WAITS; waits++) {
      // A result that belongs in view is late, not hidden, so the agent waits before it searches.
      if (isInView || waits > 0) {
        await this.#pause();
        if (match()) {
          this.noteEarly(`the text ${text}`);
          return match();
        }
      }
      for (const search of this.textSearches(patternOf(text), find, waits)) {
        await search();
        if (match()) return match();
      }
      if (this.#givesUp(waits)) break;
    }
    throw new Stuck(`no reply shows ${text}`);
  }

  async #pause() {
    this.reply = '';
    await sleep(THINKING_MS);
    await this.wait();
  }

  /** After a failure, nothing more is on its way. */
  #givesUp(waits) {
    return this.record.errors.length > 0 || (waits > 1 && !this.isPending());
  }

  known(target) {
    return choose(this.controls(), target);
  }

  async locate(target) {
    for (let scrolls = 0; target.among && !this.known(target) && scrolls < MAX_SCROLLS; scrolls++)
      await this.scrollPast({ roles: target.roles, name: target.among, nth: -1 });
    if (this.known(target)) return this.known(target);
    for (let waits = 0; waits <= MAX_WAITS; waits++) {
      if (waits > 0) {
        await this.#pause();
        if (this.known(target)) {
          this.noteEarly(describe(target));
          return this.known(target);
        }
      }
      for (const search of this.searches(target, waits)) {
        await search();
        if (this.known(target)) return this.known(target);
      }
      if (this.#givesUp(waits)) break;
    }
    throw new Stuck(`no reply lists ${describe(target)}`);
  }

  /** For a server that can select only in a native select: opens the list, filters it if need be, and clicks. */
  async selectByClicks({ target, text }, filter) {
    const option = item(text);
    await this.perform(click(target));
    if (!(await this.glance(option))) await filter?.();
    await this.perform(click(option));
  }

  /** Whether the target is known, after the cheapest look that shows what is in view. */
  async glance(target) {
    return Boolean(this.known(target));
  }
}
