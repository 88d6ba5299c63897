/** What passes between `ReadAhead` and its thread. */
import type { MessagePort } from 'node:worker_threads';
import type { StoredResponse } from '../model/response.js';

/** The thread waits while the batches that it has sent, and the main thread has not given up, are larger than this. */
export const MOST_HELD_BYTES: number = 16 * 2 ** 20;

/** Places in the shared integers. */
export const enum Shared {
  HeldBytes,
  /** No page before this position is wanted. */
  From,
  IsClosed,
  Length,
}

export interface ReaderSetup {
  readonly folder: string;
  readonly crawl: number;
  readonly port: MessagePort;
  readonly shared: Int32Array;
}

export type PageRow = [
  offset: number,
  length: number,
  url: string,
  status: number,
  headers: StoredResponse['headers'],
  declaredCharset: StoredResponse['declaredCharset'],
  fetchedAt: number,
  rendering: StoredResponse['rendering'] | null,
];

export interface PageBatch {
  /** The position after the last that the thread has looked at. */
  readonly end: number;
  /** A `PageRow` or `null` for each position. JSON is read sooner than a message's own objects. */
  readonly rows: string;
  /** A page that the spider keeps also keeps the others of its batch. */
  readonly bodies: ArrayBuffer;
  /** Its part of `HeldBytes`. */
  readonly weight: number;
}
