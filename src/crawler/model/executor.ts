/** What runs a spider's code, and what that gives. */
import type { FileRequest } from '../../document/page/download.js';
import type { ReferrerPolicy } from '../../document/request/referrer.js';
import type { Failure } from '../../document/request/request.js';
import type { QueuedRequest } from './queued-request.js';
import type { Notice, StoredResponse } from './response.js';

/** An item that the spider's schema refused. */
export interface InvalidItem {
  /** As JSON. */
  readonly item: string;
  /** `field` is a path with dots, and is empty for the item as a whole. */
  readonly issues: readonly { readonly field: string; readonly message: string }[];
}

/** Items that have yet to get their files, and then to pass the spider's transforms and schema. */
export interface WaitingItems {
  /** Each as JSON, in which an object with the key `mark` stands for a file, a date or the like. */
  readonly items: readonly string[];
  readonly mark: string;
  readonly files: readonly FileRequest[];
}

/** What a call of `this.stats.inc()` adds, or several of them. */
export type Count = readonly [name: string, amount: number];

/** All that a request led to. It is recorded whole or not at all. */
export interface CallbackOutput {
  /** Each as JSON. */
  readonly items: readonly string[];
  readonly requests: readonly QueuedRequest[];
  /** The items that follow those. No output is committed while it has any. */
  readonly waiting?: WaitingItems;
  /** If the spider wants no duplicates: for each item a digest of its key, or `null` if it has none. */
  readonly uniqueKeys?: readonly (string | null)[];
  readonly invalid?: readonly InvalidItem[];
  /** How many items the spider's transforms dropped. */
  readonly dropped?: number;
  readonly counts?: readonly Count[];
  /** How many requests `onRequest` dropped. */
  readonly droppedRequests?: number;
  /** How many links are left out of `requests`, because the run had them already. */
  readonly knownLinks?: number;
  /** The callback called `page.retry()`. `failure` holds where there can be no other try. */
  readonly wantsRetry?: boolean;
  /** A page reached the request's callback. */
  readonly isPage?: boolean;
  /** The fingerprint of a plain request for that page, if it took another to get it. */
  readonly page?: string;
  /** The page's own policy for the `Referer` of the requests. */
  readonly referrerPolicy?: ReferrerPolicy;
  /** The requests go on with a chain of redirects. */
  readonly redirects?: boolean;
  /** The run's answer to the request was meant for another, so the one request asks again. */
  readonly askedAgain?: boolean;
  /** Why no page did. The items and requests are then the error callback's. */
  readonly failure?: Failure;
  /** The failure came before there was a response to keep. */
  readonly hadNoResponse?: boolean;
  /** What the callback or the error callback threw. */
  readonly thrown?: Failure;
  readonly notices?: readonly Notice[];
}

/** Whether a link with no options, from the page of `parent`, is sure to be dropped as a duplicate. It may say no to one that is. */
export type LinkTest = (url: string, callback: string, parent: QueuedRequest) => boolean;

/** A page that sends its reader on by `<meta http-equiv=refresh>`. Its callback is not run. */
export interface MetaRefresh {
  readonly refreshTo: string;
}

/** Runs a spider's code. A callback that throws gives an output with no items and no requests. */
export interface Executor {
  /** The links that pass `isKnown` are only counted. */
  run(request: QueuedRequest, response: StoredResponse, isKnown?: LinkTest): Promise<CallbackOutput | MetaRefresh>;
  /** Runs the request's error callback. */
  recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput>;
}
