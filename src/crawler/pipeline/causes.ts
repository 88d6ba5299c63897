/** Sentences that name the likely cause of a failed check. */
import { count } from '../../util/printable.js';
import { hasSameCode } from '../storage/tables.js';
import type { CheckedRun } from './field-fill.js';
import type { FetchProblem, RequestResults } from './request-results.js';

/** Of at least one. */
export function commonest<Key>(counts: ReadonlyMap<Key, number>): Key {
  return [...counts].toSorted((a, b) => b[1] - a[1])[0][0];
}

function describeProblem({ kind, status = 0 }: FetchProblem): string {
  if (kind === 'robots') return "The site's robots.txt forbids them, or could not be read";
  if (kind === 'blocked' && status > 0) return 'The site is blocking the crawler';
  if (kind === 'blocked') return 'The site may be sending the crawler elsewhere, as to a login';
  if (kind !== 'status') return 'The site or the network may be down';
  if (status === 404 || status === 410) return 'The pages may have moved';
  if (status === 429) return 'The site is limiting the rate of requests, so try a longer delayMs';
  if (status >= 500) return 'The site may be down, or blocking the crawler';
  return 'The site may be blocking the crawler, or a login may have expired';
}

export function causeOfProblem(problem: FetchProblem): string {
  const { kind, reason, url } = problem;
  if (kind === 'redirect') return `The site redirects to ${url}, which may be a login, a consent page or a block.`;
  if (kind === 'missing')
    return 'The spider asks for pages that the crawl did not get. --fetch-missing downloads them.';
  return `${describeProblem(problem)}: ${reason}, as at ${url}`;
}

/** Blames the code, the site or both, by which of them may differ from the baseline's. */
function codeOrSite({ run }: CheckedRun, { run: before }: CheckedRun, site: string): string {
  if (run.replays === (before.replays ?? before.id))
    return "The pages are the same, so the spider's code is the cause.";
  return hasSameCode(run, before) ? site : `The spider's code has changed since. If that is not the cause: ${site}`;
}

export function causeOfLostField(field: string, checked: CheckedRun, baseline: CheckedRun): string {
  const ofFile = checked.summary.failures.find(({ isFile }) => isFile);
  if (ofFile !== undefined && /\.(?:path|sha256|bytes)$/.test(field))
    return `Files could not be downloaded: ${ofFile.reason}, as at ${ofFile.examples[0]}`;
  const site = 'A redesign may have broken a selector, or the site may be serving a challenge page or a login.';
  return codeOrSite(checked, baseline, site);
}

/** The page at which the way to the baseline's items now ends: one that gave some, or led to some, and no longer does. */
function findDeadEnd({ history }: CheckedRun, { history: before }: CheckedRun): string | undefined {
  for (const { position } of before.itemsAfter(-1)) {
    for (let request = before.requestAt(position), isOwn = true; request !== undefined; isOwn = false) {
      const counterpart = history.counterpartOf(request);
      if (counterpart !== undefined) {
        if (isOwn && history.itemsAt(counterpart) !== undefined) break;
        return request.url;
      }
      request = before.requestAt(request.parent ?? -1);
    }
  }
  return undefined;
}

/** `problem` is what kept many of the baseline's pages from being fetched, if anything did. */
export function causeOfFewItems(
  checked: CheckedRun,
  baseline: CheckedRun,
  problem: FetchProblem | undefined,
  results: RequestResults | undefined,
): string {
  if (problem !== undefined) return causeOfProblem(problem);
  const [now, before] = [checked.summary, baseline.summary];
  const isMuch = (more: number): boolean => more >= (before.items - now.items) / 2;
  if (isMuch(now.invalid - before.invalid)) return `The schema refused ${count(now.invalid, 'item')}.`;
  if (isMuch(now.dropped - before.dropped)) return `Transforms dropped ${count(now.dropped, 'item')}.`;
  if (isMuch(now.duplicates - before.duplicates)) return `"unique" left out ${count(now.duplicates, 'item')}.`;
  if (now.tooDeep > 0 && before.tooDeep === 0) return 'maxDepth kept the run from following some links.';
  const hasMoreErrors = now.errors - before.errors >= Math.max((before.pages - now.pages) / 2, 1);
  if (hasMoreErrors && results !== undefined && results.failures.size > 0)
    return causeOfProblem(commonest(results.failures));
  const url = findDeadEnd(checked, baseline);
  const site = 'The site may be serving a challenge page, or a redesign may have broken a selector';
  return codeOrSite(checked, baseline, url === undefined ? `${site}.` : `${site}, as at ${url}`);
}
