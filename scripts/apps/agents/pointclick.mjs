// An agent on pointclick. Each reply is a whole list with new numbers, and each call is one action.
import { join } from 'node:path';
import { PASSWORD_SELECTOR, pointclickServer } from '../../bench/mcp-client.mjs';
import { hover } from '../steps.mjs';
import { Agent, controlOf, Stuck } from './agent.mjs';

const OPERATIONS = { click: 'CLICK', hover: 'HOVER', type: 'TYPE', press: 'PRESS' };
const FAILURE = /^(?:Stale|Error|Failed):.*/;

export class PointclickAgent extends Agent {
  static server = pointclickServer;
  #controls = [];
  #hovered;

  async call(tool, input) {
    const reply = await super.call(tool, input);
    const [list] = reply.text.split('\ntext:\n');
    this.#controls = [...list.matchAll(/^\[(\d+)\] (.*)$/gm)].map(([, id, line]) => controlOf(id, line));
    return reply;
  }

  async #change(tool, input) {
    const { text, isError } = await this.call(tool, input);
    this.actionReply = text;
    if (isError || FAILURE.test(text)) throw new Stuck(text.split('\n')[0]);
  }

  navigate(url) {
    return this.#change('navigate', { url });
  }

  async perform(step) {
    const { kind, text, file } = step;
    if (kind === 'upload') {
      // It lists no file input either, and that selector is as easy a guess as the password's.
      return this.#change('upload', { target: 'input[type=file]', paths: [join(this.folder, file)] });
    }
    if (kind === 'select') return this.#select(step);
    if (!OPERATIONS[kind]) throw new Stuck(`it has no way to ${kind}`);
    return this.#change('act', { operation: OPERATIONS[kind], target: await this.#target(step), text });
  }

  async #target({ kind, target }) {
    if (kind === 'type' && !target) return ':focus';
    if (target?.name === 'Password') return PASSWORD_SELECTOR;
    if (target?.name === 'Password confirmation') return `${PASSWORD_SELECTOR} >> nth=1`;
    return target && (await this.locate(target)).id;
  }

  async #select(step) {
    const { id, line } = await this.locate(step.target);
    if (line.endsWith('<SELECT>')) return this.#change('act', { operation: 'SELECT', target: id, text: step.text });
    const filter = () => this.perform({ kind: 'type', text: step.text });
    return this.selectByClicks(step, line.endsWith('<TYPE,CLICK>') ? filter : undefined);
  }

  controls() {
    return this.#controls;
  }

  /** It has no search. One list of the whole page costs less than a list for each 600 px of scrolling. */
  searches() {
    return [() => this.call('observe', { full: true })];
  }

  textSearches() {
    return this.searches();
  }

  /** It scrolls what is under the pointer. */
  async scrollPast(rows) {
    if (this.#hovered !== rows.name) await this.perform(hover(rows));
    this.#hovered = rows.name;
    await this.#change('act', { operation: 'SCROLL_DOWN' });
  }

  wait() {
    return this.call('act', { operation: 'WAIT' });
  }
}
