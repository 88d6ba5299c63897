/**
 * Items that wait for their files, as plain data. Transforms and the schema get them afterwards, perhaps on another
 * machine or after a resume, so dates, sets and the like keep their types.
 */
import { hash, randomUUID } from 'node:crypto';
import { isRecord } from '../../document/page/arguments.js';
import { type DownloadedFile, FILE_REQUEST, type FileRequest } from '../../document/page/download.js';
import { Queryable } from '../../document/page/selection.js';
import type { WaitingItems } from '../model/executor.js';

type Tagged = readonly [type: string, value?: unknown, rest?: unknown];

export function holdsDownload(value: unknown, seen: Set<object> = new Set()): boolean {
  if (typeof value !== 'object' || value === null || seen.has(value)) return false;
  if (FILE_REQUEST in value) return true;
  if (value instanceof Queryable || ArrayBuffer.isView(value)) return false;
  seen.add(value);
  const members = value instanceof Set || value instanceof Map ? [...value.values()] : Object.values(value);
  return members.some((member) => holdsDownload(member, seen));
}

/** Gathers a callback's items from the first that has a download, so that they keep their order. */
export class WaitingItemList {
  /** The key of what JSON can't hold. No page can know it. */
  private readonly mark: string = randomUUID();
  private readonly items: string[] = [];
  private readonly files: FileRequest[] = [];

  get waiting(): WaitingItems {
    return { mark: this.mark, items: this.items, files: this.files };
  }

  /** `check` throws for a value that no item can hold. Gives the item's JSON and its files' URLs, to be measured. */
  add(item: object, check: (key: string, value: unknown) => unknown): string {
    const { mark, files } = this;
    const first = files.length;
    const tag = (value: unknown): Tagged | undefined => {
      if (typeof value === 'bigint') return ['bigint', String(value)];
      if (typeof value === 'number') return Number.isFinite(value) ? undefined : ['number', String(value)];
      if (typeof value !== 'object' || value === null) return value === undefined ? ['undefined'] : undefined;
      if (value instanceof Date) return ['Date', value.getTime()];
      if (value instanceof URL) return ['URL', value.href];
      if (value instanceof Set) return ['Set', [...value]];
      if (value instanceof Map) return ['Map', [...value]];
      if (!(FILE_REQUEST in value)) return undefined;
      // A spread puts a download's fields among others.
      return ['file', files.push(value[FILE_REQUEST] as FileRequest) - 1, Object.fromEntries(Object.entries(value))];
    };
    const json = JSON.stringify(item, function (this: Record<string, unknown>, key, value: unknown) {
      const tagged = key === mark ? undefined : tag(this[key]);
      return tagged === undefined ? check(key, value) : { [mark]: tagged };
    });
    this.items.push(json);
    return json + JSON.stringify(files.slice(first));
  }
}

function revive([type, value, rest]: Tagged, files: readonly DownloadedFile[]): unknown {
  if (type === 'bigint') return BigInt(value as string);
  if (type === 'number') return Number(value);
  if (type === 'Date') return new Date(value as number);
  if (type === 'URL') return new URL(value as string);
  if (type === 'Set') return new Set(value as unknown[]);
  if (type === 'Map') return new Map(value as [unknown, unknown][]);
  if (type !== 'file') return undefined;
  const { url, ...outcome } = files[value as number];
  const others = rest as Record<string, unknown>;
  return { ...others, url: others.url ?? url, ...outcome };
}

/** For each file, what a stored item has of it. Any other is an empty file, since a schema may ask for one that came. */
export function findStandIns({ files }: WaitingItems, storedItems: readonly string[]): DownloadedFile[] {
  const known = new Map<unknown, DownloadedFile>();
  const collect = (_: string, value: unknown): unknown => {
    if (isRecord(value) && 'sha256' in value && 'path' in value) {
      const { url, path, sha256, bytes, error } = value;
      known.set(url, { url, path, sha256, bytes, ...(error === undefined ? {} : { error }) } as DownloadedFile);
    }
    return value;
  };
  for (const item of storedItems) JSON.parse(item, collect);
  const sha256 = hash('sha256', '');
  return files.map(({ url }) => known.get(url) ?? { url, path: `files/${sha256}.bin`, sha256, bytes: 0 });
}

/** `files` are what came of `waiting.files`, in their order. */
export function* fillItems({ mark, items }: WaitingItems, files: readonly DownloadedFile[]): Iterable<unknown> {
  const reviver = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && mark in value
      ? revive((value as Record<string, Tagged>)[mark], files)
      : value;
  for (const item of items) yield JSON.parse(item, reviver);
}
