/** A column for each run, the oldest first. The charts share their columns, so a drop in items lines up with its field. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunRow } from '../../../inspect/views.js';
import { withQuery } from '../address.js';
import { count, figure, percent, time } from '../format.js';
import { fillTone, STATUS_TONES, type Tone } from '../parts.js';

const MOST_RUNS = 60;
const FIRST_FIELDS = 8;

interface Bar {
  readonly share: number;
  readonly tone: Tone;
  readonly title: string;
  readonly href: string;
}

function Bars({ bars, isTall = false }: { readonly bars: readonly Bar[]; readonly isTall?: boolean }): JSX.Element {
  return (
    <div class={isTall ? 'bars tall' : 'bars'}>
      {bars.map(({ share, tone, title, href }) => (
        <a class={tone} href={href} title={title} aria-label={title} tabindex={-1}>
          <span style={{ height: `${share * 100}%` }} />
        </a>
      ))}
    </div>
  );
}

function readFill({ fields, items }: RunRow, field: string): number {
  return (fields.find(({ name }) => name === field)?.filled ?? 0) / Math.max(items, 1);
}

/** `runs` has the newest first. */
export function RunCharts({ runs }: { readonly runs: readonly RunRow[] }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const shown = runs.slice(0, MOST_RUNS).toReversed();
  const [latest] = runs;
  const most = Math.max(...shown.map(({ items }) => items), 1);
  const names = [...new Set(shown.toReversed().flatMap(({ fields }) => fields.map(({ name }) => name)))];
  const drop = (name: string): number =>
    Math.round(10 * (Math.max(...shown.map((run) => readFill(run, name))) - readFill(latest, name)));
  // A field that broke must not be among those left out.
  const fields =
    showsAll || names.length <= FIRST_FIELDS
      ? names
      : names.toSorted((a, b) => drop(b) - drop(a)).slice(0, FIRST_FIELDS);
  const itemBars = shown.map((run) => ({
    share: run.items / most,
    tone: STATUS_TONES[run.status],
    title: `Run ${run.id}, ${time(run.startedAt)}: ${count(run.items, 'item')}, ${run.status}`,
    href: `/runs/${run.id}`,
  }));
  const fillBars = (name: string): Bar[] =>
    shown.map((run) => ({
      share: readFill(run, name),
      tone: run.items === 0 ? 'plain' : fillTone(readFill(run, name)),
      title: `Run ${run.id}: ${name} is filled in ${percent(readFill(run, name))} of items`,
      href: withQuery(`/runs/${run.id}/items`, { empty: readFill(run, name) < 1 ? name : null }),
    }));
  return (
    <div class="charts">
      <h3>Items</h3>
      <Bars bars={itemBars} isTall />
      <span class="number">{figure(latest.items)}</span>
      <span class="axis dim">{shown.length > 1 ? `runs ${shown[0].id} to ${latest.id}` : `run ${latest.id}`}</span>
      {fields.length > 0 && <h3 class="whole">Fill rate</h3>}
      {fields.map((name) => (
        <>
          <bdi class="mono clipped" title={name}>
            {name}
          </bdi>
          <Bars bars={fillBars(name)} />
          <span class="number">{percent(readFill(latest, name))}</span>
        </>
      ))}
      {fields.length < names.length && (
        <button class="quiet whole" onClick={() => setShowsAll(true)}>
          Show all {names.length} fields
        </button>
      )}
    </div>
  );
}
