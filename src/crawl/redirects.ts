import { isRedirect, resolveLocation } from '../download/location.js';
import { returnsOf } from '../model/fingerprint.js';
import { isHttpUrl } from '../model/request.js';
import type { Claim } from '../model/seams.js';
import { originOf } from '../model/urls.js';
import { FetchError, headerOf, type Snapshot, type Visit } from '../model/visit.js';

const MAX_REDIRECTS = 20;
/** A site may send a client back to a URL once for each cookie that it sets. More than this is a loop. */
const MAX_RETURNS = 3;
/** Any header that a spider adds may be a credential, so only these go on to another origin. */
const HARMLESS_HEADER =
  /^(?:accept(?:-.*)?|user-agent|content-type|cache-control|pragma|range|dnt|sec-.*|x-requested-with)$/;
const BODY_HEADER = /^(?:content-.*|origin)$/;

/** Where a response redirects to, if it does. */
export function locationOf(snapshot: Snapshot): URL | undefined {
  const location = isRedirect(snapshot) ? headerOf(snapshot, 'location') : undefined;
  if (location === undefined) return undefined;
  const target = resolveLocation(location, snapshot.url);
  if (target === null) throw new FetchError('download', 'it redirects to something that is not a URL', 'bad redirect');
  if (isHttpUrl(target)) return target;
  throw new FetchError(
    'blocked',
    `it redirects to a ${target.protocol} URL, and only http and https are followed`,
    'scheme',
  );
}

/** The visit that a redirect leads to. It passes its host's gate like any other. A meta refresh counts as a 303. */
export function redirected({ visit, exchange }: Claim, url: string, status: number): Visit {
  const redirectedFrom = [...(visit.redirectedFrom ?? []), visit.url];
  if (redirectedFrom.length > MAX_REDIRECTS)
    throw new FetchError(
      'download',
      `more than ${MAX_REDIRECTS} redirects from ${redirectedFrom[0]}`,
      'too many redirects',
    );
  if (returnsOf({ url, redirectedFrom }) > MAX_RETURNS)
    throw new FetchError('download', `a redirect loop from ${redirectedFrom[0]}`, 'redirect loop');

  const isRead = visit.method === 'GET' || visit.method === 'HEAD';
  const becomesGet = status === 303 ? !isRead : status < 303 && visit.method === 'POST';
  const changesOrigin = originOf(url) !== originOf(visit.url);
  const headers = Object.entries(visit.headers).filter(
    ([name]) => !(becomesGet && BODY_HEADER.test(name)) && (!changesOrigin || HARMLESS_HEADER.test(name)),
  );
  return {
    ...visit,
    // What a login redirects to is not the page that the run may have seen at that URL before.
    ...(becomesGet ? { method: 'GET', body: null, idempotent: undefined, occasion: exchange } : {}),
    url,
    headers: Object.fromEntries(headers),
    redirectedFrom,
  };
}
