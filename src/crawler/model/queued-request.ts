import type { RenderOptions } from '../../document/request/render.js';
import type { HttpRequest } from '../../document/request/request.js';

const IDEMPOTENT_METHODS: ReadonlySet<string> = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE', 'PUT', 'DELETE']);

/** Which client makes a request, and how. */
interface Route {
  /** The name of its cookie jar. The default session has none. */
  readonly session?: string;
  /** In place of the setting: a URL, a list of them, or `off`. */
  readonly proxy?: string | readonly string[];
  readonly timeoutMs?: number;
}

/** What a downloader is asked for. It is plain data, so the downloader may be on another machine. */
export interface DownloadRequest extends HttpRequest, Route {
  /** Which proxy to use, where its own or the setting's are a list. */
  readonly proxyIndex?: number;
  /** Present if the page's scripts are to be run. */
  readonly render?: RenderOptions;
  /** For a page that is rendered: the saved cookies that it and its sub-requests may need. */
  readonly jar?: readonly string[];
  /** For a page that is rendered: it will be tried again if it has a `setback`. */
  readonly willRetry?: boolean;
  /** For a page that is rendered: the spider can log in, so a login page is best given up at once. */
  readonly canLogIn?: boolean;
  /** For a page that is rendered: the spider has said that it may be repeated, with all that its scripts send. */
  readonly idempotent?: boolean;
  /** For a page with actions: its origin's robots.txt in Base64, since a click may lead to another page. */
  readonly robots?: string;
  /** For a file of `page.download()`: the folder to which a large body is written. */
  readonly fileFolder?: string;
}

/** Stands for the user name and password that were taken out of a URL. It holds only at their origin. */
export interface Login {
  readonly origin: string;
  readonly id: string;
}

/** A request as plain data that can be stored, with the callback that gets its page. */
export interface QueuedRequest extends HttpRequest, Route {
  /** The name of a method of the spider. */
  readonly callback: string;
  readonly onError?: string;
  /** The callback's data as JSON. */
  readonly data?: string;
  /** Present if an earlier start request asked for the same page and callback with other data. */
  readonly dataKey?: string;
  /** Stands for the headers of a stored request, where those are not at hand. */
  readonly variant?: string;
  /** How many of the links that led to it repeated something more often in their URLs, and how often at most. */
  growth?: { readonly steps: number; readonly repeats: number };
  /** The links followed since a start request. Redirects don't count. */
  readonly depth: number;
  readonly priority?: number;
  readonly acceptStatuses?: readonly number[];
  readonly idempotent?: boolean;
  /** Asks the job state for a `salt` of its own. */
  readonly refetch?: boolean;
  /** Tells this download from others of the same request: one made again on purpose, or one that a POST led to. */
  readonly salt?: string;
  /** The URLs that redirected to this one, first to last. */
  readonly redirectedFrom?: readonly string[];
  readonly login?: Login;
  /** Digests of the passwords that a form has put into its URL, by which they are masked. */
  readonly secretDigests?: readonly string[];
  readonly chain?: Chain;
  /** What its redirects did to the cookies of its own Cookie header. A restart keeps them. */
  readonly renewals?: readonly string[];
  /** How often its chain has gone back to its first URL. */
  readonly restarts?: number;
  /** Present on each request that a redirect led to, and on a restart. */
  readonly hop?: Hop;
  /** As in a `DownloadRequest`. Such a request is never in the frontier. */
  readonly fileFolder?: string;
  readonly render?: RenderOptions;
}

/** A `fixed` redirect is the same for whoever asks. The others may depend on where the asker came from. */
export type RedirectKind = 'fixed' | 'temporary' | 'setsCookie';

/** The redirects from one request. */
export interface Chain {
  /** The fingerprint of that request. */
  readonly id: string;
  /** When it was made, in milliseconds since 1970. */
  readonly askedAt: number;
  /** Its headers, if it may be made again. */
  readonly headers?: QueuedRequest['headers'];
  /** How many of the redirects were not `fixed`. */
  readonly unfixed: number;
  readonly last: RedirectKind;
}

/** What holds for one step of a chain, and not for the next. */
export interface Hop {
  /** Salts the fingerprint of a download that is made for this chain alone. */
  readonly own?: string;
  /** The run had this fingerprint before the chain came to it, so its answer may be meant for another. */
  readonly isLate?: boolean;
  /** Its callback had it too. So this request only looks where the answer leads, and runs no callback. */
  readonly looksOnly?: boolean;
  /** It has looked, and the answer is a page. */
  readonly sawPage?: boolean;
  /** Where the answer that it shared with another chain led, before it was asked for alone. */
  readonly sharedTarget?: string;
  /** On a restart: where the chain was going, in case its first URL works only once, and where that URL led. */
  readonly fallback?: { readonly request: QueuedRequest; readonly via: string };
}

/** `address` is the URL with the user name and password that it is sent with. */
export function toDownloadRequest(claim: { request: QueuedRequest; address?: string }): DownloadRequest {
  const { url, method, headers, body, session, proxy, timeoutMs, render, idempotent, fileFolder } = claim.request;
  const request = { url: claim.address ?? url, method, headers, body, session, proxy, timeoutMs };
  if (fileFolder !== undefined) return { ...request, fileFolder };
  return render === undefined ? request : { ...request, render, idempotent };
}

/** Whether the spider made the request itself, so that no redirect led to it. */
export function isSpidersOwn({ hop }: QueuedRequest): boolean {
  return hop === undefined;
}

/** Whether its fingerprint comes from its URL, its headers and its session alone. */
export function isPlainGet({ method, body, salt, hop, render, login, refetch, variant }: QueuedRequest): boolean {
  return (
    variant === undefined &&
    refetch !== true &&
    render === undefined &&
    method === 'GET' &&
    body === null &&
    salt === undefined &&
    hop === undefined &&
    login === undefined
  );
}

export function isIdempotent({ idempotent, method }: Pick<QueuedRequest, 'idempotent' | 'method'>): boolean {
  return idempotent ?? IDEMPOTENT_METHODS.has(method);
}
