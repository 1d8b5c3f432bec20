// Node-RED: a diagram editor in SVG, with Monaco and forms in sliding panes, and messages over a socket.
import assert from 'node:assert/strict';
import {
  button,
  click,
  doubleClick,
  drag,
  dropdown,
  editor,
  field,
  press,
  select,
  shape,
  type,
  typeAtFocus,
} from './steps.mjs';

const SETTINGS = {
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] } },
};

const node = (id, type, name, x, y, rest) => ({ id, type, name, x, y, z: 'main', wires: [], ...rest });

const FLOWS = [
  { id: 'main', type: 'tab', label: 'Tides' },
  node('start', 'inject', 'Read gauge', 130, 80, {
    props: [{ p: 'payload' }],
    payload: '417',
    payloadType: 'num',
    repeat: '',
    crontab: '',
    wires: [['scale']],
  }),
  node('scale', 'function', 'Scale level', 320, 80, {
    func: 'msg.payload *= 13;\nreturn msg;',
    outputs: 1,
    wires: [['log']],
  }),
  node('log', 'debug', 'Log level', 510, 80, { active: true, tosidebar: true, complete: 'payload' }),
  node('classify', 'function', 'Classify', 320, 180, { func: 'return msg;', outputs: 1, wires: [[]] }),
  node('poll', 'inject', 'Poll buoy', 130, 180, { props: [], repeat: '', crontab: '', wires: [['classify']] }),
  node('errors', 'comment', 'Errors go here', 520, 280),
  node('unused', 'comment', 'Old remark', 130, 280),
];

export const app = {
  registry: 'npm',
  packages: ['node-red@4.1.18'],
  readyPath: '/flows',
  data: { 'settings.js': `module.exports = ${JSON.stringify(SETTINGS)};`, 'flows.json': JSON.stringify(FLOWS) },
  create: ({ write }, files) => write(files),
  command: ({ home, port }) => ['node-red', '--userDir', home, '--port', String(port), '--no-telemetry'],
};

const deployed = async (api, matches) => (await api('/flows')).find(matches);
const byId = (api, id) => deployed(api, each => each.id === id);

async function edit(agent, name) {
  await agent.open('/');
  await agent.do(doubleClick(shape(name)));
}

async function deploy(agent) {
  await agent.do(click(button(/^Deploy$/)));
  await agent.see('Successfully deployed');
}

const FUNCTION = `const limits = { high: 5000 };
if (msg.payload > limits.high) {
    for (const name of ["north", "south"]) {
        node.warn(name);
    }
}
return msg;`;

const IMPORTED = [
  { id: 'archive', type: 'tab', label: 'Archive' },
  node('imported', 'comment', 'From the archive', 300, 80, { z: 'archive' }),
];

export const tasks = [
  {
    name: 'read-debug',
    goal: 'Inject a message, and read the result, which comes over a socket',
    async run(agent) {
      await edit(agent, 'Read gauge');
      await agent.do(click(button(/^inject now$/i)));
      await agent.see('Successfully injected');
      await agent.do(click(button('Cancel')));
      await agent.do(press('Control+g'), press('d'));
      return agent.read(/\b5421\b/);
    },
    check: async ({ api }, answer) => assert.equal(Number(answer), (await byId(api, 'start')).payload * 13),
  },
  {
    name: 'write-function',
    goal: "Write a function's indented code in Monaco, and deploy",
    async run(agent) {
      await edit(agent, 'Classify');
      await agent.do(type(editor('content'), FUNCTION), click(button('Done')));
      await deploy(agent);
    },
    check: async ({ api }) => assert.equal((await byId(api, 'classify')).func, FUNCTION),
  },
  {
    name: 'configure-node',
    goal: 'Rename a node and make it repeat, in a form that slides in',
    async run(agent) {
      await edit(agent, 'Poll buoy');
      await agent.do(type(field('Name'), 'Poll hourly'), select(dropdown('none'), 'interval'));
      await agent.do(select(dropdown('seconds'), 'hours'), click(button('Done')));
      await deploy(agent);
    },
    async check({ api }) {
      const { name, repeat } = await byId(api, 'poll');
      assert.deepEqual([name, repeat], ['Poll hourly', '3600']);
    },
  },
  {
    name: 'add-node',
    goal: 'Drag a node from the palette into the diagram',
    async run(agent) {
      await agent.open('/');
      await agent.do(drag(shape('catch'), shape('Errors go here')));
      await deploy(agent);
    },
    check: async ({ api }) => assert.equal((await deployed(api, each => each.type === 'catch'))?.z, 'main'),
  },
  {
    name: 'delete-node',
    goal: 'Select a shape and delete it',
    async run(agent) {
      await agent.open('/');
      await agent.do(click(shape('Old remark')), press('Delete'));
      await deploy(agent);
    },
    check: async ({ api }) => assert.ok(!(await byId(api, 'unused')), 'it is still there'),
  },
  {
    name: 'import-flow',
    goal: 'Import a flow from JSON, in a dialog',
    async run(agent) {
      await agent.open('/');
      await agent.see('Errors go here');
      await agent.do(press('Control+i'));
      await agent.do(typeAtFocus(JSON.stringify(IMPORTED, undefined, 2)));
      await agent.do(click(button('Import')));
      await agent.see('Imported');
      await deploy(agent);
    },
    check: async ({ api }) => assert.ok(await deployed(api, ({ name }) => name === 'From the archive'), 'not imported'),
  },
];
