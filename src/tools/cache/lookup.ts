/** Finds the runs and the page that a `weir cache` command is about. */
import type { StoredResponse } from '../../crawler/model/response.js';
import type { Store } from '../../crawler/storage/store.js';
import { keepsPages, listFingerprints, runsWithPagesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { UsageError, WeirError } from '../../util/errors.js';
import { MASK, maskSecrets, stripUserInfo } from '../../util/masking.js';
import { canonicalUrl } from '../../util/urls.js';

/** The runs with pages that `--run` and `--spider` leave, the oldest first. `latest` is each spider's last crawl. */
export function selectRuns(
  store: Store,
  spider: string | undefined,
  ids: readonly number[],
  among: 'all' | 'latest',
): RunRecord[] {
  const all = store.runs();
  const own = all.filter((run) => (spider ?? run.spider) === run.spider);
  if (spider !== undefined && own.length === 0) {
    const known = [...new Set(all.map((run) => run.spider))].join(', ');
    throw new WeirError(`There is no run of "${spider}" in ${store.folder}. It has runs of: ${known || 'no spider'}.`);
  }
  if (ids.length === 0 && among === 'all') return own.filter(keepsPages).reverse();
  const crawls = own.filter(({ kind }) => kind === 'crawl');
  const latest = crawls.filter((crawl) => crawls.find((other) => other.spider === crawl.spider) === crawl);
  const named = ids.map((id) => {
    const run = own.find((each) => each.id === id);
    if (run === undefined)
      throw new UsageError(`There is no run ${id}${spider ? ` of "${spider}"` : ''}. weir runs lists them.`);
    return own.find((each) => each.id === run.replays) ?? run;
  });
  return [...new Set(ids.length > 0 ? named : latest.reverse())].flatMap((crawl) => runsWithPagesOf(store, crawl));
}

/** The plain GET first. The answers to forms, and URLs with a password or a mask, are found only by a walk. */
function* listCandidates(store: Store, run: RunRecord, url: string): Iterable<string> {
  yield store.fingerprintsOf(run).ofRequest({ method: 'GET', url, body: null });
  const wanted = canonicalUrl(stripUserInfo(url));
  const spell = wanted.includes(MASK) ? maskSecrets : stripUserInfo;
  const found = [];
  for (const each of listFingerprints(store, run)) if (canonicalUrl(spell(each.url)) === wanted) found.push(each);
  if (new Set(found.map((each) => canonicalUrl(stripUserInfo(each.url)))).size > 1)
    throw new UsageError(`${url} stands for several pages of run ${run.id}. Put the real value in place of ${MASK}.`);
  for (const { fingerprint } of found) yield fingerprint;
}

export async function findPage(
  store: Store,
  runs: readonly RunRecord[],
  url: string,
): Promise<[RunRecord, StoredResponse]> {
  for (const run of runs.toReversed()) {
    for (const fingerprint of listCandidates(store, run, url)) {
      const response = await store.cache.get(run.id, fingerprint);
      if (response !== undefined) return [run, response];
      const damage = await store.cache.damageOf(run.id, fingerprint);
      if (damage !== undefined) throw new WeirError(`${url} is damaged in run ${run.id}: ${damage}.`);
    }
  }
  throw new WeirError(`${url} is not in the cache. weir cache ls lists what is.`);
}
