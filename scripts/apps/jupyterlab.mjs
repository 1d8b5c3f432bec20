// JupyterLab: CodeMirror cells, a terminal, menus and dialogs, and results that come over a socket.
import assert from 'node:assert/strict';
import { PYTHON_CODE, UPLOADS } from './fixtures.mjs';
import {
  button,
  click,
  drag,
  editor,
  field,
  item,
  press,
  rightClick,
  shape,
  type,
  typeAtFocus,
  upload,
} from './steps.mjs';

const notebook = (...sources) =>
  JSON.stringify({
    nbformat: 4,
    nbformat_minor: 5,
    metadata: { kernelspec: { name: 'python3', display_name: 'Python 3 (ipykernel)', language: 'python' } },
    cells: sources.map((source, position) => ({
      id: `cell-${position}`,
      cell_type: 'code',
      metadata: {},
      execution_count: null,
      outputs: [],
      source,
    })),
  });

const USER_SETTINGS = '.jupyter/lab/user-settings/@jupyterlab';

export const app = {
  registry: 'pip',
  packages: ['jupyterlab==4.7.0'],
  readyPath: '/api/status',
  data: {
    [`${USER_SETTINGS}/apputils-extension/notification.jupyterlab-settings`]: '{"fetchNews": "false"}',
    'work/scratch.ipynb': notebook(''),
    'work/report.ipynb': notebook('import time\ntime.sleep(1.5)\nprint("checksum", sum(n * n for n in range(500)))'),
    'work/ships.csv': 'ship,tons\nAurora,820\nBeluga,1460\nCalypso,310\n',
    'work/tariff.py': 'RATE = 3\n',
    'work/draft.txt': 'A draft.\n',
    'work/obsolete.txt': 'No longer needed.\n',
    'work/invoice.txt': 'Paid.\n',
    'work/archive/readme.txt': 'Old files.\n',
  },
  create: ({ write }, files) => write(files),
  command: ({ port }) => [
    'jupyter-lab',
    '--allow-root',
    '--no-browser',
    '--ip=127.0.0.1',
    `--port=${port}`,
    '--ServerApp.port_retries=0',
    '--IdentityProvider.token=',
    '--ServerApp.root_dir=work',
    '--LabApp.news_url=None',
    '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
    '--LabApp.extension_manager=readonly',
  ],
};

const content = async (api, path) => (await api(`/api/contents/${path}`))?.content;
const printed = cell => cell.outputs.map(({ text }) => text).join('');
const file = name => shape(new RegExp(`^(Name: )?${name}\\b`), { find: name });

/** `reset` forgets the tabs that an earlier task left open. */
async function open(agent, path) {
  await agent.open(path ? `/lab/tree/${path}?reset` : '/lab?reset');
  await agent.see(path ? 'Ln 1, Col 1' : 'Markdown File');
  if (path?.endsWith('.ipynb')) await agent.waitFor('Idle');
}

export const tasks = [
  {
    name: 'write-cell',
    goal: 'Write indented code in a notebook cell, run it, and save',
    async run(agent) {
      await open(agent, 'scratch.ipynb');
      await agent.do(type(editor('cell'), PYTHON_CODE), press('Shift+Enter'));
      await agent.see('total 1234');
      await agent.do(click(button(/^Save and create checkpoint/)));
    },
    async check({ api }) {
      const [cell] = (await content(api, 'scratch.ipynb')).cells;
      assert.deepEqual([cell.source, printed(cell)], [PYTHON_CODE, 'total 1234\n']);
    },
  },
  {
    name: 'run-notebook',
    goal: 'Run a notebook from the menu, and read a result that takes 1.5 s to come over a socket',
    async run(agent) {
      await open(agent, 'report.ipynb');
      await agent.do(click(item('Run')));
      await agent.do(click(item('Run All Cells')));
      await agent.see(/checksum \d+/);
      const answer = await agent.read(/checksum \d+/);
      await agent.do(click(button(/^Save and create checkpoint/)));
      return answer;
    },
    check: async ({ api }, answer) =>
      assert.equal(printed((await content(api, 'report.ipynb')).cells[0]), `${answer}\n`),
  },
  {
    name: 'edit-script',
    goal: "Replace a script's text in CodeMirror, and save",
    async run(agent) {
      await open(agent, 'tariff.py');
      await agent.do(type(field(/^/, { find: 'RATE' }), PYTHON_CODE), press('Control+s'));
    },
    check: async ({ api }) => assert.equal(await content(api, 'tariff.py'), PYTHON_CODE),
  },
  {
    name: 'terminal',
    goal: 'Run a command in a terminal',
    async run(agent) {
      await open(agent);
      await agent.do(click(button('Terminal')));
      await agent.do(type(field(/Terminal/), 'cd ~/work && grep -c . ships.csv > count.txt'));
      await agent.do(press('Enter'));
    },
    check: async ({ api }) => assert.equal(await content(api, 'count.txt'), '4\n'),
  },
  {
    name: 'rename-file',
    goal: 'Rename a file, from its context menu',
    async run(agent) {
      await open(agent);
      await agent.do(rightClick(file('draft.txt')));
      await agent.do(click(item(/^Rename/)), press('Control+a'), typeAtFocus('final.txt'), press('Enter'));
      await agent.see('final.txt');
    },
    check: async ({ api }) => assert.equal(await content(api, 'final.txt'), app.data['work/draft.txt']),
  },
  {
    name: 'delete-file',
    goal: 'Delete a file, and confirm in a dialog',
    async run(agent) {
      await open(agent);
      await agent.do(click(file('obsolete.txt')), press('Delete'));
      await agent.see('Are you sure');
      await agent.do(click(button(/^(Delete|Move to Trash)$/)));
    },
    check: async ({ api }) => assert.equal(await content(api, 'obsolete.txt'), undefined),
  },
  {
    name: 'move-file',
    goal: 'Drag a file into a folder',
    async run(agent) {
      await open(agent);
      await agent.do(drag(file('invoice.txt'), file('archive')));
    },
    check: async ({ api }) => assert.equal(await content(api, 'archive/invoice.txt'), app.data['work/invoice.txt']),
  },
  {
    name: 'upload-file',
    goal: 'Upload a file',
    async run(agent) {
      await open(agent);
      await agent.do(upload(button('Upload Files'), 'stock.csv'));
      await agent.see('stock.csv');
    },
    check: async ({ api }) => assert.equal(await content(api, 'stock.csv'), UPLOADS['stock.csv']),
  },
];
