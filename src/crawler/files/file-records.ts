/** What a run keeps of each file that its items name. docs/internals/store.md describes it. */
import type { Failure } from '../../document/request/request.js';

/** By the fingerprint of the file's request. */
export const FILES_TOPIC = 'files';
/** Each file's name, by its SHA-256. */
export const FILE_NAMES_TOPIC = 'fileNames';

/** What asks a server whether a file has changed. Each holds for one place, of which it has a digest. */
export interface FileValidators {
  readonly etag?: readonly [value: string, path: string];
  readonly lastModified?: readonly [value: string, url: string];
}

export interface KeptFileRecord extends FileValidators {
  /** In the file store. */
  readonly name: string;
  readonly path: string;
  readonly sha256: string;
  readonly bytes: number;
}

export interface FailedFileRecord {
  readonly failure: Failure;
  /** The first page that asked for it. */
  readonly from: string;
  readonly callback: string;
}

export type FileRecord = KeptFileRecord | FailedFileRecord;

export function isKept(record: FileRecord | undefined): record is KeptFileRecord {
  return record !== undefined && 'name' in record;
}
