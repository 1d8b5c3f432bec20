// Gitea: pages from the server, with Monaco, dropdown menus and modal dialogs.
import { userInfo } from 'node:os';
import { ACCOUNT } from './fixtures.mjs';

const REPO = '/admin1/harbor';
const API = `/api/v1/repos${REPO}`;

const settings = ({ home, port, url }) => `RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${home}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

export const app = {
  registry: 'conda',
  packages: ['gitea=1.25.5'],
  account: ACCOUNT,
  apiHeaders: { authorization: `Basic ${btoa(`${ACCOUNT.user}:${ACCOUNT.password}`)}` },
  readyPath: '/api/healthz',
  data: {
    users: ['maria', 'chen'],
    labels: ['bug', 'docs', 'feature', 'question', 'urgent', 'wontfix'],
    milestones: ['Spring release', 'Autumn release'],
    files: {
      'config.yml': 'port: 80\n',
      'tides.py': 'RATE = 3\n\n\ndef fee(tons):\n    if tons > 750:\n        return tons * RATE\n    return 90\n',
    },
    issues: [
      ['Crane report is empty', 'The report has no rows since Monday.'],
      ['Add a night tariff', 'Ships that dock after ten should pay less.'],
      ['Typo on the berth map', 'It says Nroth.'],
      ['Tide table is an hour off', 'It began with summer time. The gauge is TG-4471.'],
      ['Export invoices as CSV', 'Accounting asks for it.'],
      ['Slow search for vessels', 'It takes ten seconds.'],
    ],
  },
  async create(context) {
    context.write({ 'app.ini': settings(context) });
    const gitea = (...args) => context.run('gitea', '--config', `${context.home}/app.ini`, ...args);
    await gitea('migrate');
    const account = ['--username', ACCOUNT.user, '--password', ACCOUNT.password, '--email', 'admin@example.com'];
    await gitea('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account);
  },
  async populate({ api }, { users, labels, milestones, files, issues }) {
    for (const name of ['harbor', 'old-ledger']) await api('/api/v1/user/repos', { name, auto_init: true });
    for (const username of users) {
      await api('/api/v1/admin/users', { username, email: `${username}@example.com`, password: ACCOUNT.password });
      await api(`${API}/collaborators/${username}`, { permission: 'write' }, 'PUT');
    }
    for (const name of labels) await api(`${API}/labels`, { name, color: '#336699' });
    for (const title of milestones) await api(`${API}/milestones`, { title });
    for (const [path, text] of Object.entries(files)) await api(`${API}/contents/${path}`, { content: btoa(text) });
    for (const [title, body] of issues) await api(`${API}/issues`, { title, body });
    for (const number of [5, 6]) await api(`${API}/issues/${number}/pin`, {});
    await api(`${API}/contents/berths.txt`, { content: btoa('North\nSouth\n'), new_branch: 'berths' });
    await api(`${API}/pulls`, { title: 'List the berths', head: 'berths', base: 'main' });
  },
  command(context) {
    context.write({ 'app.ini': settings(context) });
    return ['gitea', '--config', `${context.home}/app.ini`, 'web'];
  },
};

export const tasks = [];
