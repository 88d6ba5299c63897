import type { Warnings } from './warnings.js';

/** What a file holds, after any decompression. Each call reads from the start. */
export type FileContent = () => AsyncIterable<Buffer> | Iterable<Buffer>;

/** Items as JSON. Each call reads from the start, and gives the same items. */
export type Batches = () => AsyncIterable<readonly string[]>;

export const NO_CONTENT: FileContent = () => [];

/** Old content that has been checked, and is ready to take more items. */
export interface AppendTarget {
  /** How many items it holds already. */
  readonly records: number;
  /** The old content with the items added. Strings stand for their UTF-8. On a resume, `all` has the run's earlier items too. */
  write(batches: Batches, warnings: Warnings, all?: Batches): AsyncIterable<string | Uint8Array>;
}

export interface Exporter {
  /** Set if a file can't be added to, so that a resumed run writes its own file again from the start. */
  readonly isSealed?: true;
  /** Throws `AppendError` if adding items to the content would not give a valid file. */
  open(old: FileContent): Promise<AppendTarget>;
}

/** Its message completes "Can't append to FILE: ...". */
export class AppendError extends Error {}
