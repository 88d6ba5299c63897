import type { JSX } from 'preact';
import type { RunOverview } from '../../../inspect/views.js';
import { withQuery } from '../address.js';
import { count, duration, figure, percent, time, writeArguments, writeCommand } from '../format.js';
import { Command, fillTone, LiveProgress, Meter, Notice, Tile } from '../parts.js';

export interface RunProps {
  readonly run: RunOverview;
}

function Outcome({ run }: RunProps): JSX.Element | null {
  if (run.status === 'running') return <LiveProgress run={run} />;
  if (run.reasons.length > 0)
    return (
      <Notice tone={run.isAccepted ? 'warn' : 'bad'}>
        <h2>{run.isAccepted ? 'This run failed, and was accepted' : 'Why this run failed'}</h2>
        {run.reasons.map((reason) => (
          <p>{reason}</p>
        ))}
        {run.previous !== null && (
          <p>
            <a href={`/runs/${run.id}/changes`}>See what changed since run {run.previous}</a>, or{' '}
            <a href={`/runs/${run.id}/repair`}>look for a repair</a> if the site was redesigned.
          </p>
        )}
      </Notice>
    );
  if (run.status === 'good' || run.status === 'imported' || run.status === 'partial') return null;
  return (
    <Notice tone="warn">
      <p>
        This run {run.status === 'paused' ? 'paused' : 'was interrupted'} with {count(run.queued, 'request')} queued.{' '}
        {run.replays === null ? 'Unless a later crawl has taken its place, this resumes it:' : 'This starts it again:'}
      </p>
      <Command
        text={
          run.replays === null
            ? writeCommand('crawl', run, writeArguments(run))
            : writeCommand('reparse', run, `--run ${run.replays}`)
        }
      />
    </Notice>
  );
}

function Fields({ run }: RunProps): JSX.Element {
  return (
    <section class="card">
      <h2>Fields</h2>
      {run.fields.length === 0 && (
        <p class="dim">
          The run has no items. <a href={`/runs/${run.id}/selectors`}>Try selectors on its pages.</a>
        </p>
      )}
      <div class="fills">
        {run.fields.map(({ name, filled }) => (
          <>
            <bdi class="mono clipped" title={name}>
              {name}
            </bdi>
            <Meter share={filled / run.items} tone={fillTone(filled / run.items)} />
            <span class="number">{percent(filled / run.items)}</span>
            <span class="number">
              {filled < run.items && (
                <a href={withQuery(`/runs/${run.id}/items`, { empty: name })} data-row>
                  {figure(run.items - filled)} empty
                </a>
              )}
            </span>
          </>
        ))}
      </div>
    </section>
  );
}

function Incidents({ run }: RunProps): JSX.Element {
  return (
    <section class="card">
      <h2>Errors and warnings</h2>
      <ul class="list">
        {run.incidents.map(({ what, count: amount, examples }) => (
          <li>
            <strong>{figure(amount)} ×</strong> {what}
            {examples.map((example) => (
              <a class="mono clipped" href={withQuery(`/runs/${run.id}/pages`, { search: example })} data-row>
                {example}
              </a>
            ))}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function OverviewScreen({ run }: RunProps): JSX.Element {
  const facts = [
    ['started', time(run.startedAt)],
    ['took', duration(run)],
    ['arguments', writeArguments(run)],
    ...run.counts.map(([label, amount]) => [label, figure(amount)]),
  ];
  return (
    <div class="sheet">
      <Outcome run={run} />
      <div class="tiles">
        <Tile amount={run.pages} label="pages" href={`/runs/${run.id}/pages`} />
        <Tile amount={run.items} label="items" href={`/runs/${run.id}/items`} />
        <Tile amount={run.errors} label="errors" tone="bad" href={`/runs/${run.id}/pages?problems=1`} />
      </div>
      <div class="columns even">
        <Fields run={run} />
        <section class="card">
          <h2>Details</h2>
          <dl class="facts">
            {facts.map(
              ([label, value]) =>
                value !== '' && (
                  <>
                    <dt>{label}</dt>
                    <dd>{value}</dd>
                  </>
                ),
            )}
          </dl>
        </section>
      </div>
      {run.incidents.length > 0 && <Incidents run={run} />}
    </div>
  );
}
