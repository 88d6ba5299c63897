import { listBaselines } from '../crawler/pipeline/baseline.js';
import { readRunFacts, listMissing, findRun, type RunFacts } from '../crawler/replay/runs.js';
import { loadContext, withStore } from '../tools/cache/open-store.js';
import { count, formatCount, localTime } from '../util/printable.js';
import type { Arguments } from './arguments.js';
import { pairsOf, wholeNumberIn } from './options.js';
import { print, printJsonLine, printTable, say, shellWord } from './terminal.js';

type Row = RunFacts & { readonly accepted: boolean; readonly baseline: boolean };

const HEADINGS = ['id', 'spider', 'kind', 'started', 'pages', 'items', 'errors', 'notes'];
const FIGURES: ReadonlySet<string> = new Set(['pages', 'items', 'errors']);

function rowOf({ id, spider, kind, replays, startedAt, pages, items, errors, ...run }: Row): string[] {
  const notes = [
    run.verdict ?? (run.finished ? 'imported' : 'unfinished'),
    ...(['accepted', 'baseline'] as const).filter((mark) => run[mark]),
    ...(run.missing === 0 ? [] : [`${count(run.missing, 'request')} missing`]),
    ...Object.entries(run.args).map(([name, value]) => `-a ${shellWord(`${name}=${value}`)}`),
  ];
  const figures = [pages, items, errors].map(formatCount);
  const what = replays === null ? kind : `${kind} of ${replays}`;
  return [String(id), spider, what, localTime(startedAt), ...figures, notes.join(', ')];
}

export async function runRuns(argv: Arguments<'runs'>): Promise<void> {
  const id = wholeNumberIn("A run's id", argv.missing);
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
