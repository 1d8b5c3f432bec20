// Node-RED: a diagram editor in SVG, with Monaco and forms in sliding panes, and messages over a socket.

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
  node('scale', 'function', 'Scale level', 320, 80, { func: 'msg.payload *= 13;\nreturn msg;', outputs: 1, wires: [['log']] }),
  node('log', 'debug', 'Log level', 510, 80, { active: true, tosidebar: true, complete: 'payload' }),
  node('classify', 'function', 'Classify', 320, 180, { func: 'return msg;', outputs: 1, wires: [[]] }),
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

export const tasks = [];
