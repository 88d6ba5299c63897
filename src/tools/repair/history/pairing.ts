/** Finds, for a page of one run, the same page in another. */
import type { Page } from '../../../document/page/page.js';
import { NodeKind } from '../../../document/tree/layout.js';
import { ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import { originOf } from '../../../util/urls.js';
import type { RunPage, RunPages } from '../recording/run-pages.js';
import { spread } from '../search/evidence.js';
import { readPageText, squeeze } from '../selectors/page-text.js';

const ENOUGH_PAIRS = 10;
const OLD_PAGES_READ = 100;
const NEW_PAGES_READ = 1000;
/** What a shared heading is worth beside any other shared text. Other pages may mention the same things. */
const HEADING_VOTES = 8;
const LEAST_VOTES = 2;

const KEYS: readonly ((page: RunPage) => string)[] = [
  ({ fingerprint, callback }) => `${fingerprint} ${callback}`,
  ({ askedUrl, callback }) => `${askedUrl} ${callback}`,
  ({ askedUrl, callback }) => `${askedUrl.slice(originOf(askedUrl).length)} ${callback}`,
  // The callback has been renamed.
  ({ fingerprint }) => fingerprint,
];

export interface PagePairs {
  /** By old page, the new one. */
  readonly pairs: ReadonlyMap<RunPage, RunPage>;
  /** The old pages that were recognised by their content, since their URLs have changed. */
  readonly byContent: ReadonlySet<RunPage>;
}

function listTexts({ tree }: Page): Set<string> {
  const texts = new Set<string>();
  for (let node = ROOT; node < tree.end(ROOT); node++) {
    const text = tree.kind(node) === NodeKind.Text ? readPageText(tree).slice(node) : '';
    if (text.length > 2) texts.add(text.slice(0, 200));
  }
  return texts;
}

/** Each text that only one old page has is a vote for that page. */
async function pairByContent(
  before: RunPages,
  after: RunPages,
  old: readonly RunPage[],
  now: readonly RunPage[],
): Promise<[RunPage, RunPage][]> {
  const marks: { mark: string; owner: RunPage }[] = [];
  const listMarks = (page: Page): string[] =>
    [...listTexts(page), `\0${squeeze(page.css('h1').text())}`, `\0\0${squeeze(page.css('title').text())}`].filter(
      (mark) => !/^\0+$/.test(mark),
    );
  for (const owner of spread(old, OLD_PAGES_READ)) {
    const page = await before.read(owner);
    if (page !== undefined) for (const mark of listMarks(page)) marks.push({ mark, owner });
  }
  const owners = groupBy(marks, ({ mark }) => mark);
  const claims: { owner: RunPage; stored: RunPage; votes: number }[] = [];
  for (const stored of now.slice(0, NEW_PAGES_READ)) {
    const page = await after.read(stored);
    const own = (page === undefined ? [] : listMarks(page)).flatMap((mark) =>
      owners.get(mark)?.length === 1 ? (owners.get(mark) ?? []) : [],
    );
    const [best, next] = Array.from(
      groupBy(own, ({ owner }) => owner),
      ([owner, shared]) => ({
        owner,
        stored,
        votes: shared.reduce((sum, { mark }) => sum + (mark.startsWith('\0') ? HEADING_VOTES : 1), 0),
      }),
    ).sort((a, b) => b.votes - a.votes);
    if (best !== undefined && best.votes >= Math.max(LEAST_VOTES, 2 * (next?.votes ?? 0))) claims.push(best);
  }
  return [
    ...groupBy(
      claims.sort((a, b) => b.votes - a.votes),
      ({ owner }) => owner,
    ).values(),
  ]
    .filter(([best, next]) => best.votes >= 1.5 * (next?.votes ?? 0))
    .map(([{ owner, stored }]) => [owner, stored]);
}

export async function pairPages(before: RunPages, after: RunPages): Promise<PagePairs> {
  const pairs = new Map<RunPage, RunPage>();
  const taken = new Set<RunPage>();
  const pair = (old: RunPage, now: RunPage): void => {
    pairs.set(old, now);
    taken.add(now);
  };
  const isFree = (page: RunPage): boolean => !pairs.has(page) && !taken.has(page);
  for (const keyOf of KEYS) {
    const free = groupBy(after.pages.filter(isFree).reverse(), keyOf);
    for (const old of before.pages.filter(isFree)) {
      const now = free.get(keyOf(old))?.pop();
      if (now !== undefined) pair(old, now);
    }
  }
  const byContent = new Set<RunPage>();
  const newPages = groupBy(after.pages, ({ callback }) => callback);
  for (const [callback, pages] of groupBy(before.pages, (page) => page.callback)) {
    const [old, now] = [pages.filter(isFree), (newPages.get(callback) ?? []).filter(isFree)];
    if (pages.length - old.length >= Math.min(ENOUGH_PAIRS, pages.length / 2) || now.length === 0) continue;
    for (const [one, other] of await pairByContent(before, after, old, now)) {
      pair(one, other);
      byContent.add(one);
    }
  }
  return { pairs, byContent };
}
