// JupyterLab: CodeMirror cells, a terminal, menus and dialogs, and results that come over a socket.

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

export const tasks = [];
