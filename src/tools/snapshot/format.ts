/** What the files of a spider's snapshots hold. docs/reference/snapshots.md describes them. */
import type { EncodingSettings } from '../../document/encoding/settings.js';
import { isRecord } from '../../document/page/arguments.js';
import type { DownloadedFile } from '../../document/page/download.js';
import type { Failure } from '../../document/request/request.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import { parseData, stringifyData } from '../../util/json.js';

/** Each file has it as `weirSnapshot`. */
export const SNAPSHOT_FORMAT = 1;

/** Bytes as JSON strings, which no change of line ends and no formatter can alter. */
export interface SavedBody {
  /** An encoding's name, `bytes` for a character for each byte, or `base64`. */
  readonly encoding: string;
  /** Joined with nothing between them. */
  readonly text: readonly string[];
}

export interface SavedResponse extends Pick<StoredResponse, 'url' | 'status'> {
  readonly fetchedAt: string;
  /** Each as `name: value`. */
  readonly headers: readonly string[];
  /** Present for a page that a browser rendered. */
  readonly rendering?: {
    readonly encoding: string;
    readonly movedTo?: string;
    readonly hasScreenshot?: boolean;
    readonly captured: readonly (Omit<SavedResponse, 'fetchedAt' | 'rendering'> & { readonly method: string })[];
  };
  readonly body: SavedBody;
}

export interface SavedRequest extends Omit<QueuedRequest, 'headers' | 'body' | 'data'> {
  readonly data?: unknown;
  /** These two are saved only for a callback that reads `page.request`. */
  readonly headers?: QueuedRequest['headers'];
  readonly body?: SavedBody;
}

/** All that a callback gets. An error callback has a `failure` in place of a `response`. */
export interface SnapshotInput {
  readonly request: SavedRequest;
  readonly failure?: Failure;
  readonly files?: readonly DownloadedFile[];
  readonly response?: SavedResponse;
}

export interface SnapshotOutput {
  readonly items: readonly unknown[];
  /** The items that the schema refused. */
  readonly invalid: readonly unknown[];
  readonly requests: readonly unknown[];
}

export const OUTPUT_LISTS = ['items', 'invalid', 'requests'] as const;

export interface PageSnapshot extends SnapshotInput, SnapshotOutput {
  /** The method that was called. */
  readonly callback: string;
  /** Fields that differ from one run to the next, such as `items.at`, and so are left out. */
  readonly varying?: readonly string[];
}

/** What holds for all of a spider's snapshots. */
export interface SnapshotIndex {
  readonly spider: string;
  /** From the project's folder, for a spider that is not in `spiders/`. */
  readonly file?: string;
  readonly args: Readonly<Record<string, string>>;
  /** Those that the crawl was given from outside the project's files. */
  readonly settings: Partial<EncodingSettings>;
  /** The callbacks need state that `start()` sets. */
  readonly runsStart: boolean;
  /** The files, in the order in which they are replayed. */
  readonly snapshots: readonly string[];
}

/** A copy of plain data, with `change` applied to each value that is neither a list nor an object. */
function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((each) => mapLeaves(each, change));
  if (!isRecord(value)) return change(value);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [change(name), mapLeaves(each, change)]));
}

/** The names of fields count as strings too. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? change(leaf) : leaf)) as Value;
}

/** Callback data may hold a bigint, which JSON can't. */
export function saveData(data: string | undefined): unknown {
  if (data === undefined) return undefined;
  return mapLeaves(parseData(data), (leaf) => (typeof leaf === 'bigint' ? { weirBigint: String(leaf) } : leaf));
}

export function restoreData(data: unknown): string | undefined {
  if (data === undefined) return undefined;
  return stringifyData(data, (_, value) =>
    isRecord(value) && typeof value.weirBigint === 'string' ? BigInt(value.weirBigint) : value,
  );
}
