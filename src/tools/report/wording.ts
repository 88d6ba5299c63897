/** The words for a diff, which the terminal and the HTML report share. */
import type { FieldDiff, PageCounts, RunDiff } from '../../crawler/replay/diff/diff.js';
import type { PageState } from '../../crawler/replay/diff/page-states.js';
import type { RunFacts } from '../../crawler/replay/runs.js';
import { count, visible } from '../../util/printable.js';

const PAGE_LABELS: Readonly<Record<PageState, string>> = {
  same: 'same page bytes',
  differed: 'page bytes differed',
  parentDiffered: 'same page bytes, but the linking page differed',
  absent: 'page in one run only',
  unknown: 'page not kept',
};

export const ITEM_LABELS = { added: 'added', gone: 'gone', unfetched: 'not fetched' } as const;
export const ITEM_KINDS = Object.keys(ITEM_LABELS) as (keyof typeof ITEM_LABELS)[];

/** What a change says of its page: why it was not fetched, or else how it compares. */
export function pageLabelOf({ page, reason }: { readonly page: PageState; readonly reason?: string }): string {
  return reason === undefined ? PAGE_LABELS[page] : visible(reason);
}

function cut(text: string, start: number, length: number): string {
  const part = visible(text.slice(start, start + length));
  return `${start > 0 ? '...' : ''}${part}${start + length < text.length ? '...' : ''}`;
}

const jsonOf = (value: unknown): string => (value === undefined ? '(absent)' : JSON.stringify(value));

export function excerpt(value: unknown, length: number): string {
  return cut(jsonOf(value), 0, length);
}

export function excerpts(before: unknown, after: unknown, length: number): [string, string] {
  return cutPair(jsonOf(before), jsonOf(after), length);
}

/** Two texts, cut so that the first place where they differ is in sight. */
export function cutPair(old: string, now: string, length: number): [string, string] {
  let common = 0;
  while (common < old.length && old[common] === now[common]) common++;
  const start = Math.max(old.length, now.length) > length && common > length / 2 ? common - (length >> 2) : 0;
  return [cut(old, start, length), cut(now, start, length)];
}

export function nameOf({ id, kind, finished }: RunFacts): string {
  return `${finished ? '' : 'unfinished '}${kind} ${id}`;
}

export function totalsOf({ added, gone, changed, unchanged, unfetched }: RunDiff): string {
  const amounts = { gone, changed, unchanged, ...(unfetched > 0 && { [ITEM_LABELS.unfetched]: unfetched }) };
  const rest = Object.entries(amounts).map(([word, n]) => `${n.toLocaleString('en')} ${word}`);
  return `${count(added, 'item')} added, ${rest.join(', ')}`;
}

export function hasChanged({ changed, nowEmpty, newlyFilled }: FieldDiff): boolean {
  return changed + nowEmpty + newlyFilled > 0;
}

export function changesOf({ changed, nowEmpty, newlyFilled }: FieldDiff): string {
  const amounts = { changed, 'now empty': nowEmpty, 'newly filled': newlyFilled };
  return Object.entries(amounts)
    .map(([words, amount]) => `${amount.toLocaleString('en')} ${words}`)
    .join(', ');
}

export function pagesOf(pages: PageCounts): string {
  const amounts = Object.entries(PAGE_LABELS).map(([state, label]) => [label, pages[state as PageState]] as const);
  return amounts.flatMap(([label, n]) => (n === undefined ? [] : `${label}: ${n.toLocaleString('en')}`)).join('; ');
}

export function isOverSamePages({ before, after }: RunDiff): boolean {
  return (before.replays ?? before.id) === (after.replays ?? after.id);
}

/** What a reader should know before trusting the counts. */
export function remarksOn(diff: RunDiff): string[] {
  const { before, after, key, codeChanged, hasChanges } = diff;
  const remarks: string[] = [];
  if (before.spider !== after.spider)
    remarks.push(`The runs are of two spiders, "${before.spider}" and "${after.spider}".`);
  const lacking = [before, after].filter((run) => run.missing > 0 && (run === after ? diff.gone : diff.added) > 0);
  if (lacking.length > 0)
    for (const run of lacking)
      remarks.push(
        `In ${nameOf(run)} the cache lacked ${count(run.missing, 'request')}, which may explain items that are ${run === after ? 'gone' : 'added'}.`,
      );
  else if (hasChanges && isOverSamePages(diff) && diff.pagesFetched)
    remarks.push('Only one of the runs had the pages that --fetch-missing downloaded.');
  else if (hasChanges && isOverSamePages(diff))
    remarks.push('Both runs read the same stored pages, so the site is not the cause.');
  else if (hasChanges)
    remarks.push(`The spider's code was ${codeChanged ? 'edited between the runs' : 'the same in both runs'}.`);
  if (diff.gone > 0 && after.verdict === 'failed' && !isOverSamePages(diff))
    remarks.push(`Run ${after.id} failed, so items that are gone from it may still be on the site.`);
  if (key === null) return remarks;
  if (key.lacking > 0)
    remarks.push(
      `No ${JSON.stringify(key.field)} in ${count(key.lacking, 'item')}: matched within their pages instead.`,
    );
  if (key.repeated > 0) {
    const samples = key.repeatedSamples.map((sample) => excerpt(sample, 40)).join(', ');
    remarks.push(
      `Duplicate ${JSON.stringify(key.field)} in ${count(key.repeated, 'item')}, such as ${samples}: matched by page and likeness.`,
    );
  }
  return remarks;
}
