/** The controls of a table that shows a hundred rows at a time. */
import type { JSX } from 'preact';
import type { Listing } from '../../inspect/views.js';
import { amend, go, type QueryValues, readQuery } from './address.js';
import { figure, percent } from './format.js';

const FIRST_ROWS = { after: null, before: null };

/** Another filter starts from the first row. */
export function filterBy(values: QueryValues): void {
  go(amend({ ...values, ...FIRST_ROWS }), 'replace');
}

export function SearchBox({ label }: { readonly label: string }): JSX.Element {
  return (
    <input
      type="search"
      data-key="/"
      aria-label={label}
      placeholder={label}
      value={readQuery().search ?? ''}
      onInput={({ currentTarget }) => filterBy({ search: currentTarget.value })}
    />
  );
}

export function Pager({ listing, noun }: { readonly listing: Listing<object>; readonly noun: string }): JSX.Element {
  const { rows, offset, total, progress } = listing;
  const [first, last] = [rows.at(0)?.place.join('.'), rows.at(-1)?.place.join('.')];
  const hasEarlier = offset === null ? (readQuery().after ?? readQuery().before) !== undefined : offset > 0;
  const hasLater = offset === null || total === null || offset + rows.length < total;
  const link = (label: string, isEnabled: boolean, values: QueryValues, key?: string): JSX.Element => (
    <a class="button" href={isEnabled ? amend({ ...FIRST_ROWS, ...values }) : undefined} data-key={key}>
      {label}
    </a>
  );
  const range = offset === null || rows.length === 0 ? '' : `${figure(offset + 1)}–${figure(offset + rows.length)} of `;
  return (
    <nav class="pager" aria-label="Rows">
      <span role="status">
        {total === null
          ? `Searching… ${percent(progress)}`
          : `${range}${figure(total)} ${noun}${total === 1 ? '' : 's'}`}
      </span>
      {link('First', hasEarlier, {})}
      {link('Previous', hasEarlier && first !== undefined, { before: first }, 'p')}
      {link('Next', hasLater && last !== undefined, { after: last }, 'n')}
      {link('Last', hasLater, { before: 'end' })}
    </nav>
  );
}

/** Lets a click anywhere in a row follow the row's link, unless it selected text. */
export function openRow({ target }: MouseEvent): void {
  if (!(target instanceof Element) || target.closest('a, button') !== null || getSelection()?.isCollapsed === false)
    return;
  target.closest('tr')?.querySelector<HTMLElement>('[data-row]')?.click();
}
