/** All that a view shows follows from its address, so that any view can be reloaded, kept or passed on. */
import { useEffect, useState } from 'preact/hooks';

export type QueryValues = Readonly<Record<string, string | number | null | undefined>>;

const CHANGE = 'popstate';

export function withQuery(path: string, values: QueryValues): string {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    (value ?? '') === '' ? [] : [[name, String(value)]],
  );
  return pairs.length === 0 ? path : `${path}?${new URLSearchParams(pairs).toString()}`;
}

export function readQuery(): Readonly<Record<string, string | undefined>> {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** This view's address, with some parameters changed. */
export function amend(values: QueryValues): string {
  return withQuery(location.pathname, { ...readQuery(), ...values });
}

export function pageAddress(run: number, position: number, values: QueryValues = {}): string {
  return withQuery(`/runs/${run}/pages/${position}`, values);
}

/** Names the language only where the bench might guess wrong, so that the user can go on to type either. */
export function benchValues(query: string, language: string): QueryValues {
  return {
    tab: 'selector',
    query,
    language: language === 'xpath' && !query.startsWith('/') ? language : null,
    node: null,
  };
}

export function go(address: string, how: 'push' | 'replace' = 'push'): void {
  history[how === 'push' ? 'pushState' : 'replaceState'](null, '', address);
  dispatchEvent(new Event(CHANGE));
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a[href]') : null;
  if (link === null || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute('href') ?? '/');
}

/** For the root, which renders again whenever the address changes. Gives the path's segments. */
export function usePath(): string[] {
  const [, setAddress] = useState(location.href);
  useEffect(() => {
    const update = (): void => setAddress(location.href);
    addEventListener(CHANGE, update);
    addEventListener('click', followLink);
    update();
  }, []);
  return location.pathname.split('/').filter((segment) => segment !== '');
}
