import type { JSX } from 'preact';
import type { Listing, RequestRow } from '../../../inspect/views.js';
import { pageAddress, readQuery } from '../address.js';
import { useAnswer } from '../ask.js';
import { figure } from '../format.js';
import { filterBy, openRow, Pager, SearchBox } from '../listing.js';
import { Await, Badge, Empty } from '../parts.js';
import type { RunProps } from './overview.js';

function RequestTable({ run, listing }: RunProps & { readonly listing: Listing<RequestRow> }): JSX.Element {
  if (listing.rows.length === 0 && listing.total !== null)
    return location.search === '' ? (
      <Empty title="This run has finished no request">
        <a href={`/runs/${run.id}`}>See its overview</a>
      </Empty>
    ) : (
      <Empty title="No page fits">
        <a href={`/runs/${run.id}/pages`}>Show all pages</a>
      </Empty>
    );
  return (
    <table class="rows wide" onClick={openRow}>
      <thead>
        <tr>
          <th>URL</th>
          <th>Callback</th>
          <th class="number narrow">Items</th>
          <th>Outcome</th>
        </tr>
      </thead>
      <tbody>
        {listing.rows.map(({ place: [position], url, callback, items, outcome, problem }) => (
          <tr key={position}>
            <td class="mono" title={url}>
              <a href={pageAddress(run.id, position)} data-row>
                {url}
              </a>
            </td>
            <td class="mono">{callback}</td>
            <td class={items === 0 ? 'number dim' : 'number'}>{figure(items)}</td>
            <td title={problem ?? undefined}>
              <Badge tone={outcome === 'failure' ? 'bad' : outcome === 'page' ? 'good' : 'plain'}>{outcome}</Badge>{' '}
              {problem}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function RequestsScreen({ run }: RunProps): JSX.Element {
  const { search, callback = '', problems, after, before } = readQuery();
  const seen = location.search === '' || location.search === '?before=end' ? run.pages + run.errors : null;
  const reply = useAnswer(
    'requests',
    { run: run.id, search, callback, problems, after, before, seen },
    { keepsLast: true },
  );
  const callbacks = useAnswer('callbacks', { run: run.id }).value ?? [];
  return (
    <>
      <div class="toolbar">
        <SearchBox label="Search the URLs" />
        <label>
          Callback
          <select value={callback} onChange={({ currentTarget }) => filterBy({ callback: currentTarget.value })}>
            <option value="">(all)</option>
            {callbacks.map(
              ({ name, pages }) =>
                name !== '' && (
                  <option value={name}>
                    {name} ({figure(pages)})
                  </option>
                ),
            )}
          </select>
        </label>
        <label>
          <input
            type="checkbox"
            checked={problems !== undefined}
            onChange={({ currentTarget }) => filterBy({ problems: currentTarget.checked ? 1 : null })}
          />
          Only failures
        </label>
        {reply.value !== undefined && <Pager listing={reply.value} noun="request" />}
      </div>
      <div class="scroller" key={`${after} ${before}`} aria-busy={reply.isStale}>
        <Await reply={reply} doing="Reading the requests">
          {(listing) => <RequestTable run={run} listing={listing} />}
        </Await>
      </div>
    </>
  );
}
