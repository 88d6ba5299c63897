/** What a coordinator and its workers say to each other. All of it is JSON, and none of it is code. */
import { asBuffer } from '../../document/encoding/bytes.js';
import type { Failure, HttpRequest } from '../../document/request/request.js';
import type { ExchangeOptions } from '../downloader/downloader.js';
import type { Fault } from '../downloader/faults.js';
import type { Manifest } from '../executor/manifest.js';
import type { MetaRefresh } from '../model/interfaces.js';
import {
  FetchError,
  type DownloadRequest,
  type CallbackOutput,
  type StoredResponse,
  type QueuedRequest,
} from '../model/queued-request.js';
import type { RunStart } from '../spider/run.js';
import { packBody } from '../storage/body-codec.js';
import { headOf, packedBodyOf, packedResponse, type SizedBody } from '../storage/packed-response.js';
import type { SharedSettings } from './settings.js';

/** How often each side gives a sign of life. */
export const TICK_MS = 150;
/** In Base64 this stays below what V8 takes in a string, and Redis in a value. */
const MAX_PACKED_BYTES = 256 * 1024 * 1024;

/** JSON has no bytes. */
export type Portable<Request extends HttpRequest> = Omit<Request, 'body'> & {
  readonly body: string | null | { readonly base64: string };
};

/** The body is as the cache keeps it, so the coordinator neither compresses nor hashes. */
export interface PortablePage extends Omit<SizedBody, 'bytes'> {
  readonly head: Omit<StoredResponse, 'body'>;
  readonly base64: string;
}

export type PortableResult =
  MetaRefresh | (Omit<CallbackOutput, 'requests'> & { readonly requests: readonly Portable<QueuedRequest>[] });

export interface Download {
  readonly order: Portable<DownloadRequest>;
  readonly options: Omit<ExchangeOptions, 'onSent' | 'signal'>;
  /** Whose callback to run, if the response is plainly a good page. */
  readonly request?: Portable<QueuedRequest>;
}

export type CallbackTask = { readonly request: Portable<QueuedRequest> } & (
  { readonly page: PortablePage } | { readonly failure: Failure }
);

export type Work = Download | CallbackTask;

export interface Assignment {
  readonly id: number;
  /** By the worker's `clock`. Later than this it must not begin, because the work may have gone to another. */
  readonly startBy: number;
  /** The coordinator's time of day when the worker's `clock` read 0. Pages are dated by it, since the worker's own may be wrong. */
  readonly epoch: number;
  readonly work: Work;
}

/** The data of one BullMQ job. */
export interface TaskBatch {
  readonly number: number;
  readonly assignments: readonly Assignment[];
}

/** How an assignment goes. After a page that `goesOn` comes its callback's result, or a crash. */
export type TaskProgress =
  | { readonly kind: 'taken' }
  | { readonly kind: 'sent' }
  | { readonly kind: 'page'; readonly page: PortablePage; readonly goesOn: boolean }
  | { readonly kind: 'fault'; readonly fault: Fault }
  | { readonly kind: 'result'; readonly result: PortableResult }
  | { readonly kind: 'crash'; readonly cause: string; readonly isToBlame: boolean };

export type Report =
  | (TaskProgress & { readonly id: number })
  /** It follows every step that came before `at`. */
  | { readonly kind: 'status'; readonly at: number; readonly slots: number }
  | { readonly kind: 'note'; readonly line: string }
  | { readonly kind: 'fields'; readonly changed: readonly string[] }
  /** The worker's last word: whatever it has not reported, it has not done. */
  | { readonly kind: 'left'; readonly problem?: string };

/** What a worker needs in order to serve a run. */
export interface RunConfig {
  readonly kind: RunStart['kind'];
  readonly manifest: Manifest;
  readonly args: Readonly<Record<string, string>>;
  readonly settings: SharedSettings;
}

/** How far a worker's frames have come in order, and the last that came after a gap. */
export type Receipt = { readonly received: number; readonly afterGap: number } | 'dismissed';

/** What the coordinator says at each tick. */
export interface Bulletin {
  readonly tick: number;
  readonly hasEnded: boolean;
  /** By worker. */
  readonly receipts: Readonly<Record<string, Receipt | undefined>>;
}

/** Milliseconds that never step. No two machines' readings are ever compared as they are. */
export function clock(): number {
  return performance.now();
}

function base64Of(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('base64');
}

export function portable<Request extends HttpRequest>(request: Request): Portable<Request> {
  const { body } = request;
  return { ...request, body: body instanceof Uint8Array ? { base64: base64Of(body) } : body };
}

export function restored<Request extends HttpRequest>(request: Portable<Request>): Request {
  const { body } = request;
  const isBytes = typeof body === 'object' && body !== null;
  return (isBytes ? { ...request, body: Buffer.from(body.base64, 'base64') } : request) as unknown as Request;
}

export function portablePage(response: StoredResponse): PortablePage {
  const { hash, bytes, length } = packedBodyOf(response) ?? {
    ...packBody(response.body),
    length: response.body.length,
  };
  if (bytes.length <= MAX_PACKED_BYTES) return { head: headOf(response), hash, length, base64: base64Of(bytes) };
  throw new FetchError('download', 'its body is over 256 MiB when compressed, the most for a cluster', 'too-large');
}

export function restoredPage({ head, hash, length, base64 }: PortablePage): StoredResponse {
  return packedResponse(head, { hash, length, bytes: Buffer.from(base64, 'base64') });
}

export function portableResult(result: CallbackOutput | MetaRefresh): PortableResult {
  return 'refreshTo' in result ? result : { ...result, requests: result.requests.map(portable) };
}

export function restoredResult(result: PortableResult): CallbackOutput | MetaRefresh {
  return 'refreshTo' in result ? result : { ...result, requests: result.requests.map(restored<QueuedRequest>) };
}
