/** Finds a URL among the pages that crawls have kept. */
import { detoursFrom } from '../../crawler/middleware/redirect/chains.js';
import { knownTo, recordedJudge } from '../../crawler/middleware/redirect/judges.js';
import { locationOf, redirected } from '../../crawler/middleware/redirect/redirects.js';
import type { Fingerprints } from '../../crawler/model/fingerprint.js';
import { readRender, type Render } from '../../document/request/render.js';
import { isSuccess } from '../../document/request/statuses.js';
import { canonicalUrl } from '../../util/urls.js';
import { FetchError, type Snapshot, type Visit } from '../../crawler/model/queued-request.js';
import { pageOf, refreshOf } from '../../crawler/executor/inline-executor.js';
import type { Settings } from '../../crawler/spider/settings.js';
import { storeExists } from '../../crawler/storage/format.js';
import type { RunHistory } from '../../crawler/storage/history.js';
import { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';

export interface StoredPage {
  readonly crawl: RunRecord;
  /** From the first to the one that the redirects end at. */
  readonly responses: Snapshot[];
}

export interface Wanted extends Pick<Visit, 'url' | 'render' | 'variant'> {
  /** What the user said of rendering, where `render` may be only the spider's default. */
  readonly asked: Render | undefined;
}

function visitFor({ url, render, variant }: Wanted): Visit {
  return { url, render, variant, method: 'GET', headers: {}, body: null, callback: 'parse', depth: 0 };
}

/** Gives nothing unless the crawl kept every step. */
async function followed(store: Store, crawl: RunRecord, first: Visit, settings: Settings): Promise<Snapshot[]> {
  const responses: Snapshot[] = [];
  const [history, fingerprints] = [store.historyOf(crawl), store.fingerprintsOf(crawl)];
  const judge = recordedJudge([history], fingerprints, (_, next) => next);
  for (let visit = fingerprints.withLogin(first); ;) {
    // A redirect to another origin leaves most headers behind.
    if (visit.chain !== undefined && visit.variant !== undefined && !knownTo(history, fingerprints)(visit))
      visit = { ...visit, variant: undefined };
    const exchange = fingerprints.ofExchange(visit);
    const snapshot = await store.cache.get(crawl.id, exchange);
    if (snapshot === undefined) return [];
    responses.push(snapshot);
    try {
      const refresh = settings.metaRefresh ? refreshOf(pageOf(snapshot, settings)) : undefined;
      const target = locationOf(snapshot)?.href ?? refresh?.refreshTo;
      if (target === undefined) return responses;
      const next = redirected({ visit, exchange }, target, snapshot);
      visit = judge({ visit, failedTries: 0 }, next, detoursFrom(visit, next));
      // That answer was another chain's.
      if (visit !== next && visit.chain !== undefined) responses.pop();
    } catch (error) {
      if (error instanceof FetchError) return [];
      throw error;
    }
  }
}

/** What a form led to, such as the page after a login, is kept under that form's exchange as well as its URL. */
async function afterForm(store: Store, crawl: RunRecord, page: Wanted, settings: Settings): Promise<Snapshot[]> {
  const history = store.historyOf(crawl);
  const wanted = canonicalUrl(page.url);
  const parents = new Set<number | undefined>();
  for (const visit of history.visits()) if (canonicalUrl(visit.url) === wanted) parents.add(visit.parent);
  if (parents.size === 0) return [];
  for (const { position, exchange } of history.visits()) {
    if (!parents.has(position)) continue;
    const responses = await followed(store, crawl, { ...visitFor(page), occasion: exchange }, settings);
    if (responses.length > 0) return responses;
  }
  return [];
}

/** A crawl may have asked for a page with headers, or rendered it by a rule or an option, which only its visits tell. */
function otherWaysTo(page: Wanted, history: RunHistory, { normalize }: Fingerprints): Wanted[] {
  const { url, asked } = page;
  const isExact = asked === false || readRender(asked)?.waitFor !== undefined;
  const wanted = normalize(url);
  const ways = new Map<string, Wanted>();
  for (const { url: visited, render, variant } of history.visits()) {
    const isAllowed = isExact
      ? JSON.stringify(render) === JSON.stringify(page.render)
      : asked === undefined || render !== undefined;
    if (isAllowed && normalize(visited) === wanted)
      ways.set(JSON.stringify([render, variant]), { url, asked, render, variant });
  }
  ways.delete(JSON.stringify([page.render, undefined]));
  return [...ways.values()];
}

async function directOrAfterForm(
  store: Store,
  crawl: RunRecord,
  page: Wanted,
  settings: Settings,
): Promise<Snapshot[]> {
  const plain = await followed(store, crawl, visitFor(page), settings);
  if (plain.length === 1 && isSuccess(plain[0].status)) return plain;
  const afterSubmit = await afterForm(store, crawl, page, settings);
  return afterSubmit.length > 0 ? afterSubmit : plain;
}

async function inAnyWay(store: Store, crawl: RunRecord, page: Wanted, settings: Settings): Promise<Snapshot[]> {
  const responses = await directOrAfterForm(store, crawl, page, settings);
  if (responses.length > 0) return responses;
  for (const way of otherWaysTo(page, store.historyOf(crawl), store.fingerprintsOf(crawl))) {
    const others = await directOrAfterForm(store, crawl, way, settings);
    if (others.length > 0) return others;
  }
  return [];
}

async function search(
  store: Store,
  page: Wanted,
  settings: Settings,
  spider?: string,
): Promise<StoredPage | undefined> {
  const crawls = store.runs().filter((run) => run.kind === 'crawl' && (spider ?? run.spider) === run.spider);
  const walked = new Set<string>();
  for (const crawl of crawls) {
    // A walk over a crawl's visits is slow, so only each spider's latest gets one.
    const responses = walked.has(crawl.spider)
      ? await followed(store, crawl, visitFor(page), settings)
      : await inAnyWay(store, crawl, page, settings);
    walked.add(crawl.spider);
    if (responses.length > 0) return { crawl, responses };
  }
  return undefined;
}

/** The newest copy that any crawl has, or any crawl of `spider`. */
export async function findStored(page: Wanted, settings: Settings, spider?: string): Promise<StoredPage | undefined> {
  if (!storeExists(settings.dataDir)) return undefined;
  const store = new Store(settings.dataDir, settings.pageStore);
  return search(store, page, settings, spider).finally(() => store.close());
}
