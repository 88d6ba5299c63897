import type { JSX } from 'preact';
import type { ChangeRow, ChangesView } from '../../../inspect/views.js';
import { amend, go, pageAddress, readQuery } from '../address.js';
import { useAnswer } from '../ask.js';
import { describeKind, figure, percent, time, writeCommand } from '../format.js';
import { openRow } from '../listing.js';
import { Await, Command, Empty, Notice, Tile, Value } from '../parts.js';
import type { RunProps } from './overview.js';

const KINDS = ['changed', 'added', 'gone', 'unfetched'] as const;

function countChanges({ changed, nowEmpty, newlyFilled }: ChangesView['fields'][number]): number {
  return changed + nowEmpty + newlyFilled;
}

function FieldTable({
  fields,
  chosen,
}: {
  readonly fields: ChangesView['fields'];
  readonly chosen: string | undefined;
}): JSX.Element {
  const amount = (value: number, tone: string): JSX.Element => (
    <td class={value === 0 ? 'number dim' : `number toned ${tone}`}>{figure(value)}</td>
  );
  return (
    <table class="rows" onClick={openRow}>
      <thead>
        <tr>
          <th>Field</th>
          {['Filled', 'Changed', 'Now empty', 'Newly filled'].map((heading) => (
            <th class="number">{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {fields.map((field) => (
          <tr key={field.name} aria-selected={field.name === chosen}>
            <td class="mono">
              {countChanges(field) === 0 ? (
                field.name
              ) : (
                <a href={amend({ field: field.name, kind: null })} data-row>
                  {field.name}
                </a>
              )}
            </td>
            <td class="number">
              {field.fillBefore !== field.fillAfter && <span class="dim">{percent(field.fillBefore)} → </span>}
              {percent(field.fillAfter)}
            </td>
            {amount(field.changed, 'warn')}
            {amount(field.nowEmpty, 'bad')}
            {amount(field.newlyFilled, 'good')}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Examples({ rows, from }: { readonly rows: readonly ChangeRow[]; readonly from: number }): JSX.Element {
  const isChanged = rows[0].kind === 'changed';
  return (
    <table class="rows wrapped" onClick={openRow}>
      <thead>
        <tr>
          <th>Item</th>
          {(isChanged ? [`Run ${from}`, `Run ${rows[0].run}`] : ['Fields']).map((heading) => (
            <th>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ run, position, index, label, before, after, note }) => (
          <tr>
            <td class="mono">
              <a href={pageAddress(run, position, { item: index || null })} data-row>
                {label}
              </a>
              <div class="dim">{note}</div>
            </td>
            {before !== null && (
              <td class="was">
                <Value cell={before} />
              </td>
            )}
            {after !== null && (
              <td class="now">
                <Value cell={after} />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Changes({
  run,
  from,
  changes,
}: RunProps & { readonly from: number; readonly changes: ChangesView }): JSX.Element {
  const query = readQuery();
  const kind =
    KINDS.find((each) => each === query.kind && changes[each] > 0) ?? KINDS.find((each) => changes[each] > 0);
  const changed = changes.fields.filter((each) => countChanges(each) > 0);
  const field = kind === 'changed' ? (changed.find(({ name }) => name === query.field) ?? changed.at(0)) : undefined;
  const rows = changes.rows.filter((row) => row.kind === kind && row.field === (field?.name ?? null));
  const total = field === undefined ? kind && changes[kind] : countChanges(field);
  const link = (to: ChangeRow['kind']): string | undefined =>
    changes[to] > 0 ? amend({ kind: to, field: null }) : undefined;
  return (
    <>
      <div class="tiles">
        <Tile amount={changes.changed} label="changed" tone="warn" href={link('changed')} />
        <Tile amount={changes.added} label="added" tone="good" href={link('added')} />
        <Tile amount={changes.gone} label="gone" tone="bad" href={link('gone')} />
        {changes.unfetched > 0 && (
          <Tile amount={changes.unfetched} label="not fetched" tone="warn" href={link('unfetched')} />
        )}
        <Tile amount={changes.unchanged} label="unchanged" />
      </div>
      {kind === undefined && <Notice tone="good">The two runs have the same items.</Notice>}
      <p class="dim">
        Items are matched{' '}
        {changes.key === null ? 'within their pages, since the spider has no key' : `by "${changes.key}"`}. The spider's
        code {changes.codeChanged ? 'differs between the runs' : 'is the same in both runs'}.
      </p>
      <div class="columns even">
        <section class="card sideways" aria-label="Fields">
          <FieldTable fields={changes.fields} chosen={field?.name} />
        </section>
        {rows.length > 0 && total !== undefined && (
          <section class="card" aria-label="Examples">
            <h2>
              {field === undefined ? `Items ${kind === 'unfetched' ? 'not fetched' : kind}` : <code>{field.name}</code>}
            </h2>
            <Examples rows={rows} from={from} />
            {rows.length < total && (
              <>
                <p class="dim">
                  These are {rows.length} of {figure(total)}. This command lists them all:
                </p>
                <Command text={`weir diff ${from} ${run.id} --all`} />
              </>
            )}
          </section>
        )}
      </div>
    </>
  );
}

export function ChangesScreen({ run }: RunProps): JSX.Element {
  const from = readQuery().from ?? run.previous ?? run.others.at(-1)?.id;
  const reply = useAnswer('changes', from === undefined ? null : { run: run.id, from });
  if (from === undefined)
    return (
      <Empty title="There is no other run to compare with">
        <p>Crawl again, or change a selector and run the spider over the stored pages:</p>
        <Command text={writeCommand('reparse', run)} />
      </Empty>
    );
  return (
    <div class="sheet">
      <label>
        Changes from
        <select value={from} onChange={({ currentTarget }) => go(amend({ from: currentTarget.value }))}>
          {!run.others.some(({ id }) => String(id) === String(from)) && <option value={from}>run {from}</option>}
          {run.others.map((other) => (
            <option value={other.id}>
              run {other.id} ({describeKind(other)}, {time(other.startedAt)}, {other.status})
            </option>
          ))}
        </select>
        to run {run.id}
      </label>
      <Await reply={reply} doing="Comparing the items">
        {(changes) => <Changes run={run} from={Number(from)} changes={changes} />}
      </Await>
    </div>
  );
}
