import type { JSX } from 'preact';
import type { RepairProposal, RepairView } from '../../../inspect/views.js';
import { amend, benchValues, pageAddress, readQuery } from '../address.js';
import { useAnswer } from '../ask.js';
import { count, figure, writeCommand } from '../format.js';
import { StoredCopy } from '../page/frame.js';
import { Await, Badge, Command, CopyButton, Empty, fillTone, Meter, Notice, Value } from '../parts.js';
import type { RunProps } from './overview.js';

function Proposal({
  proposal,
  index,
  isChosen,
}: {
  readonly proposal: RepairProposal;
  readonly index: number;
  readonly isChosen: boolean;
}): JSX.Element {
  const { fields, callback, place, query, replacement, status, notes } = proposal;
  return (
    <a class="choice" href={amend({ query: index })} aria-current={isChosen} data-row>
      <span class="spread">
        <strong class="clipped">{fields.join(', ') || `${callback}()`}</strong>
        <Badge tone={status === 'proven' ? 'good' : 'warn'}>{status}</Badge>
      </span>
      <code class="was">{query}</code>
      {replacement !== null && <code class="now">{replacement}</code>}
      {notes.map((note) => (
        <span>{note}</span>
      ))}
      <span class="dim mono">{place}</span>
    </a>
  );
}

function SideBySide({
  repair,
  proposal,
}: {
  readonly repair: RepairView;
  readonly proposal: RepairProposal;
}): JSX.Element | null {
  const { example, query, replacement, language } = proposal;
  if (example === null) return null;
  const side = (label: string, run: number, position: number, text: string): JSX.Element => (
    <StoredCopy run={run} position={position} query={text} language={language}>
      <strong>
        {label}, run {run}
      </strong>
      <a class="mono clipped" href={pageAddress(run, position, benchValues(text, language))}>
        {text}
      </a>
    </StoredCopy>
  );
  return (
    <div class="frames boxed">
      {side('Before', repair.baseline, example.before, query)}
      {example.after === null ? (
        <Empty title="The new crawl doesn't have this page" />
      ) : (
        side('Now', repair.run, example.after, replacement ?? query)
      )}
    </div>
  );
}

function Diff({ run, repair }: RunProps & { readonly repair: RepairView }): JSX.Element {
  const classOf = (line: string): string =>
    /^(?:---|\+\+\+|@@) /.test(line) ? 'dim' : line.startsWith('-') ? 'was' : line.startsWith('+') ? 'now' : '';
  return (
    <section class="card" aria-label="Diff">
      <header class="spread">
        <h2>The proven repairs</h2>
        <CopyButton text={repair.diff} label="Copy the diff" />
      </header>
      <pre class="diff mono">
        {repair.diff.split('\n').map((line) => (
          <div class={classOf(line)}>{line}</div>
        ))}
      </pre>
      <p class="dim">The inspector changes no file. This command makes the edits:</p>
      <Command text={writeCommand('repair', run, `--run ${repair.crawl} --write`)} />
    </section>
  );
}

function Proof({ repair }: { readonly repair: RepairView }): JSX.Element {
  return (
    <section class="card" aria-label="Proof">
      <h2>
        Agreement with run {repair.baseline}
        {repair.diff !== '' && ', after the repairs'}
      </h2>
      <div class="fills">
        {repair.fields.map(({ name, agree, compared, unit, samples }) => (
          <>
            <bdi class="mono clipped">{name}</bdi>
            <Meter share={agree / Math.max(compared, 1)} tone={fillTone(agree / Math.max(compared, 1))} />
            <span class="number pair">
              {figure(agree)} of {count(compared, unit)}
            </span>
            {samples.map(({ url, before, after }) => (
              <span class="whole sample clipped" title={url}>
                <Value cell={before} /> → <Value cell={after} />
              </span>
            ))}
          </>
        ))}
      </div>
    </section>
  );
}

function Repair({ run, repair }: RunProps & { readonly repair: RepairView }): JSX.Element {
  const { proposals, isComplete, notes } = repair;
  const chosen = proposals.at(Number(readQuery().query ?? 0)) ?? proposals.at(0);
  const proven = proposals.filter(({ status }) => status === 'proven').length;
  return (
    <>
      <Notice tone={isComplete ? 'good' : 'warn'}>
        <h2>
          {proposals.length === 0
            ? 'No query is broken'
            : `Broken queries: ${proposals.length}. Repaired and proven: ${proven}.`}
        </h2>
        <p>
          Today's spider ran over the pages of crawl {repair.crawl} and those of its baseline, run {repair.baseline}.
        </p>
        {notes.map((note) => (
          <p>{note}</p>
        ))}
      </Notice>
      {chosen !== undefined && (
        <div class="proposals">
          <nav class="choices" aria-label="Broken queries">
            {proposals.map((proposal, index) => (
              <Proposal proposal={proposal} index={index} isChosen={proposal === chosen} />
            ))}
          </nav>
          <SideBySide repair={repair} proposal={chosen} />
        </div>
      )}
      <div class="columns even">
        {repair.diff !== '' && <Diff run={run} repair={repair} />}
        {repair.fields.length > 0 && <Proof repair={repair} />}
      </div>
    </>
  );
}

export function RepairScreen({ run }: RunProps): JSX.Element {
  const reply = useAnswer('repair', { run: run.id });
  return (
    <div class="sheet broad">
      <Await
        reply={reply}
        doing="Running the spider over the old pages and the new, which takes about as long as three reparses"
      >
        {(repair) =>
          repair === null ? (
            <Empty title="There is no good run before this crawl">
              <p>A repair looks for an earlier crawl's values in the new pages.</p>
              <a href={`/runs/${run.id}/selectors`}>Find a selector by clicking on a page</a>
            </Empty>
          ) : (
            <Repair run={run} repair={repair} />
          )
        }
      </Await>
    </div>
  );
}
