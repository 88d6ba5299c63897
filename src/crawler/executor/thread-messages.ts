/** What passes between `ThreadPool` and its threads. */
import type { Failure } from '../../document/request/request.js';
import type { MetaRefresh } from '../model/executor.js';
import type { LogRecord } from '../model/log.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { RunStart } from '../spider/run.js';
import type { Settings } from '../spider/settings.js';
import type { PackedBody } from '../storage/packed-response.js';
import type { Manifest } from './manifest.js';
import type { EncodedOutput } from './output-codec.js';

export interface ThreadSetup {
  readonly file: string;
  readonly name: string;
  readonly args: Readonly<Record<string, string>>;
  readonly kind: RunStart['kind'];
  readonly manifest?: Manifest;
  /** A keyv store can't be sent to a thread, so each makes its own from the project's settings. */
  readonly settings: Omit<Settings, 'pageStore'>;
  readonly hasPageStore: boolean;
  /** A spare starts before the project's own code, which may set variables. */
  readonly env: NodeJS.ProcessEnv;
  readonly overlaps: boolean;
  /** The name of the `BroadcastChannel` on which known links are announced. */
  readonly linkChannel: string;
  /** Shared memory. Once it is set, no more tasks begin. */
  readonly closing: Int32Array;
}

export type ThreadTask = { readonly request: QueuedRequest } & (
  | { readonly response: StoredResponse }
  | { readonly head: Omit<StoredResponse, 'body'>; readonly packed: PackedBody }
  | { readonly runs: readonly number[]; readonly fingerprint: string }
  | { readonly failure: Failure }
);

export type ThreadResult = EncodedOutput | MetaRefresh | null;

export interface ThreadBatch {
  readonly tasks: readonly ThreadTask[];
  /** Shared memory, which names the task on which a thread dies or blocks. */
  readonly progress: Int32Array;
}

/** The places in `progress`: the thread that has begun the batch, and its task counted from 1, or 0 for none. */
export const THREAD_ID = 0;
export const TASK_NUMBER = 1;

/** An error loses its class between threads. A task that rejects, by contrast, has lost its thread. */
export type ThreadReply<Value> = { readonly value: Value } | { readonly fault: string; readonly isUsage: boolean };

/** `beats` is shared memory, in which the thread counts for as long as nothing blocks it. */
export type ThreadMessage =
  { readonly note: string; readonly entry?: LogRecord } | { readonly threadId: number; readonly beats: Int32Array };
