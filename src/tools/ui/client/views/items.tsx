import type { JSX } from 'preact';
import type { ItemListing } from '../../../inspect/views.js';
import { pageAddress, readQuery } from '../address.js';
import { useAnswer } from '../ask.js';
import { count, figure } from '../format.js';
import { filterBy, openRow, Pager, SearchBox } from '../listing.js';
import { Await, Empty, Value } from '../parts.js';
import type { RunProps } from './overview.js';

function ItemTable({ run, listing }: RunProps & { readonly listing: ItemListing }): JSX.Element {
  const { columns, rows, offset, total, hiddenColumns } = listing;
  if (rows.length === 0 && total !== null)
    return run.items === 0 ? (
      <Empty title={`This run has no items${run.status === 'running' ? ' yet' : ''}`}>
        <a href={`/runs/${run.id}/pages`}>See the pages that it got</a>
      </Empty>
    ) : (
      <Empty title="No item fits">
        <a href={`/runs/${run.id}/items`}>Show all {count(run.items, 'item')}</a>
      </Empty>
    );
  return (
    <table class="rows" onClick={openRow}>
      <thead>
        <tr>
          <th class="number narrow">#</th>
          {columns.map((name) => (
            <th class="mono" title={name}>
              {name}
            </th>
          ))}
          {hiddenColumns > 0 && <th class="dim">An item's page shows the other fields</th>}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ place, cells }, at) => (
          <tr key={place.join()}>
            <td class="number">
              <a href={pageAddress(run.id, place[0], { item: place[1] || null })} title="Open its page" data-row>
                {offset === null ? 'open' : figure(offset + at + 1)}
              </a>
            </td>
            {cells.map((cell) => (
              <td title={cell?.text}>
                <Value cell={cell} />
              </td>
            ))}
            {hiddenColumns > 0 && <td />}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ItemsScreen({ run }: RunProps): JSX.Element {
  const { search, empty = '', after, before } = readQuery();
  // A search reads the whole run, so it isn't repeated for each new item.
  const seen = search === undefined && empty === '' && after === undefined ? run.items : null;
  const reply = useAnswer('items', { run: run.id, search, empty, after, before, seen }, { keepsLast: true });
  const isListed = empty === '' || run.fields.some(({ name }) => name === empty);
  return (
    <>
      <div class="toolbar">
        <SearchBox label="Search the values" />
        <label>
          Empty in
          <select value={empty} onChange={({ currentTarget }) => filterBy({ empty: currentTarget.value })}>
            <option value="">(no filter)</option>
            {run.fields.map(({ name, filled }) => (
              <option value={name}>
                {name} ({figure(run.items - filled)})
              </option>
            ))}
            {!isListed && <option>{empty}</option>}
          </select>
        </label>
        {reply.value !== undefined && <Pager listing={reply.value} noun="item" />}
      </div>
      <div class="scroller" key={`${after} ${before}`} aria-busy={reply.isStale}>
        <Await reply={reply} doing="Reading the items">
          {(listing) => <ItemTable run={run} listing={listing} />}
        </Await>
      </div>
    </>
  );
}
