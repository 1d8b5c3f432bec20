// TiddlyWiki: a wiki in one page, which edits in a frame, asks with native dialogs, and saves in the background.
import assert from 'node:assert/strict';
import { UPLOADS } from './fixtures.mjs';
import { acceptDialog, button, click, drag, field, item, link, press, tab, type, upload } from './steps.mjs';

const tiddler = (title, tags, text) => [
  `wiki/tiddlers/${title.replaceAll(/\W/g, '_')}.tid`,
  `title: ${title}\ntags: ${tags}\n\n${text}`,
];

export const app = {
  registry: 'npm',
  packages: ['tiddlywiki@5.4.1'],
  readyPath: '/status',
  data: [
    tiddler('$:/DefaultTiddlers', '', 'Welcome'),
    tiddler('Welcome', '', 'The harbour handbook. See [[Checklist]], [[Radio channels]] and [[Pilots]].'),
    tiddler('Checklist', '', '<<list-tagged-draggable tag:"Step">>'),
    tiddler('Call the pilot', 'Step', 'An hour ahead.'),
    tiddler('Lower the fenders', 'Step', 'On both sides.'),
    tiddler('Tie up', 'Step', 'Bow first.'),
    tiddler('Radio channels', 'Reference', '|!Station |!Channel |\n|Port control |12 |\n|Tugs |68 |\n|Marina |80 |'),
    tiddler('Pilots', 'Reference', 'Maria and Chen.'),
    tiddler('Fuel dock', '', 'Open from six.'),
    tiddler('Old rota', '', 'No longer used.'),
  ],
  async create({ run, write }, tiddlers) {
    await run('tiddlywiki', 'wiki', '--init', 'server');
    write(Object.fromEntries(tiddlers));
  },
  command: ({ port }) => ['tiddlywiki', 'wiki', '--listen', 'host=127.0.0.1', `port=${port}`],
};

const stored = (api, title) => api(`/recipes/default/tiddlers/${encodeURIComponent(title)}`);

const save = click(button(/^Confirm changes/));
/** A tiddler that the address names is the first on the page. */
const edit = click(button('Edit this tiddler'));

const TEXT = '! Storm plan\n\n* Double the lines\n** Bow and stern\n* Call [[Pilots]]';

export const tasks = [
  {
    name: 'create-tiddler',
    goal: 'Write a tagged page, in an editor that is in a frame',
    async run(agent) {
      await agent.open('/');
      await agent.do(click(button(/new tiddler/)));
      await agent.do(
        type(field(/New Tiddler/), 'Storms'),
        type(field('tag name'), 'Safety'),
        press('Enter'),
        type(field(/^Type the text/), TEXT),
        save,
      );
      await agent.see('Bow and stern');
    },
    async check({ api }) {
      const { tags, text } = (await stored(api, 'Storms')) ?? {};
      assert.deepEqual([tags, text], ['Safety', TEXT]);
    },
  },
  {
    name: 'tag-tiddler',
    goal: 'Give a page a tag from a dropdown of links, and a field',
    async run(agent) {
      await agent.open('/#Fuel%20dock');
      await agent.do(edit);
      await agent.do(click(button('tag list')));
      await agent.do(click(item('Reference')));
      await agent.do(type(field('field name'), 'phone'), type(field('field value'), '555 0142'), press('Enter'), save);
    },
    async check({ api }) {
      const { tags, fields } = await stored(api, 'Fuel dock');
      assert.deepEqual([tags, fields?.phone], ['Reference', '555 0142']);
    },
  },
  {
    name: 'delete-tiddler',
    goal: "Delete a page, and confirm in the browser's own dialog",
    async run(agent) {
      await agent.open('/#Old%20rota');
      await agent.do(edit);
      await agent.do(click(button('Delete this tiddler')));
      await agent.see('Do you wish to delete');
      await agent.do(acceptDialog());
    },
    check: async ({ api }) => assert.ok(!(await stored(api, 'Old rota')), 'it is still there'),
  },
  {
    name: 'read-table',
    goal: "Search for a page, and read the tugs' channel from its table",
    async run(agent) {
      await agent.open('/');
      await agent.do(type(field(/^(searchbox|search)?$/i), 'Tugs'));
      await agent.see('1 matches');
      await agent.do(click(link('Radio channels')));
      return agent.read(/Tugs[\s|]+(\d+)/, 'Tugs');
    },
    check: async ({ api }, answer) =>
      assert.ok((await stored(api, 'Radio channels')).text.includes(`Tugs |${answer} `)),
  },
  {
    name: 'reorder-list',
    goal: 'Drag the last step of a checklist to the top',
    async run(agent) {
      await agent.open('/#Checklist');
      await agent.do(drag(link('Tie up'), link('Call the pilot')));
    },
    async check({ api }) {
      assert.equal((await stored(api, 'Step'))?.fields.list, '[[Tie up]] [[Call the pilot]] [[Lower the fenders]]');
    },
  },
  {
    name: 'import-file',
    goal: 'Import a text file',
    async run(agent) {
      await agent.open('/');
      await agent.do(click(tab('Tools')));
      await agent.do(upload(button(/^Import many types/), 'notes.txt'));
      await agent.see('notes.txt');
      await agent.do(click(button(/^Import$/)));
      await agent.see('The following tiddlers were imported');
    },
    check: async ({ api }) => assert.equal((await stored(api, 'notes.txt'))?.text, UPLOADS['notes.txt']),
  },
];
