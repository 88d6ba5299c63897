import type { CommandModule } from 'yargs';
import type { RunFacts } from '../crawler/replay/runs.js';
import { count } from '../util/printable.js';
import { pairsOf, type StoreArguments, ONE_VALUE, SET_OPTION, wholeNumberIn } from './options.js';
import { print, printJsonLine, printTable, say, shellWord } from './terminal.js';

interface Arguments extends StoreArguments {
  readonly json: boolean;
  readonly missing: string | undefined;
}

type Row = RunFacts & { readonly accepted: boolean; readonly baseline: boolean };

const HEADINGS = ['id', 'spider', 'kind', 'started', 'pages', 'items', 'errors', 'notes'];
const FIGURES: ReadonlySet<string> = new Set(['pages', 'items', 'errors']);

function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

function rowOf({ id, spider, kind, replays, startedAt, pages, items, errors, ...run }: Row): string[] {
  const notes = [
    run.verdict ?? (run.finished ? 'imported' : 'unfinished'),
    ...(['accepted', 'baseline'] as const).filter((mark) => run[mark]),
    ...(run.missing === 0 ? [] : [`${count(run.missing, 'request')} missing`]),
    ...Object.entries(run.args).map(([name, value]) => `-a ${shellWord(`${name}=${value}`)}`),
  ];
  const figures = [pages, items, errors].map((figure) => figure.toLocaleString('en'));
  const what = replays === null ? kind : `${kind} of ${replays}`;
  return [String(id), spider, what, localTime(startedAt), ...figures, notes.join(', ')];
}

async function handler(argv: Arguments): Promise<void> {
  const id = argv.missing === undefined ? undefined : wholeNumberIn("A run's id", argv.missing);
  const [{ readRunFacts, listMissing, findRun }, { listBaselines }, { loadContext, withStore }] = await Promise.all([
    import('../crawler/replay/runs.js'),
    import('../crawler/pipeline/baseline.js'),
    import('../tools/cache/open-store.js'),
  ]);
  const context = await loadContext(argv.spider, pairsOf('-s', argv.set));
  const { spider } = context;
  await withStore(context, (store) => {
    if (id !== undefined) {
      for (const request of listMissing(store, findRun(store, id))) {
        if (argv.json) printJsonLine(request);
        else print(request.url);
      }
      return;
    }
    const own = store.runs().filter((run) => (spider ?? run.spider) === run.spider);
    const baselines = new Set(listBaselines(store).map((run) => run.id));
    const runs = own.toReversed().map((run): Row => ({
      ...readRunFacts(store, run),
      accepted: run.isAccepted === true,
      baseline: baselines.has(run.id),
    }));
    if (argv.json) printJsonLine(runs);
    else if (runs.length > 0) printTable([HEADINGS, ...runs.map(rowOf)], (column) => FIGURES.has(HEADINGS[column]));
    else say(`There are no runs${spider === undefined ? '' : ` of "${spider}"`} in ${store.folder}.`);
  });
}

export const runsCommand: CommandModule<object, Arguments> = {
  command: 'runs [spider]',
  describe: 'List the stored crawls and reparses, and which are good',
  builder: (yargs) =>
    yargs
      .positional('spider', { type: 'string', describe: "Only this spider's: its name, or its file" })
      .option('missing', {
        ...ONE_VALUE,
        describe: "Takes a reparse's id, and lists its requests that were not in the cache",
      })
      .option('set', SET_OPTION)
      .option('json', { type: 'boolean', default: false, describe: 'Print JSON' })
      .example('$0 runs shop', ''),
  handler,
};
