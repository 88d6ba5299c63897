/** What a coordinator and its workers say to each other. All of it is JSON, and none of it is code. */
import { asBuffer } from '../../document/encoding/bytes.js';
import type { Failure, HttpRequest } from '../../document/request/request.js';
import type { ExchangeOptions } from '../downloader/downloader.js';
import type { Fault } from '../downloader/faults.js';
import { decodeOutput, type EncodedOutput, encodeOutput } from '../executor/output-codec.js';
import { FetchError } from '../model/errors.js';
import type { CallbackOutput, LinkTest, MetaRefresh } from '../model/executor.js';
import type { DownloadRequest, QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { Settings } from '../spider/settings.js';
import { hashOfBody, packBodySync } from '../storage/body-codec.js';
import { headOf, packedBodyOf, packedResponse, type PackedBody } from '../storage/packed-response.js';

export const QUEUE_NAME = 'tasks';
export const HEARTBEAT_MS = 150;
/** BullMQ drops the oldest events past this many, read or not. The coordinator drops those that it has read. */
export const MAX_EVENTS = 1_000_000;
/** In Base64 this stays below what V8 takes in a string, and Redis in a value. */
const MAX_PACKED_BYTES = 256 * 1024 * 1024;

/** The Redis channel on which known links are announced. */
export function nameLinkChannel(prefix: string): string {
  return `${prefix}:links`;
}

/** For how long a worker may be silent. */
export function lockDurationMs({ timeoutMs }: Pick<Settings, 'timeoutMs'>): number {
  return Math.min(Math.max(timeoutMs, 4000), 10_000);
}

/**
 * A worker sends nothing later than this after it asked, and the coordinator keeps a lost download's lease for this long
 * after it answered. So the two need no common clock.
 */
export function grantDurationMs(
  settings: Pick<Settings, 'timeoutMs'>,
  request: Pick<DownloadRequest, 'timeoutMs'>,
): number {
  return (request.timeoutMs ?? settings.timeoutMs) + 1000;
}

/** JSON has no bytes. */
type Portable<Request extends HttpRequest> = Omit<Request, 'body'> & {
  readonly body: string | null | { readonly base64: string };
};

/** The body is as the cache keeps it, so the coordinator neither compresses nor hashes. */
export interface PortablePage extends Omit<PackedBody, 'bytes'> {
  readonly head: Omit<StoredResponse, 'body'>;
  readonly base64: string;
}

type PortableOutput =
  MetaRefresh | [EncodedOutput[0], [Portable<QueuedRequest>, ...string[]][], number, EncodedOutput[3] | null];

export interface DownloadTask {
  readonly download: Portable<DownloadRequest>;
  readonly options: Pick<ExchangeOptions, 'named' | 'keepFirst'>;
  /** Whose callback to run, if the response is plainly a good page. */
  readonly request?: Portable<QueuedRequest>;
}

export type CallbackTask = { readonly request: Portable<QueuedRequest> } & (
  { readonly page: PortablePage } | { readonly failure: Failure }
);

/** A task that is suspected of killing workers must have one to itself. */
export type RemoteTask = (DownloadTask | CallbackTask) & { readonly isAlone: boolean };

/** A job's data is a list of these, and its id is that of the first. */
export type NumberedTask = RemoteTask & { readonly id: string };

/** `token` is new each time that a task is taken. */
export type TaskProgress =
  | { readonly kind: 'alone' }
  | { readonly kind: 'ready'; readonly token: string }
  | { readonly kind: 'sent' }
  | { readonly kind: 'page'; readonly page: PortablePage; readonly runsCallback: boolean };

/** The answer to `ready`, which comes in a list with others. A page is dated from `time`, the coordinator's time of day, since a worker's may be wrong. */
export interface Grant {
  readonly token: string;
  readonly isGranted: boolean;
  readonly time: number;
}

/** After `returned`, nothing more of the task was done than its progress told. */
export type TaskResult =
  | { readonly kind: 'output'; readonly output: PortableOutput }
  | { readonly kind: 'fault'; readonly fault: Fault }
  | { readonly kind: 'crash'; readonly cause: string; readonly isToBlame: boolean }
  | { readonly kind: 'returned'; readonly token?: string; readonly wasSent?: boolean };

/** A worker's `messages` event, a custom event of the queue, has a list of these. */
export type TaskMessage = readonly [id: string, TaskProgress | TaskResult];

/** A custom event of the queue. A worker has no slots while it starts or stops. */
export type WorkerReport =
  | { readonly kind: 'heartbeat'; readonly slots: number }
  | { readonly kind: 'note'; readonly line: string }
  | { readonly kind: 'left'; readonly changedFields: readonly string[]; readonly problem?: string };

export function encodeRequest<Request extends HttpRequest>(request: Request): Portable<Request> {
  const { body } = request;
  if (!(body instanceof Uint8Array)) return request as Portable<Request>;
  return { ...request, body: { base64: asBuffer(body).toString('base64') } };
}

export function decodeRequest<Request extends HttpRequest>(request: Portable<Request>): Request {
  const { body } = request;
  const isBytes = typeof body === 'object' && body !== null;
  return (isBytes ? { ...request, body: Buffer.from(body.base64, 'base64') } : request) as unknown as Request;
}

export function encodePage(response: StoredResponse): PortablePage {
  const { hash, bytes, length } = packedBodyOf(response) ?? {
    hash: hashOfBody(response.body),
    bytes: packBodySync(response.body),
    length: response.body.length,
  };
  if (bytes.length > MAX_PACKED_BYTES)
    throw new FetchError('download', 'its body is over 256 MiB when compressed, the most for a cluster', 'too-large');
  return { head: headOf(response), hash, length, base64: asBuffer(bytes).toString('base64') };
}

/** For a page whose body is in the `pageStore`. */
export function encodeStoredPage(response: StoredResponse, hash: string): PortablePage {
  return { head: headOf(response), hash, length: response.body.length, base64: '', isStored: true, isCleared: true };
}

export function decodePage({ head, hash, length, base64, isStored, isCleared }: PortablePage): StoredResponse {
  return packedResponse(head, { hash, length, bytes: Buffer.from(base64, 'base64'), isStored, isCleared });
}

export function packOutput(output: CallbackOutput | MetaRefresh): PortableOutput {
  if ('refreshTo' in output) return output;
  const [items, groups, knownLinks, rest] = encodeOutput(output);
  return [items, groups.map(([first, ...urls]) => [encodeRequest(first), ...urls]), knownLinks, rest];
}

export function unpackOutput(
  output: PortableOutput,
  parent: QueuedRequest,
  isKnown?: LinkTest,
): CallbackOutput | MetaRefresh {
  if ('refreshTo' in output) return output;
  const [items, groups, knownLinks, rest] = output;
  const decoded: EncodedOutput[1] = groups.map(([first, ...urls]) => [decodeRequest<QueuedRequest>(first), ...urls]);
  return decodeOutput([items, decoded, knownLinks, rest ?? undefined], parent, isKnown);
}
