// An agent on our server. It uses numbers from the list, and no selectors, screenshots or scripts.
import { ourServer } from '../../bench/mcp-client.mjs';
import { ListReader } from '../../lib/list-reader.mjs';
import { searchText } from '../steps.mjs';
import { Agent, controlOf } from './agent.mjs';

const OPERATIONS = {
  click: 'CLICK',
  doubleClick: 'DBLCLICK',
  rightClick: 'RIGHT_CLICK',
  hover: 'HOVER',
  type: 'TYPE',
  select: 'SELECT',
  press: 'PRESS',
  drag: 'DRAG',
};

/** A reply of this one sentence, with no word of pixels or of pending work. */
const NO_CHANGE = /^No change[^.,;\n]*\.?$/;
const PENDING = /^! .*\bpending\b/m;
const MISTYPED = /^! .*not what was typed.*/m;
const FAILED_ACTION = /\baction (\d+) of \d+/;

export class ClickcastAgent extends Agent {
  static server = ourServer;
  #list = new ListReader();

  async call(tool, input) {
    const reply = await super.call(tool, input);
    this.#list.read(reply.text, { partial: 'find' in input });
    return reply;
  }

  /** Calls a tool that changes the page, and notes what the reply claims. */
  async #change(tool, input) {
    const { text, isError } = await this.call(tool, input);
    this.actionReply = text;
    const error = isError ? text.split('\n')[0] : MISTYPED.exec(text)?.[0];
    if (error) this.record.errors.push(error);
    if (NO_CHANGE.test(text.trim())) this.record.unchanged.push(`${tool} ${JSON.stringify(input)}`);
    return { text, isError };
  }

  navigate(url) {
    return this.#change('navigate', { url });
  }

  async leavePage() {
    // A task that failed may have left a dialog open.
    await this.call('act', { operation: 'DIALOG', target: 'dismiss' });
    await super.leavePage();
  }

  async do(...steps) {
    const actions = [];
    for (const { kind, target, text, destination, file } of steps) {
      // A number holds, so the agent may look for a later target before it sends the earlier steps.
      const [number, end] = [await this.#number(target), await this.#number(destination)];
      if (kind === 'upload') {
        await this.#send(actions.splice(0));
        await this.#change('upload', { target: number, paths: [file] });
      } else if (kind === 'acceptDialog') actions.push({ operation: 'DIALOG', target: 'accept' });
      else actions.push({ operation: OPERATIONS[kind], target: number, text: end ?? text });
    }
    await this.#send(actions);
  }

  async #number(target) {
    return target && (await this.locate(target)).id;
  }

  /** Goes on after a failure, since only the app can tell at the end whether the failure was true. */
  async #send(actions) {
    if (actions.length === 0) return;
    const [first, ...then] = actions;
    const { text, isError } = await this.#change('act', then.length > 0 ? { ...first, then } : first);
    if (isError) await this.#send(actions.slice(Number(FAILED_ACTION.exec(text)?.[1] ?? actions.length)));
  }

  controls() {
    return [...this.#list.controls].filter(([id]) => !id.includes(':')).map(([id, line]) => controlOf(id, line));
  }

  searches({ name, find }, waits) {
    return this.textSearches(name, find, waits);
  }

  textSearches(pattern, given, waits) {
    const find = given ?? searchText(pattern);
    const looks = waits === 0 ? [{ find }, { full: true }] : [{ find }];
    return looks.map(input => () => this.call('observe', input));
  }

  async scrollPast(rows) {
    await this.#change('act', { operation: 'SCROLL_DOWN', target: await this.#number(rows) });
  }

  wait() {
    return this.call('act', { operation: 'WAIT' });
  }

  isPending() {
    return PENDING.test(this.actionReply);
  }
}
