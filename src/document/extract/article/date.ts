import { Name } from '../../tree/known-names.js';
import { knownName } from '../../tree/name-table.js';
import { firstWhere } from '../../tree/sorted.js';
import { readDate } from '../dates/parse-date.js';
import type { Choice } from './candidates.js';
import type { Declared } from './declared.js';
import { Hint } from './hints.js';
import type { Features } from './network.js';
import { DECLARED_SIGNS } from './page-kind.js';
import { findOpening, PLACES, type Reading } from './reading.js';
import { readLine, toLine } from './text.js';

const PUBLISHED_METAS =
  /publish(?:ed)?[-_]?(?:time|date|at|on)|(?:^|[.:_-])(?:pub[-_]?date|date[-_.]?(?:published|issued|created)|publication[-_]?date|issued)$|^(?:sailthru\.|citation_)date$/;
const OTHER_METAS = /^(?:(?:dc|dcterms|og|article)[.:])?(?:date|created)$|modified|updated|revised/;
const UPDATED = /updat|modif|edit|revis|review|aktualis|geändert|mis à jour|actualiz|atualiz|aggiorn|обновл|更新/i;
const PUBLISHED = /publi|posted|creat|asked|veröffentl|опублик|发布|公開/i;
const OF_A_MEMBER = /joined|since|regist|member/i;

const DATE_IN_TEXT = new RegExp(
  [
    String.raw`\d{4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,2}[日일]?`,
    String.raw`\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{4}`,
    String.raw`\d{1,2}(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?[^\s\d,.،]{3,12}\.?[,،]?[ -](?:de )?\d{4}`,
    String.raw`[A-Z][A-Za-z]{2,8}\.? \d{1,2}(?:st|nd|rd|th)? ?,? \d{4}`,
  ]
    .map((form) => String.raw`(?<!\d)${form}(?!\d)`)
    .join('|'),
  'g',
);
const ISO = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:(z|[+-]\d\d):?(\d\d)?)?)?$/i;
/** Some sites fill in the first day of their clock for a date that they lack. */
const NO_DATE = /^(?:0|1970-01-01|1969-12-31)/;
const YEAR = /(?:19|20)\d\d/;
const DATE_IN_URL = /\/((?:19|20)\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?!\d)/;

const [TIME, DATETIME, ITEMPROP] = ['time', 'datetime', 'itemprop'].map(knownName);
const MAX_LINE_LENGTH = 160;
const MAX_SIGHTINGS = 12;

const enum Source {
  Modified,
  Meta,
  Url,
  Time,
  Microdata,
  Text,
  Count,
}

interface Sighting {
  readonly date: string;
  readonly source: Source;
  /** Where it is shown, or -1. */
  readonly block: number;
  /** The words that say what kind of date it is. */
  readonly label: string;
}

/** A time keeps its own offset, since in UTC it may fall on another day than the page shows. */
function toIso(text: string, language: string | null): string | null {
  const [, day, time, seconds = ':00', hours, minutes = '00'] = ISO.exec(text) ?? [];
  const zone = hours === undefined ? '' : /z/i.test(hours) ? 'Z' : `${hours}:${minutes}`;
  const written = time === undefined ? day : `${day}T${time}${seconds}${zone}`;
  const isValid = day !== undefined && !Number.isNaN(Date.parse(written)) && new Date(day).toJSON().startsWith(day);
  // With no year, the answer would depend on when the page is read.
  const date = isValid ? written : /\d{4}/.test(text) ? readDate(text, { locale: language ?? '' }) : null;
  return date === null || NO_DATE.test(date) ? null : date;
}

/** The date of publication that the page declares for machines. */
export function readDeclaredDate(declared: Declared, language: string | null): string | null {
  const metas = declared.findNames(PUBLISHED_METAS);
  for (const text of [declared.property('datePublished'), ...metas.map((name) => declared.meta(name))]) {
    const date = toIso(text, language);
    if (date !== null) return date;
  }
  return null;
}

function findSightings(reading: Reading, start: number): Sighting[] {
  const { declared, url, layout } = reading;
  const { tree, blocks } = layout;
  const sightings: Sighting[] = [];
  const add = (text: string, source: Source, block: number, label: string): number => {
    const date = text === '' || text.length > MAX_LINE_LENGTH ? null : toIso(text.trim(), reading.language);
    if (date !== null) sightings.push({ date, source, block, label });
    return 1;
  };
  let marked = 0;
  for (const node of layout.times) {
    if (marked >= MAX_SIGHTINGS) break;
    if (start > 0 && node < blocks[start - 1].lastNode) continue;
    const property = tree.getAttribute(node, ITEMPROP) ?? '';
    const isProperty = /^date(?:Published|Created|Modified)/.test(property);
    if (!isProperty && !tree.hasAttribute(node, DATETIME) && !tree.isHtml(node, TIME)) continue;
    const block = Math.min(
      blocks.length - 1,
      firstWhere(0, blocks.length, (at) => blocks[at].lastNode >= node),
    );
    const shown = tree.end(node) - node < 8 ? toLine(tree.textContent(node)) : '';
    const text = tree.getAttribute(node, DATETIME) ?? tree.getAttribute(node, Name.Content) ?? shown;
    const label = `${property} ${tree.getAttribute(node, Name.Class) ?? ''}`;
    marked += add(text, isProperty ? Source.Microdata : Source.Time, block, label);
  }
  for (let at = start, tried = 0; at < blocks.length && tried < MAX_SIGHTINGS; at++) {
    if (blocks[at].digits < 5 || blocks[at].length > MAX_LINE_LENGTH) continue;
    const line = readLine(layout, blocks[at]);
    if (!YEAR.test(line)) continue;
    // A date in a sentence is one that the text is about.
    if (blocks[at].endsSentence && blocks[at].words > 8 && !PUBLISHED.test(line) && !UPDATED.test(line)) continue;
    for (const { 0: text, index } of line.matchAll(DATE_IN_TEXT)) {
      const before =
        index === 0 && at > 0 && blocks[at - 1].length < 20 ? readLine(layout, blocks[at - 1]) : line.slice(0, index);
      tried += add(text, Source.Text, at, before.slice(-25));
    }
  }
  add(declared.property('dateCreated'), Source.Meta, -1, 'created');
  add(declared.property('dateModified'), Source.Modified, -1, '');
  for (const name of declared.findNames(OTHER_METAS)) {
    add(declared.meta(name), UPDATED.test(name) ? Source.Modified : Source.Meta, -1, '');
  }
  add(
    DATE_IN_URL.exec(url?.pathname ?? '')
      ?.slice(1)
      .join('-') ?? '',
    Source.Url,
    -1,
    '',
  );
  return sightings;
}

/** The dates that a page shows or hints at, one for each day. */
export function listDates(reading: Reading): Choice {
  const { outline, chosen } = reading;
  const { headline } = reading.subject;
  const opening = findOpening(reading);
  const anchor = headline < 0 ? opening : headline;
  const byDay = new Map<string, Sighting[]>();
  for (const sighting of findSightings(reading, Math.max(0, Math.min(anchor, opening) - 10))) {
    const day = sighting.date.slice(0, 10);
    if (byDay.get(day)?.push(sighting) === undefined) byDay.set(day, [sighting]);
  }
  const distance = ({ block }: Sighting): number => (block < 0 ? Infinity : Math.abs(block - anchor));
  const days = [...byDay].map(([day, all]) => ({
    day,
    all,
    nearest: all.reduce((a, b) => (distance(b) < distance(a) ? b : a)),
  }));
  const describe = (features: Features): void => {
    for (const { day, all, nearest } of days) {
      const { block } = nearest;
      const isShown = block >= 0;
      const hints = isShown ? outline.blocks[block].box.nearHints : 0;
      const closeBy = all.filter((one) => one.block === block);
      for (let source = 0; source < Source.Count; source++) features.putFlag(all.some((one) => one.source === source));
      for (const words of [UPDATED, PUBLISHED, OF_A_MEMBER])
        features.putFlag(closeBy.some(({ label }) => words.test(label)));
      features.putFlag(isShown);
      features.put(isShown ? distance(nearest) : 0);
      features.put(isShown ? Math.max(0, outline.prose.between(anchor, block)) / 100 : 0);
      features.put(isShown ? outline.blocks[block].length : 0);
      features.putFlag(isShown && outline.blocks[block].linkLength > 0);
      features.putFlag(isShown && block > anchor && block <= opening);
      features.putFlag(isShown && Math.abs(block - (chosen.at(-1) ?? 0)) <= 6);
      features.putFlag(isShown && outline.blocks[block].box.record !== null);
      for (const place of [...PLACES, Hint.Author]) features.putFlag((hints & place) !== 0);
      features.put(days.filter((other) => distance(other.nearest) < distance(nearest)).length);
      features.put(days.filter((other) => other.day < day).length);
      features.put(days.length);
      for (const sign of reading.subject.kind.slice(0, DECLARED_SIGNS)) features.put(sign);
      features.end();
    }
  };
  return {
    values: days.map(({ all }) => all[0].date),
    describe,
    declared: days.map(({ all }) => all.some(({ source }) => source === Source.Meta)),
  };
}
