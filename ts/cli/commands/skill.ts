import { version } from '../../../package.json';
import { readInstalled } from '../../api/installation';
import { feedbackUrls } from '../addresses';
import type { Command, Flag } from '../command';
import { jsonFlag, verboseFlag } from '../flags';

/** Flag groups that many commands share, and that are left to `--help`. */
const SHARED = new Set(['Browser', 'Network', 'Reel', 'Grid', 'Sidecar']);

function flagUsage({ name, value, negatable }: Flag): string {
  return `--${negatable === 'show-off' ? 'no-' : ''}${name}${value ? ` <${value}>` : ''}`;
}

function examplesOf({ examples = [], subcommands = [] }: Command): string[] {
  return [...examples, ...subcommands.flatMap(examplesOf)];
}

function describe(command: Command) {
  const { name, summary, whenToUse = summary, flags = [], subcommands = [] } = command;
  const own = flags.filter(flag => !SHARED.has(flag.group ?? '') && flag !== verboseFlag);
  const why = ({ help, negatable }: Flag) =>
    negatable === 'show-off' ? `Do not ${help.charAt(0).toLowerCase()}${help.slice(1)}` : help;
  return {
    name,
    summary,
    when_to_use: whenToUse,
    key_flags: [
      ...subcommands.map(({ name, args = [], summary }) => ({
        flag: [name, ...args.map(({ usage }) => usage)].join(' '),
        why: summary,
      })),
      ...own.map(flag => ({ flag: flagUsage(flag), why: why(flag).replace(/\s+/g, ' ') })),
    ],
    example: `clickcast ${examplesOf(command)[0] ?? name}`,
  };
}

function section(command: Command): string[] {
  const { name, summary, when_to_use, key_flags, example } = describe(command);
  return [
    `### ${[name, ...(command.args ?? []).map(({ usage }) => `\`${usage}\``)].join(' ')}`,
    when_to_use === summary ? summary : `${summary} When: ${when_to_use}`,
    key_flags.map(({ flag, why }) => `- \`${flag}\`: ${why}`).join('\n'),
    `\`\`\`sh\n${example}\n\`\`\``,
  ].filter(Boolean);
}

export const skill: Command<{ json?: boolean }> = {
  name: 'skill',
  summary: 'Print a guide to clickcast for a coding agent.',
  whenToUse: 'You need the commands and flags of the version that is installed.',
  examples: ['skill --json'],
  flags: [jsonFlag],
  async run({ json }, context) {
    const { commands } = await import('.');
    const [, frontMatter = '', guide = ''] = readInstalled('skills/clickcast/SKILL.md').split(/^---\r?\n/m);
    if (!json) {
      const intro = `These are the commands of clickcast ${version}. \`--help\` adds the browser, network and reel flags.`;
      const text = [guide.trim(), '## Commands', intro, ...commands.flatMap(section)].join('\n\n');
      for (const line of text.split(/\r?\n/)) context.terminal.result(line);
      return;
    }
    const feedback = await feedbackUrls(context);
    context.terminal.json({
      schema_version: 1,
      clickcast_version: version,
      summary: /^description: (.*)/m.exec(frontMatter)?.[1],
      commands: commands.map(describe),
      contracts: {
        sidecar_schema_url: feedback.schema_url,
        agent_report_schema_url: feedback.schema_url.replace(/sidecar\.json$/, 'api.json#/definitions/BugReport'),
        agent_docs_url: feedback.docs_url,
      },
      feedback,
    });
  },
};
