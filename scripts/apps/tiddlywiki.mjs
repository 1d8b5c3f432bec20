// TiddlyWiki: a wiki in one page, which edits in a frame, asks with native dialogs, and saves in the background.

const tiddler = (title, tags, text) => [`wiki/tiddlers/${title.replaceAll(/\W/g, '_')}.tid`, `title: ${title}\ntags: ${tags}\n\n${text}`];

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

export const tasks = [];
