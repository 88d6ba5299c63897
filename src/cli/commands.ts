/** Each command's handler is imported when it runs, so that listing them costs next to nothing. */
import type { CommandModule } from 'yargs';
import { type Arguments, DECLARED } from './arguments.js';

/** What the overview needs of a command, whatever its arguments are. */
export type Command = Pick<CommandModule, 'command' | 'aliases' | 'describe'> & { readonly handler: unknown };

function withHandler<Name extends keyof typeof DECLARED>(
  name: Name,
  load: () => Promise<(argv: Arguments<Name>) => Promise<void>>,
): Command {
  const handler = async (argv: Arguments<Name>): Promise<void> => (await load())(argv);
  return { ...DECLARED[name], handler };
}

const CACHE_COMMANDS = [
  withHandler('cacheStats', async () => (await import('./cache/list.js')).stats),
  withHandler('cacheLs', async () => (await import('./cache/list.js')).ls),
  withHandler('cacheShow', async () => (await import('./cache/show.js')).show),
  withHandler('cacheVerify', async () => (await import('./cache/list.js')).verify),
  withHandler('cachePrune', async () => (await import('./cache/prune.js')).prune),
  withHandler('cacheExport', async () => (await import('./cache/export.js')).exportPages),
  withHandler('cacheImport', async () => (await import('./cache/import.js')).importPages),
];

const cacheCommand: CommandModule = {
  command: 'cache',
  describe: 'List, check, prune, export and import stored pages',
  builder: (yargs) =>
    yargs
      .command(CACHE_COMMANDS as CommandModule[])
      .example('$0 cache stats', '')
      .demandCommand(1, 'Name a cache command: stats, ls, show, verify, prune, export or import.'),
  handler() {},
};

/** By the heading that each has in `weir --help`. */
export const COMMANDS: Readonly<Record<string, readonly Command[]>> = {
  Projects: [
    { ...withHandler('new', async () => (await import('./projects.js')).runNew), aliases: 'startproject' },
    { ...withHandler('generate', async () => (await import('./projects.js')).runGenerate), aliases: 'genspider' },
    withHandler('list', async () => (await import('./projects.js')).runList),
    withHandler('practice', async () => (await import('./projects.js')).runPractice),
  ],
  Crawling: [
    withHandler('crawl', async () => (await import('./crawl.js')).runCrawl),
    withHandler('reparse', async () => (await import('./reparse.js')).runReparse),
    withHandler('repair', async () => (await import('./repair.js')).runRepair),
    withHandler('snapshot', async () => (await import('./snapshot.js')).runSnapshot),
    withHandler('worker', async () => (await import('./worker.js')).runWorker),
    withHandler('runs', async () => (await import('./runs.js')).runRuns),
    withHandler('accept', async () => (await import('./accept.js')).runAccept),
    withHandler('diff', async () => (await import('./diff.js')).runDiff),
    cacheCommand,
  ],
  'Looking around': [
    withHandler('ui', async () => (await import('./ui.js')).runUi),
    withHandler('shell', async () => (await import('./repl/shell.js')).runShell),
    withHandler('fetch', async () => (await import('./fetch.js')).runFetch),
    withHandler('why', async () => (await import('./why.js')).runWhy),
    withHandler('suggest', async () => (await import('./suggest.js')).runSuggest),
    withHandler('compare', async () => (await import('./compare.js')).runCompare),
    withHandler('encodings', async () => (await import('./encodings.js')).runEncodings),
  ],
  Other: [
    withHandler('fixText', async () => (await import('./fix-text.js')).runFixText),
    withHandler('version', async () => (await import('./projects.js')).runVersion),
  ],
};

/** The text of `weir --help`. It is made without yargs, which takes longer to load than Node takes to start. */
export function overview(): string {
  const width = Math.max(...Object.values(COMMANDS).flatMap((group) => group.map((each) => nameOf(each).length)));
  const line = (command: Command): string => {
    const aliases = command.aliases === undefined ? '' : ` (also: ${String(command.aliases)})`;
    return `  ${nameOf(command).padEnd(width)}  ${command.describe}${aliases}`;
  };
  return [
    'Usage: weir <command> [options]',
    ...Object.entries(COMMANDS).map(([heading, group]) => [`${heading}:`, ...group.map(line)].join('\n')),
    'Examples:\n  weir new my-crawler\n  weir crawl shop -O items.jsonl',
    'weir <command> --help shows its arguments and an example.',
  ].join('\n\n');
}

export function nameOf({ command }: Command): string {
  return String(command).split(' ', 1)[0];
}
