import { toKey } from './candidates.js';
import { Hint } from './hints.js';
import type { Survey } from './survey.js';

/** What is known of a page once its content has been found. The title, the author and the date are read from it. */
export interface Reading extends Survey {
  /** The content's blocks, in order. */
  readonly chosen: readonly number[];
  readonly language: string | null;
}

/** Spelt out, because V8 is slow to add fields after a spread. */
export function toReading(survey: Survey, chosen: readonly number[], language: string | null): Reading {
  const { url, declared, layout, outline, subject } = survey;
  return { url, declared, layout, outline, subject, chosen, language };
}

/** The kinds of place in which a name or a date may stand. Only the last is likely to be the content's own. */
export const PLACES: readonly number[] = [
  Hint.Comment | Hint.Review,
  Hint.Related | Hint.Card | Hint.Sidebar,
  Hint.Menu | Hint.Footer | Hint.Overlay | Hint.Control,
  Hint.Caption | Hint.Figure | Hint.Quote | Hint.Table,
  Hint.Meta,
];

/** The block at which the content's first paragraph stands. */
export function findOpening({ chosen, outline }: Reading): number {
  return chosen.find((at) => outline.blocks[at].length > 60) ?? chosen.at(0) ?? 0;
}

/** The keys of the site's declared name and of its host, to tell a title or an author that is only that. */
export function readSiteNames({ declared, url }: Reading): string[] {
  const host = url?.hostname.replace(/^www\./, '') ?? '';
  const names = [declared.meta('og:site_name', 'application-name'), host, ...host.split('.').slice(0, -1)];
  return names.map(toKey).filter((name) => name.length > 2);
}
