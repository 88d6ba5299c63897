import { type Rules, text } from '../../util/setting-rules.js';

/** A `Keyv`, or one of its storage adapters. */
export interface PageStore {
  get(key: string): unknown;
  set(key: string, value: string): unknown;
  delete(key: string): unknown;
}

export interface StoreSettings {
  /** A keyv store that holds the pages in place of the file in `dataDir`. */
  pageStore: PageStore | null;
  /** The folder for downloaded files, under the project's root, or `s3://bucket/folder`. */
  filesStore: string;
}

function isPageStore(value: unknown): value is PageStore {
  const has = (method: string): boolean => typeof Reflect.get(Object(value), method) === 'function';
  return ['get', 'set', 'delete', 'clear'].every(has);
}

export const STORE_RULES: Rules<StoreSettings> = {
  pageStore: {
    fallback: null,
    expected: 'a keyv store, given in code, such as new KeyvRedis(url), or "none"',
    read: (value) => (value === null || value === 'none' ? null : isPageStore(value) ? value : undefined),
    secret: true,
  },
  filesStore: text('files'),
};
