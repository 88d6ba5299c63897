import type { Survey } from './survey.js';

/** What is known of a page once its content has been found. The title, the author and the date are read from it. */
export interface Reading extends Survey {
  /** The content's blocks, in order. */
  readonly chosen: readonly number[];
  readonly language: string | null;
}

/** The block at which the content's first paragraph stands. */
export function findOpening({ chosen, outline }: Reading): number {
  return chosen.find((at) => outline.blocks[at].length > 60) ?? chosen.at(0) ?? 0;
}

/** The letters of the site's declared name and of its host, to tell a title or an author that is only that. */
export function readSiteNames({ declared, url }: Reading): string[] {
  const address = url.startsWith('http') ? url : declared.meta('og:url');
  const host = URL.canParse(address) ? new URL(address).hostname.replace(/^www\./, '') : '';
  return [declared.meta('og:site_name', 'application-name'), host, ...host.split('.').slice(0, -1)];
}
