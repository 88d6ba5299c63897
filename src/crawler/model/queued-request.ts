import type { ReferrerPolicy } from '../../document/request/referrer.js';
import type { RenderOptions } from '../../document/request/render.js';
import type { Failure, FailureKind, HttpRequest } from '../../document/request/request.js';
import type { Chain, Hop } from './redirect-chain.js';

const IDEMPOTENT_METHODS: ReadonlySet<string> = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE', 'PUT', 'DELETE']);

/** What a downloader is asked for. It is plain data, so the downloader may be on another machine. */
export interface DownloadRequest extends HttpRequest {
  /** Present if the page's scripts are to be run. */
  readonly render?: RenderOptions;
  /** For a page that is rendered: the saved cookies that it and its sub-requests may need. */
  readonly jar?: readonly string[];
  /** For a page that is rendered: it will be tried again if it has a `setback`. */
  readonly willRetry?: boolean;
  /** For a page that is rendered: the spider has said that it may be repeated, with all that its scripts send. */
  readonly idempotent?: boolean;
}

/** Stands for the user name and password that were taken out of a URL. It holds only at their origin. */
export interface Login {
  readonly origin: string;
  readonly id: string;
}

/** A request as plain data that can be stored, with the callback that gets its page. */
export interface QueuedRequest extends HttpRequest {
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
  readonly growth?: { readonly steps: number; readonly repeats: number };
  /** The links followed since a start request. Redirects don't count. */
  readonly depth: number;
  readonly priority?: number;
  readonly acceptStatuses?: readonly number[];
  readonly idempotent?: boolean;
  /** Asks the job state for a `salt` of its own. */
  readonly refetch?: boolean;
  /** Tells this exchange from others of the same request: one made again on purpose, or one that a POST led to. */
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
  readonly render?: RenderOptions;
}

/** What a browser's work on a response left beside the HTML. */
export interface Rendering {
  /** The encoding that the page came in, which its links and forms still use. */
  readonly encoding: string;
  /** Where a script moved the page's address to, without loading another. */
  readonly movedTo?: string;
  /** What scripts and sub-requests did to the cookies. */
  readonly cookies: readonly (readonly [url: string, setCookie: string])[];
  readonly notices: readonly Notice[];
  /** A sub-request to the page's own site that may go better on another try, with the response if there was one. */
  readonly setback?: Pick<StoredResponse, 'url'> & {
    readonly head: Pick<StoredResponse, 'status' | 'headers'> | null;
    /** Another try would repeat a POST that a script has sent. */
    readonly isFinal?: boolean;
  };
}

/** One response, as it came but for its Content-Encoding. */
export interface StoredResponse {
  readonly url: string;
  readonly status: number;
  /** In order, with names in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly body: Uint8Array;
  /** The charset of the Content-Type header, as written. */
  readonly declaredCharset: string | null;
  /** In milliseconds since 1970. */
  readonly fetchedAt: number;
  /** Present if the body is what a browser made of the response, in UTF-8. */
  readonly rendering?: Rendering;
}

/** Something about a page that its user should know, and that fails nothing. */
export interface Notice {
  /** Completes "3 pages ...", and is the same for all notices of a kind. */
  readonly label: string;
  /** Follows the page's URL. */
  readonly message: string;
  /** A command that tells more. `<spider>` stands for the spider's name. */
  readonly command?: string;
}

/** An item that the spider's schema refused. */
export interface InvalidItem {
  /** As JSON. */
  readonly item: string;
  /** `field` is a path with dots, and is empty for the item as a whole. */
  readonly issues: readonly { readonly field: string; readonly message: string }[];
}

/** All that a request led to. It is recorded whole or not at all. */
export interface CallbackOutput {
  /** Each as JSON. */
  readonly items: readonly string[];
  readonly requests: readonly QueuedRequest[];
  /** If the spider wants no duplicates: for each item a digest of its key, or `null` if it has none. */
  readonly uniqueKeys?: readonly (string | null)[];
  readonly invalid?: readonly InvalidItem[];
  /** How many items the spider's transforms dropped. */
  readonly dropped?: number;
  /** A page reached the request's callback. */
  readonly isPage?: boolean;
  /** The exchange of a plain request for that page, if it took another to get it. */
  readonly page?: string;
  /** The page's own policy for the `Referer` of the requests. */
  readonly referrerPolicy?: ReferrerPolicy;
  /** The requests go on with a chain of redirects. */
  readonly redirects?: boolean;
  /** The run's answer to the request was meant for another, so the one request asks again. */
  readonly askedAgain?: boolean;
  /** Why no page did. The items and visits are then the error callback's. */
  readonly failure?: Failure;
  /** The failure came before there was a response to keep. */
  readonly hadNoResponse?: boolean;
  /** What the callback or the error callback threw. */
  readonly thrown?: Failure;
  readonly notices?: readonly Notice[];
}

/** Thrown when a request has no page. The run goes on. */
export class FetchError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly reason: string = message,
    readonly status?: number,
  ) {
    super(message);
  }

  static ofStatus(status: number): FetchError {
    return new FetchError('status', `HTTP ${status}`, `HTTP ${status}`, status);
  }

  failureAt(url: string): Failure {
    const { kind, reason, message, status } = this;
    return { kind, url, reason, message, ...(status === undefined ? {} : { status }) };
  }
}

export function isIdempotent({ idempotent, method }: Pick<QueuedRequest, 'idempotent' | 'method'>): boolean {
  return idempotent ?? IDEMPOTENT_METHODS.has(method);
}

export function headerOf({ headers }: Pick<StoredResponse, 'headers'>, name: string): string | undefined {
  return headers.findLast((header) => header[0] === name)?.[1];
}

/** Repeated headers are joined, as Fetch joins them: an earlier one may hold the charset. */
export function contentTypeOf({ headers }: Pick<StoredResponse, 'headers'>): string | undefined {
  let joined: string | undefined;
  for (const [name, value] of headers)
    if (name === 'content-type') joined = joined === undefined ? value : `${joined}, ${value}`;
  return joined || undefined;
}
