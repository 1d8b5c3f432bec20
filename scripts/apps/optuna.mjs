// Optuna Dashboard: React and MUI, with data grids, sliders, selects, dialogs and charts.
import assert from 'node:assert/strict';
import { button, checkbox, click, dropdown, field, link, select, slider, type } from './steps.mjs';

const SEED = `import optuna
from optuna_dashboard import ChoiceWidget, SliderWidget, register_objective_form_widgets

storage = "sqlite:///studies.db"


def fuel(trial):
    speed = trial.suggest_int("speed", 5, 30)
    trim = trial.suggest_float("trim", -2, 2, step=0.25)
    hull = trial.suggest_categorical("hull", ["flat", "round", "vee"])
    return round((speed - 14) ** 2 + trim**2 + len(hull) + trial.number / 100, 3)


for name, trials in [("fuel-use", 30), ("old-run", 2), ("untitled", 2)]:
    study = optuna.create_study(study_name=name, storage=storage, sampler=optuna.samplers.RandomSampler(seed=1))
    study.optimize(fuel, n_trials=trials)

study = optuna.create_study(study_name="comfort", storage=storage, directions=["maximize", "maximize"])
register_objective_form_widgets(study, widgets=[
    SliderWidget(min=1, max=10, step=1, description="Smoothness"),
    ChoiceWidget(choices=["Good", "Fair", "Bad"], values=[1, 0, -1], description="Noise"),
])
study.ask().suggest_int("speed", 5, 30)
`;

export const app = {
  registry: 'pip',
  packages: ['optuna-dashboard==0.21.0', 'optuna==5.1.0'],
  readyPath: '/api/studies',
  data: SEED,
  async create({ run, write }) {
    write({ 'artifacts/.keep': '' });
    await run('python', '-c', SEED);
  },
  command: ({ port }) => [
    'optuna-dashboard',
    'sqlite:///studies.db',
    '--artifact-dir=artifacts',
    '--host=127.0.0.1',
    `--port=${port}`,
    '--quiet',
  ],
};

const studies = async api => (await api('/api/studies')).study_summaries;
const named = async (api, name) => (await studies(api)).find(study => study.study_name === name);

const NOTE = '## Findings\n\n- Speed matters most\n  - 14 knots is best';

export const tasks = [
  {
    name: 'create-study',
    goal: 'Create a study in a dialog',
    async run(agent) {
      await agent.open('/dashboard');
      await agent.do(click(button('Create')));
      await agent.do(
        type(field('Study name'), 'cargo'),
        select(dropdown('Minimize'), 'Maximize'),
        click(button('Create', { nth: -1 })),
      );
      await agent.see(/5\s*\.\s*cargo/);
    },
    check: async ({ api }) => assert.deepEqual((await named(api, 'cargo'))?.directions, ['maximize']),
  },
  {
    name: 'sort-studies',
    goal: 'Sort the studies with a custom dropdown, and open the oldest to read its best value',
    async run(agent) {
      await agent.open('/dashboard');
      await agent.do(select(dropdown('Sort descending'), 'Sort ascending'));
      await agent.do(click(link(/fuel-use/)));
      return agent.read(/Best Trial \(number=\s*(\d+)/, 'Best Trial');
    },
    check: async ({ api }, answer) => assert.equal(Number(answer), (await api('/api/studies/1')).best_trials[0].number),
  },
  {
    name: 'read-trial',
    goal: 'Read a parameter of a trial far down a virtual list',
    async run(agent) {
      await agent.open('/dashboard/studies/1/trials');
      await agent.do(click(button(/^Trial 23\b/, { among: /^Trial \d+ / })));
      await agent.see(/Trial\s+23\s+\(trial_id/);
      return agent.read(/speed\s+(\d+)/, 'speed');
    },
    async check({ api }, answer) {
      const { params } = (await api('/api/studies/1')).trials[23];
      assert.equal(answer, params.find(({ name }) => name === 'speed').param_external_value);
    },
  },
  {
    name: 'rate-trial',
    goal: 'Rate a trial with a slider and radio buttons',
    async run(agent) {
      await agent.open('/dashboard/studies/4/trials');
      await agent.do(type(slider(/^(slider)?$|Smoothness/), '7'), click(checkbox('Bad')), click(button('Submit')));
      await agent.see('Complete');
    },
    check: async ({ api }) => assert.deepEqual((await api('/api/studies/4')).trials[0].values, [7, -1]),
  },
  {
    name: 'write-note',
    goal: "Write a study's note in Markdown, behind a button that has only an icon",
    async run(agent) {
      await agent.open('/dashboard/studies/1/note');
      await agent.do(click(button(/^edit\b/i)));
      await agent.do(type(field(/^/, { nth: -1, find: 'Markdown' }), NOTE), click(button('Save')));
      await agent.see('14 knots is best');
    },
    check: async ({ api }) => assert.equal((await api('/api/studies/1')).note.body, NOTE),
  },
  // It is last, since it deletes another study if the search's reply is early.
  {
    name: 'delete-study',
    goal: 'Search as you type for one of several like cards, delete it, and confirm in a dialog',
    async run(agent) {
      await agent.open('/dashboard');
      await agent.do(type(field('Search study'), 'old-run'));
      await agent.do(click(button('delete study')));
      await agent.do(click(button('Yes')));
    },
    async check({ api }) {
      assert.ok(!(await named(api, 'old-run')), 'it is still there');
      assert.ok(await named(api, 'comfort'), 'another was deleted');
    },
  },
];
