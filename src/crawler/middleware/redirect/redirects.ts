import { buildReferer } from '../../../document/request/referrer.js';
import { readRender } from '../../../document/request/render.js';
import { isHttpUrl } from '../../../document/request/request.js';
import { isSuccess } from '../../../document/request/statuses.js';
import { isHarmlessHeader } from '../../../util/secret-names.js';
import { originOf } from '../../../util/urls.js';
import { isRedirect, resolveLocation } from '../../downloader/location.js';
import { readRenewals } from '../../downloader/own-cookies.js';
import { FetchError } from '../../model/errors.js';
import type { CallbackOutput } from '../../model/executor.js';
import { countReturns } from '../../model/fingerprint.js';
import type { Claim } from '../../model/job-state.js';
import { type Chain, isIdempotent, type QueuedRequest, type RedirectKind } from '../../model/queued-request.js';
import { headerOf, type StoredResponse } from '../../model/response.js';
import type { OffsiteFilter } from '../../scheduler/offsite-filter.js';

const MAX_REDIRECTS = 20;
/** A site may send a client back to a URL once for each cookie that it sets. More than this is a loop. */
const MAX_RETURNS = 3;
const BODY_HEADER = /^(?:content-.*|origin)$/;
const PERSONAL = /\b(?:cookie|referer|no-store|no-cache|private)\b|\*/i;
/** A meta refresh changes a method as this status does. */
const REFRESH_STATUS = 303;

export type AskedRequest = Pick<Claim, 'request' | 'fingerprint' | 'askedAt'>;

/** Where a response redirects to, if it does. */
export function readLocation(response: StoredResponse): URL | undefined {
  const location = isRedirect(response) ? headerOf(response, 'location') : undefined;
  if (location === undefined) return undefined;
  const target = resolveLocation(location, response.url);
  if (target === null) throw new FetchError('download', 'it redirects to something that is not a URL', 'bad redirect');
  if (isHttpUrl(target)) return target;
  throw new FetchError(
    'blocked',
    `it redirects to a ${target.protocol} URL, and only http and https are followed`,
    'scheme',
  );
}

function isRead({ method }: QueuedRequest): boolean {
  return method === 'GET' || method === 'HEAD';
}

function classify({ status, headers, rendering }: StoredResponse): RedirectKind {
  if (headers.some(([name]) => name === 'set-cookie') || rendering?.cookies.length) return 'setsCookie';
  const isPersonal = headers.some(
    ([name, value]) => (name === 'vary' || name === 'cache-control') && PERSONAL.test(value),
  );
  return (status === 301 || status === 308) && !isPersonal ? 'fixed' : 'temporary';
}

/** Whether it is a redirect that holds for whoever asks. */
export function isFixedRedirect(response: StoredResponse): boolean {
  return classify(response) === 'fixed';
}

function extendChain({ request, fingerprint, askedAt = Infinity }: AskedRequest, answer: StoredResponse): Chain {
  // A restart carries a second request, whose body would be stored with it.
  const mayRestart = isRead(request) && isIdempotent(request) && request.body === null;
  const chain = request.chain ?? {
    id: fingerprint,
    askedAt: Math.min(askedAt, answer.fetchedAt),
    headers: mayRestart ? request.headers : undefined,
    unfixed: 0,
  };
  const last = classify(answer);
  return { ...chain, unfixed: chain.unfixed + Number(last !== 'fixed'), last };
}

function extendRenewals({ url, headers, renewals }: QueuedRequest, answer: StoredResponse): QueuedRequest['renewals'] {
  const renewed = 'cookie' in headers ? readRenewals(headers.cookie, url, answer) : [];
  return renewed.length === 0 ? renewals : [...(renewals ?? []), ...renewed];
}

/**
 * A meta refresh or a script makes its page the referrer, and a gate may send the request back there. After any other
 * redirect, a Referer that the request has of its own is cut down as a browser would.
 */
function rewriteReferer(
  { url: from, headers }: QueuedRequest,
  to: string,
  isRefresh: boolean,
): [name: string, value: string][] {
  const url = isRefresh ? from : originOf(from) === originOf(to) ? undefined : URL.parse(headers.referer ?? '')?.href;
  const referer = url?.startsWith('http') === true ? buildReferer({ url }, [to]) : undefined;
  return referer === undefined ? [] : [['referer', referer]];
}

/** The page that a click has led to gets the actions that follow the click. */
function dropBegunActions({ render }: QueuedRequest, { rendering }: StoredResponse): Pick<QueuedRequest, 'render'> {
  const begun = rendering?.actionsBegun;
  return begun === undefined || render?.actions === undefined
    ? {}
    : { render: readRender({ ...render, actions: render.actions.slice(begun) }) };
}

/** The request that a redirect or a meta refresh leads to. It passes its host's download slot like any other. */
export function buildRedirect(asked: AskedRequest, url: string, answer: StoredResponse): QueuedRequest {
  const { request, fingerprint } = asked;
  const isRefresh = isSuccess(answer.status) || answer.rendering !== undefined;
  const status = isRefresh ? REFRESH_STATUS : answer.status;
  const redirectedFrom = [...(request.redirectedFrom ?? []), request.url];
  if (redirectedFrom.length > MAX_REDIRECTS)
    throw new FetchError(
      'download',
      `more than ${MAX_REDIRECTS} redirects from ${redirectedFrom[0]}`,
      'too many redirects',
    );
  if (countReturns({ url, redirectedFrom }) > MAX_RETURNS)
    throw new FetchError('download', `a redirect loop from ${redirectedFrom[0]}`, 'redirect loop');

  const becomesGet = status === 303 ? !isRead(request) : status < 303 && request.method === 'POST';
  const changesOrigin = originOf(url) !== originOf(request.url);
  const headers = Object.entries(request.headers).filter(
    ([name]) => !(becomesGet && BODY_HEADER.test(name)) && (!changesOrigin || isHarmlessHeader(name)),
  );
  return {
    ...request,
    // What a login redirects to is not the page that the run may have seen at that URL before.
    ...(becomesGet ? { method: 'GET', body: null, idempotent: undefined, salt: fingerprint } : {}),
    url,
    headers: Object.fromEntries([...headers, ...rewriteReferer(request, url, isRefresh)]),
    ...dropBegunActions(request, answer),
    redirectedFrom,
    chain: extendChain(asked, answer),
    renewals: extendRenewals(request, answer),
    hop: {},
  };
}

/** What is committed for a response that sends its request on to `url`. */
export function followRedirect(
  claim: Claim,
  url: string,
  answer: StoredResponse,
  offsite: OffsiteFilter,
): CallbackOutput {
  if (offsite.allows(url)) return { items: [], requests: [buildRedirect(claim, url, answer)] };
  throw new FetchError('blocked', `it redirects to ${url}, outside allowedDomains`, 'redirect outside allowedDomains');
}
