// Gitea: pages from the server, with Monaco, dropdown menus and modal dialogs.
import assert from 'node:assert/strict';
import { userInfo } from 'node:os';
import { ACCOUNT, PYTHON_CODE, UPLOADS } from './fixtures.mjs';
import {
  button,
  checkbox,
  click,
  drag,
  dropdown,
  editor,
  field,
  link,
  press,
  select,
  shape,
  type,
  upload,
} from './steps.mjs';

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
[indexer]
ISSUE_INDEXER_TYPE = db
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

const names = things => (things ?? []).map(({ name, login }) => name ?? login).toSorted();
const fileText = async (api, path) => (await api(`${API}/raw/${path}`))?.replaceAll('\r\n', '\n');

/** The sidebar's menus apply a choice when they close. */
const clickAway = click(field('Leave a comment'));

const STEPS = 'To see it:\n\n- Open the berth map\n  - Zoom in\n- Press (Print)\n\nThe page is blank.';
const CONFIG = 'server:\n  port: 8080\n  hosts:\n    - "north"\n    - "south"\ndebug: false';

export const tasks = [
  {
    name: 'sign-in',
    goal: 'Sign in',
    isSignIn: true,
    async run(agent) {
      await agent.open('/user/login');
      await agent.do(
        type(field(/^Username/), ACCOUNT.user),
        type(field('Password'), ACCOUNT.password),
        click(button('Sign In')),
      );
      await agent.see('Dashboard');
    },
    check: async ({ api }) => assert.ok(Date.parse((await api('/api/v1/user')).last_login) > 0, 'no sign-in'),
  },
  {
    name: 'create-repository',
    goal: 'Create a private repository, with a .gitignore and a licence from long dropdowns',
    async run(agent) {
      await agent.open('/repo/create');
      await agent.do(
        type(field('Repository Name'), 'lighthouse'),
        click(checkbox('Make repository private')),
        select(dropdown(/\.gitignore/), 'Rust'),
        select(dropdown(/^(Select a )?license/i, { find: 'license' }), 'MIT'),
        click(button('Create Repository')),
      );
      await agent.see('Initial commit');
    },
    async check({ api }) {
      const repo = '/api/v1/repos/admin1/lighthouse';
      assert.equal((await api(repo))?.private, true);
      assert.match(await api(`${repo}/raw/.gitignore`), /Cargo/);
      assert.match(await api(`${repo}/raw/LICENSE`), /^MIT License/);
    },
  },
  {
    name: 'create-issue',
    goal: 'File an issue with a nested list, in a box that continues lists by itself',
    async run(agent) {
      await agent.open(`${REPO}/issues/new`);
      await agent.do(
        type(field('Title'), 'The berth map does not print'),
        type(field('Leave a comment'), STEPS),
        click(button('Create Issue')),
      );
      await agent.see('The page is blank.');
    },
    async check({ api }) {
      const issue = (await api(`${API}/issues`)).find(({ title }) => title === 'The berth map does not print');
      assert.equal(issue?.body.replaceAll('\r\n', '\n'), STEPS);
    },
  },
  {
    name: 'label-issue',
    goal: 'Label an issue, from a menu whose options are links',
    async run(agent) {
      await agent.open(`${REPO}/issues/1`);
      await agent.do(select(dropdown('Labels'), 'bug'), clickAway);
      await agent.see(/added the/);
    },
    check: async ({ api }) => assert.deepEqual(names(await api(`${API}/issues/1/labels`)), ['bug']),
  },
  {
    name: 'plan-issue',
    goal: 'Give an issue a milestone and an assignee',
    async run(agent) {
      await agent.open(`${REPO}/issues/2`);
      await agent.do(select(dropdown('Milestone'), 'Autumn release'));
      await agent.see('added this to the');
      await agent.do(select(dropdown('Assignees'), 'maria'), clickAway);
      await agent.see('was assigned by');
    },
    async check({ api }) {
      const { milestone, assignees } = await api(`${API}/issues/2`);
      assert.deepEqual([milestone?.title, names(assignees)], ['Autumn release', ['maria']]);
    },
  },
  {
    name: 'close-issue',
    goal: 'Close an issue with a comment',
    async run(agent) {
      await agent.open(`${REPO}/issues`);
      await agent.do(click(link('Typo on the berth map')));
      await agent.do(type(field('Leave a comment'), 'Fixed in the spring map.'));
      await agent.do(click(button('Close with Comment')));
      await agent.see('closed this issue');
    },
    async check({ api }) {
      assert.equal((await api(`${API}/issues/3`)).state, 'closed');
      assert.equal((await api(`${API}/issues/3/comments`))[0]?.body, 'Fixed in the spring map.');
    },
  },
  {
    name: 'search-issues',
    goal: "Search for the issue about tides, and read the gauge's name",
    async run(agent) {
      await agent.open(`${REPO}/issues`);
      await agent.do(type(field(/^Search/), 'tide'), press('Enter'));
      await agent.do(click(link('Tide table is an hour off')));
      return agent.read(/The gauge is ([\w-]+)/, 'gauge');
    },
    check: async ({ api }, answer) => assert.ok((await api(`${API}/issues/4`)).body.endsWith(` ${answer}.`), answer),
  },
  {
    name: 'reorder-pins',
    goal: 'Drag one pinned issue before another',
    async run(agent) {
      await agent.open(`${REPO}/issues`);
      await agent.do(drag(shape(/^Slow search/), shape(/^Export invoices/)));
    },
    async check({ api }) {
      const numbers = (await api(`${API}/issues/pinned`)).map(({ number }) => number);
      assert.deepEqual(numbers, [6, 5]);
    },
  },
  {
    name: 'read-code',
    goal: 'Read a function from a file, with its indentation',
    async run(agent) {
      await agent.open(`${REPO}/src/branch/main/tides.py`);
      return agent.read(/( *return tons \* RATE)/, 'return');
    },
    async check({ api }, answer) {
      const lines = (await fileText(api, 'tides.py')).split('\n');
      assert.equal(
        answer,
        lines.find(line => line.includes('return tons')),
      );
    },
  },
  {
    name: 'new-file',
    goal: 'Write an indented Python file in Monaco, and commit it',
    async run(agent) {
      await agent.open(`${REPO}/_new/main/`);
      await agent.do(type(field(/^Name your file/), 'total.py'), type(editor('content'), PYTHON_CODE));
      await agent.do(click(button('Commit Changes')));
      await agent.see('Add total.py');
    },
    check: async ({ api }) => assert.equal(await fileText(api, 'total.py'), PYTHON_CODE),
  },
  {
    name: 'edit-file',
    goal: "Replace a YAML file's text in Monaco, and commit it",
    async run(agent) {
      await agent.open(`${REPO}/_edit/main/config.yml`);
      await agent.do(type(editor('content'), CONFIG));
      await agent.do(click(button('Commit Changes')));
      await agent.see('Update config.yml');
    },
    check: async ({ api }) => assert.equal(await fileText(api, 'config.yml'), CONFIG),
  },
  {
    name: 'upload-file',
    goal: 'Upload a file through a drop zone, and commit it',
    async run(agent) {
      await agent.open(`${REPO}/_upload/main/`);
      await agent.do(upload(button(/^Drop files/), 'notes.txt'));
      await agent.see('notes.txt');
      await agent.do(click(button('Commit Changes')));
      await agent.see('Upload files to');
    },
    check: async ({ api }) => assert.equal(await fileText(api, 'notes.txt'), UPLOADS['notes.txt']),
  },
  {
    name: 'merge-pull-request',
    goal: 'Merge a pull request',
    async run(agent) {
      await agent.open(`${REPO}/pulls/7`);
      await agent.do(click(button('Create merge commit')));
      await agent.do(click(button('Create merge commit')));
      await agent.see('Merged');
    },
    check: async ({ api }) => assert.equal((await api(`${API}/pulls/7`)).merged, true),
  },
  {
    name: 'delete-repository',
    goal: 'Delete a repository, at the end of a long page, through a dialog that asks for its name',
    async run(agent) {
      await agent.open('/admin1/old-ledger/settings');
      await agent.do(click(button('Delete This Repository')));
      await agent.do(type(field('Repository Name', { nth: -1 }), 'old-ledger'), click(button('Delete Repository')));
      await agent.see('The repository has been deleted.');
    },
    check: async ({ api }) => assert.ok(!(await api('/api/v1/repos/admin1/old-ledger')), 'it is still there'),
  },
];
