import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunList, RunRow } from '../../../inspect/views.js';
import { useAnswer } from '../ask.js';
import { count, describeKind, duration, figure, time, writeArguments } from '../format.js';
import { openRow } from '../listing.js';
import { Await, Command, Empty, LiveProgress, Notice, Status } from '../parts.js';
import { RunCharts } from './charts.js';

const FIRST_RUNS = 8;

function RunTable({
  runs,
  showsArguments,
}: {
  readonly runs: readonly RunRow[];
  readonly showsArguments: boolean;
}): JSX.Element {
  return (
    <table class="rows" onClick={openRow}>
      <thead>
        <tr>
          <th>Run</th>
          <th>Status</th>
          <th>Started</th>
          {['Took', 'Pages', 'Items', 'Errors'].map((heading) => (
            <th class="number">{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td title={writeArguments(run)}>
              <a href={`/runs/${run.id}`} data-row>
                Run {run.id}
              </a>{' '}
              <span class="dim">{describeKind(run)}</span>
              {showsArguments && <div class="mono dim clipped">{writeArguments(run)}</div>}
            </td>
            <td>
              <Status run={run} />
            </td>
            <td>{time(run.startedAt)}</td>
            <td class="number">{duration(run)}</td>
            <td class="number">{figure(run.pages)}</td>
            <td class="number">{figure(run.items)}</td>
            <td class={run.errors > 0 ? 'number bad toned' : 'number dim'}>{figure(run.errors)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function SpiderCard({ runs }: { readonly runs: readonly RunRow[] }): JSX.Element {
  const [latest] = runs;
  const [showsAll, setShowsAll] = useState(false);
  const [chosen, setChosen] = useState<number>();
  // Runs with other -a values crawl other pages, so each set has its own chart.
  const series = [...new Map(runs.map((run) => [run.series, run])).values()];
  const charted = series.some((run) => run.series === chosen) ? chosen : latest.series;
  return (
    <section class="card" aria-label={latest.spider}>
      <header>
        <h2>
          <bdi>{latest.spider}</bdi>
        </h2>
        <Status run={latest} />
        <span class="dim">{count(runs.length, 'run')}</span>
        {series.length > 1 && (
          <select
            aria-label="Chart the runs with"
            value={charted}
            onChange={({ currentTarget }) => setChosen(Number(currentTarget.value))}
          >
            {series.map((run) => (
              <option value={run.series}>{writeArguments(run) || 'no -a values'}</option>
            ))}
          </select>
        )}
      </header>
      {runs.map((run) => run.status === 'running' && <LiveProgress run={run} />)}
      {latest.status === 'failed' && (
        <Notice tone="bad">
          <p>
            <a href={`/runs/${latest.id}`}>Run {latest.id} failed.</a> {latest.reasons[0]}
          </p>
        </Notice>
      )}
      <div class="columns">
        <RunCharts runs={runs.filter((run) => run.series === charted)} />
        <div class="sideways">
          <RunTable runs={showsAll ? runs : runs.slice(0, FIRST_RUNS)} showsArguments={series.length > 1} />
          {!showsAll && runs.length > FIRST_RUNS && (
            <button class="quiet" onClick={() => setShowsAll(true)}>
              Show all {runs.length} runs
            </button>
          )}
        </div>
      </div>
    </section>
  );
}

function Spiders({ project, runs }: RunList): JSX.Element {
  if (runs.length === 0)
    return (
      <Empty title={`${project} has no runs yet`}>
        <p>
          Run <code>weir crawl NAME</code> in another terminal, and the crawl appears here as it goes. This lists the
          names:
        </p>
        <Command text="weir list" />
        <p class="dim">
          If a spider has a dataDir of its own, run <code>weir ui --spider NAME</code>.
        </p>
      </Empty>
    );
  return (
    <>
      <h1>Runs in {project}</h1>
      {Array.from(
        Map.groupBy(runs, ({ spider }) => spider),
        ([spider, own]) => (
          <SpiderCard key={spider} runs={own} />
        ),
      )}
    </>
  );
}

export function RunsScreen(): JSX.Element {
  const reply = useAnswer(
    'runs',
    {},
    { refreshMs: ({ runs }) => (runs.some(({ status }) => status === 'running') ? 1000 : 2000) },
  );
  return (
    <div class="sheet">
      <Await reply={reply} doing="Reading the store">
        {(list) => <Spiders {...list} />}
      </Await>
    </div>
  );
}
