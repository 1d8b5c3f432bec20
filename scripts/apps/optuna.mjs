// Optuna Dashboard: React and MUI, with data grids, sliders, selects, dialogs and charts.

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
  command: ({ port }) => ['optuna-dashboard', 'sqlite:///studies.db', '--artifact-dir=artifacts', '--host=127.0.0.1', `--port=${port}`, '--quiet'],
};

export const tasks = [];
