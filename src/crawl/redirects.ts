import { isHttpUrl } from '../model/request.js';
import { failed, headerOf, type Outcome, type Snapshot, type Visit } from '../model/visit.js';

const REDIRECT_STATUSES: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 20;
const CREDENTIAL_HEADERS: ReadonlySet<string> = new Set(['authorization', 'cookie', 'proxy-authorization']);

/** A redirect leads to a new visit, which passes its host's gate like any other. Gives nothing for other responses. */
export function redirectOutcome(visit: Visit, snapshot: Snapshot): Outcome | undefined {
  const location = headerOf(snapshot, 'location');
  if (!REDIRECT_STATUSES.has(snapshot.status) || location === undefined) return undefined;
  const target = URL.parse(location, visit.url);
  const giveUp = (message: string): Outcome => failed({ kind: 'download', url: visit.url, message });
  if (target === null || !isHttpUrl(target))
    return giveUp('it redirects to something that is not an http or https URL');
  if (visit.redirectedFrom.length === MAX_REDIRECTS) return giveUp(`more than ${MAX_REDIRECTS} redirects`);

  const becomesGet =
    snapshot.status === 303 ? visit.method !== 'HEAD' : snapshot.status < 303 && visit.method === 'POST';
  const changesOrigin = target.origin !== new URL(visit.url).origin;
  const headers = Object.entries(visit.headers).filter(
    ([name]) => !(becomesGet && name.startsWith('content-')) && !(changesOrigin && CREDENTIAL_HEADERS.has(name)),
  );
  const next: Visit = {
    ...visit,
    ...(becomesGet ? { method: 'GET', body: null } : {}),
    url: target.href,
    headers: Object.fromEntries(headers),
    redirectedFrom: [...visit.redirectedFrom, visit.url],
  };
  return { items: [], visits: [next] };
}
