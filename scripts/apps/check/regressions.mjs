// The regressions that are planted in the apps' flows, five of each kind. Change them with the flows.

// A step counts from 0, and is the one at which the regression first shows. A target is the elements that match
// `selector` and contain `text`. A trigger is an event whose field's value, key or clicked control has `text`.
const target = (selector, text = '') => ({ selector, text });
const on = event => text => ({ event, text });
const [clicked, typed, pressed] = ['click', 'input', 'keydown'].map(on);

const reword = (selector, text, to) => ({ effect: 'reword', target: target(selector, text), to });
const restyle = (where, style) => ({ effect: 'restyle', target: where, style });
const hide = where => restyle(where, { display: 'none' });
const toast = (trigger, text, duration) => ({ effect: 'toast', trigger, text, duration });
const banner = (trigger, selector) => ({ effect: 'banner', trigger, selector });
/** The page ends as it does in the baseline, so only the shift itself gives this away. */
const arriveLate = where => ({ effect: 'arriveLate', target: where });

const kind = name => (step, fault) => ({ kind: name, step, ...fault });
const digit = kind('digit');
const pale = kind('pale-colour');
const hidden = kind('hidden-control');
const moved = kind('moved-control');
const briefError = kind('brief-error');
const lateShift = kind('late-shift');
const failedRequest = (step, rule) => ({ kind: 'failed-request', step, rule });
const exception = (step, trigger, effect) => ({ kind: 'exception', step, trigger, effect });
const belowFold = (step, fault) => ({ kind: 'below-the-fold', step, isBelowFold: true, ...fault });

/** The first few of each app are of different kinds, for a run with `--plants`. */
const BY_APP = {
  gitea: [
    digit(3, reword('.repository-summary a.item > b', '3', '8')),
    failedRequest(6, { path: /\/content-history\/overview/, status: 500 }),
    briefError(1, toast(typed('admin1'), 'Could not reach the server', 300)),
    pale(6, restyle(target('.comment-header'), { 'background-color': '#fdeeee' })),
    hidden(0, hide(target('form a', 'Forgot password?'))),
    moved(4, restyle(target('.list-header > a', 'New Issue'), { translate: '0 12px' })),
    lateShift(7, banner(clicked('Labels'), '.page-content')),
    exception(5, typed('tide'), 'throwError'),
    belowFold(6, hide(target('.issue-content-right > button', 'Lock conversation'))),
    digit(5, reword('.small-menu-items > a.active', '1', '7')),
    hidden(6, hide(target('#issue-title-edit-show'))),
    failedRequest(3, { path: /^\/avatars\//, status: 404 }),
    belowFold(6, reword('.issue-content-right p', 'No dependencies set.', 'repo.issues.dependency.none')),
  ],
  wagtail: [
    pale(5, restyle(target('#panel-child-content-child-title-helptext .help'), { color: '#b4b4b4' })),
    lateShift(7, arriveLate(target('.modal form[data-chooser-modal-search]'))),
    moved(5, restyle(target('.w-dropdown-button', 'Save draft'), { translate: '40px 0' })),
    digit(7, reword('.pagination__end', '3 images', '8 images')),
    hidden(7, hide(target('#tab-label-upload'))),
    briefError(8, toast(typed('Crane'), 'Search is unavailable, retrying', 1000)),
    failedRequest(5, { method: 'POST', path: /\/editing-sessions\/ping\//, status: 500 }),
    exception(4, typed('Ferry'), 'throwError'),
    belowFold(5, reword('#id_date-label span', 'Post date', 'Date')),
    pale(0, restyle(target('.login-form button.button'), { 'background-color': '#2a9293' })),
    moved(3, restyle(target('.pagination__page-number'), { translate: '-120px 0' })),
    failedRequest(7, { path: /\/media\/images\/ferry/, abort: true }),
  ],
  tiddlywiki: [
    briefError(5, toast(clicked('More actions'), 'Sync error: changes not saved', 450)),
    exception(3, pressed('ArrowDown'), 'rejectPromise'),
    digit(4, reword('.tc-tiddler-body td', '12', '13')),
    pale(4, restyle(target('.tc-tag-label', 'Reference'), { 'background-color': '#f6e3b2' })),
    hidden(5, hide(target('.tc-drop-down button', 'clone'))),
    moved(0, restyle(target('.tc-page-controls'), { 'margin-left': '24px' })),
    lateShift(4, arriveLate(target('.tc-tags-wrapper', 'Reference'))),
    briefError(1, toast(clicked('Checklist'), 'Could not load the page', 600)),
    exception(7, clicked('Recent'), 'throwError'),
  ],
  optuna: [
    belowFold(5, reword('.MuiCardContent-root h3', '4.2', '4.7')),
    hidden(0, restyle(target('button[aria-label="delete study"]'), { visibility: 'hidden' })),
    lateShift(4, banner(typed('fuel'), 'main .MuiContainer-root')),
    digit(8, reword('main .MuiBox-root', '68.093', '68.098')),
    pale(1, restyle(target('.MuiDialogContent-root > p'), { color: '#a8a8a8' })),
    moved(1, restyle(target('.MuiDialogActions-root'), { 'justify-content': 'flex-start' })),
    briefError(3, toast(clicked('Cancel'), 'Failed to fetch studies', 800)),
    failedRequest(5, { path: /\/param_importances/, status: 500 }),
    exception(2, typed('cargo'), 'rejectPromise'),
    lateShift(7, arriveLate(target('main h5', 'Note'))),
    belowFold(7, hide(target('main ul .MuiChip-root', 'Best Trial'))),
  ],
};

/** The app's regressions, each with a `name` that no other of the app has. */
export const regressionsOf = app =>
  (BY_APP[app] ?? []).map((regression, position) => ({ name: `${position + 1}-${regression.kind}`, ...regression }));
