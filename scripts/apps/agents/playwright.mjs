// Agents on Playwright MCP. An action's reply holds no page, only the name of a file with its snapshot.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { playwrightServer, THINKING_MS } from '../../bench/mcp-client.mjs';
import { escapeRegExp, searchText } from '../steps.mjs';
import { Agent, Stuck } from './agent.mjs';

const NODE = /^( *)- '?([\w/]+)(?: "((?:[^"\\]|\\.)*)")?((?: \[[^\]]*\])*)'?(?:: ?(.*))?$/;
const STALE = /not found in the current page snapshot/;
const CLICKS = { click: {}, doubleClick: { doubleClick: true }, rightClick: { button: 'right' } };
const FIELDS = ['textbox', 'searchbox', 'spinbutton', 'combobox', 'slider'];
const NAMED_BY_CONTENT = ['button', 'link', 'tab', 'option', 'menuitem', 'treeitem'];
const FILE_INPUT = { roles: ['button'], name: 'Choose File' };
const FOCUSED = { roles: FIELDS, name: /^/, near: /\[active\]/, regex: String.raw`\[active\]` };

const unquote = text => text.replace(/^"(.*)"$/, '$1').replaceAll('\\"', '"');

/** The nodes of a snapshot, or of a search's excerpts. A text has the ref of the element around it. */
function nodesOf(snapshot) {
  const [nodes, ancestors] = [[], []];
  for (const line of snapshot.split('\n')) {
    const [, indent, role, label = '', marks, inline = ''] = NODE.exec(line) ?? [];
    if (!role || role.startsWith('/')) continue;
    while (ancestors.at(-1)?.depth >= indent.length) ancestors.pop();
    const text = unquote(inline);
    const id = /\[ref=(\w+)\]/.exec(marks)?.[1] ?? ancestors.at(-1)?.id;
    const name = unquote(label) || (FIELDS.includes(role) ? '' : text);
    const row = ancestors.slice(-3).map(ancestor => ancestor.name);
    const node = { id, role, name, text, depth: indent.length, line: [line, ...row].join(' '), hints: [text] };
    for (const ancestor of ancestors.slice(-2)) {
      ancestor.hints.push(name);
      ancestor.line += ` ${name}`;
    }
    // The snapshot leaves out a name that the node's children spell out.
    const owner = ancestors.findLast(ancestor => ancestor.isNamedByChildren);
    if (owner) owner.name = `${owner.name} ${name}`.trim();
    node.isNamedByChildren = !name && NAMED_BY_CONTENT.includes(role);
    if (role === 'option' && !marks.includes('ref=') && ancestors.length > 0) ancestors.at(-1).isNative = true;
    // A custom dropdown's input has no name, and the text after it says what it is for.
    const before = nodes.at(-1);
    if (before?.role === 'combobox' && !before.name && before.depth === node.depth) before.name = name;
    nodes.push(node);
    ancestors.push(node);
  }
  return nodes;
}

/** Matches the snapshot's lines that could be the target. It is short, because the reply repeats it. */
function regexOf({ roles, name, regex, find = searchText(name) }) {
  if (regex) return regex;
  if (name.test?.('')) return `- ${roles[0]}`;
  const isField = roles.every(role => FIELDS.includes(role));
  if (typeof name !== 'string') return `${isField ? '(box|button|slider) .*' : ''}${escapeRegExp(find)}`;
  return `${isField ? '(box|button|slider) "' : '("|: )'}\\W*${escapeRegExp(name)}\\W*("|$)`;
}

/** Never reads a page unless a search for the task's own words fails. No agent could spend less. */
export class PlaywrightAgent extends Agent {
  static server = cwd => playwrightServer(cwd, '--codegen', 'none', '--viewport-size', '1280x800');
  #nodes = new Map();
  #shown = '';
  #url;
  #focused;
  /** The latest action's snapshot, until it is read or the agent has waited. */
  #file;

  async call(tool, input) {
    const reply = await super.call(tool, input);
    const url = /^- Page URL: (.*)/m.exec(reply.text)?.[1] ?? this.#url;
    if (url !== this.#url || tool === 'browser_navigate') this.#nodes.clear();
    this.#url = url;
    this.#learn(reply.text);
    return reply;
  }

  #learn(snapshot) {
    const nodes = nodesOf(snapshot);
    const key = ({ id, role, name }) => (role === 'text' ? `${id} ${name}` : `${id} ${role}`);
    for (const node of nodes) this.#nodes.delete(key(node));
    for (const node of nodes) if (node.id) this.#nodes.set(key(node), node);
    const modal = /^### Modal state\n.*/m.exec(snapshot) ?? [];
    this.#shown = [...nodes.flatMap(({ name, text }) => [...new Set([name, text])].filter(Boolean)), ...modal].join(
      '\n',
    );
  }

  async #change(tool, input) {
    const { text, isError } = await this.call(tool, input);
    this.#file = /\[Snapshot\]\((.*)\)/.exec(text)?.[1];
    if (isError) throw new Stuck(text.replace('### Error\n', '').split('\n')[0]);
  }

  navigate(url) {
    return this.#change('browser_navigate', { url });
  }

  async leavePage() {
    // A dialog or a file picker that is left open blocks all other tools, and leaving may open one more.
    await this.call('browser_handle_dialog', { accept: false });
    await this.call('browser_file_upload', {});
    await this.call('browser_tabs', { action: 'new' });
    await this.call('browser_tabs', { action: 'close', index: 0 });
  }

  async readSnapshot() {
    this.#nodes.clear();
    if (!this.#file) return void (await this.call('browser_snapshot', {}));
    const snapshot = readFileSync(resolve(this.folder, this.#file), 'utf8');
    this.log(`reads ${this.#file} (${snapshot.length} characters)`, snapshot);
    this.record.cost.characters += snapshot.length;
    this.#file = undefined;
    this.#learn(snapshot);
  }

  async do(...steps) {
    const targets = steps.flatMap(({ target, destination }) => [target, destination].filter(Boolean));
    // What an earlier search showed of several controls of one name may be only some of them.
    await this.lookFor(targets.filter(target => !this.known(target) || target.nth));
    const fields = [];
    for (const [position, step] of steps.entries()) {
      const field = await this.#formField(step);
      if (field) fields.push(field);
      else {
        await this.#fill(fields.splice(0));
        await this.perform(step);
      }
      if (position === steps.length - 1) await this.#fill(fields);
    }
  }

  /** One search serves all the targets of a group of steps. */
  async lookFor(targets) {
    if (targets.length > 0) await this.#find(targets.map(regexOf).join('|'));
  }

  async #find(regex, options) {
    // Each search is a turn of the model, in which the page gets on.
    await sleep(THINKING_MS);
    return this.call('browser_find', { regex: `/${regex}/i`, ...options });
  }

  async #formField({ kind, target = FOCUSED, text }) {
    if (kind !== 'type' && kind !== 'select') return undefined;
    if (target === FOCUSED) this.#nodes.clear();
    // A dropdown's label may be drawn before the dropdown is.
    if (kind === 'select' && (await this.locate(target)).role !== 'combobox') await this.lookFor([target]);
    const { role, isNative } = await this.locate(target);
    if (kind === 'select') return isNative ? { target, type: 'combobox', value: text } : undefined;
    return { target, type: role === 'slider' ? 'slider' : 'textbox', value: text };
  }

  async #fill(fields) {
    if (fields.length === 0) return;
    const input = refs => ({ fields: fields.map((field, at) => ({ ...field, name: 'field', target: refs[at] })) });
    await this.#act(
      'browser_fill_form',
      fields.map(({ target }) => target),
      input,
    );
  }

  /** The agent uses a ref from an earlier look, and looks again only if it has gone stale. */
  async #act(tool, targets, inputOf, mayRetry = true) {
    const refs = [];
    for (const target of targets) refs.push((await this.locate(target)).id);
    try {
      await this.#change(tool, inputOf(refs));
    } catch (error) {
      if (!mayRetry || !STALE.test(error.message)) throw error;
      this.#nodes.clear();
      await this.#act(tool, targets, inputOf, false);
    }
  }

  async perform(step) {
    const { kind, target, text, destination, file } = step;
    if (CLICKS[kind]) return this.#act('browser_click', [target], ([ref]) => ({ target: ref, ...CLICKS[kind] }));
    switch (kind) {
      case 'hover':
        return this.#act('browser_hover', [target], ([ref]) => ({ target: ref }));
      case 'press':
        return this.#change('browser_press_key', { key: text });
      case 'drag':
        return this.#act('browser_drag', [target, destination], ([startTarget, endTarget]) => ({
          startTarget,
          endTarget,
        }));
      case 'acceptDialog':
        return this.#change('browser_handle_dialog', { accept: true });
      case 'upload':
        await this.perform({
          kind: 'click',
          target: (await this.locate(target)).role === 'button' ? target : FILE_INPUT,
        });
        return this.#change('browser_file_upload', { paths: [join(this.folder, file)] });
      case 'select':
        return this.selectByClicks(step, () => this.do({ kind: 'type', text }));
    }
  }

  async glance(target) {
    await this.lookFor([target]);
    return super.glance(target);
  }

  controls() {
    return [...this.#nodes.values()];
  }

  searches(target, waits) {
    const find = () => this.lookFor([target]);
    return waits === 2 ? [find, () => this.readSnapshot()] : [find];
  }

  textSearches(pattern, text, waits) {
    // A word of the task's question is searched for where the pattern would span several of the snapshot's lines.
    const regex = text ? escapeRegExp(text) : pattern.source;
    const find = () => this.#find(regex, waits === 0 && { maxResults: 1 });
    return waits === 2 ? [find, () => this.readSnapshot()] : [find];
  }

  pageText() {
    return this.#shown;
  }

  /** It has no tool to scroll, but a key does that once the focus is in the list. */
  async scrollPast(rows) {
    if (this.#focused !== rows.name) await this.perform({ kind: 'click', target: rows });
    this.#focused = rows.name;
    await this.perform({ kind: 'press', text: 'PageDown' });
    await this.lookFor([rows]);
  }

  /** Its searches look at the page as it is, so time is all that it needs. */
  wait() {
    this.#file = undefined;
  }

  /** Its replies do not claim to hold the result, so none is early. */
  noteEarly() {}
}

/** Reads each page once before it acts there, as an agent must that does not know the app's words. */
export class ReadingPlaywrightAgent extends PlaywrightAgent {
  async lookFor(targets) {
    if (targets.length > 0 && this.controls().length === 0) await this.readSnapshot();
    await super.lookFor(targets.filter(target => !this.known(target) || target.nth));
  }
}
