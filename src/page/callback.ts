import type { Page } from './page.js';

/**
 * A spider's method: a generator, sync or async, of items and requests. The result is typed `void` so that a callback
 * that follows links to itself needs no annotation.
 */
export type Callback<Data = undefined> = (page: Page, data: Data) => void;

/** A callback and its data, which may be left out only if the callback can do without. */
export type CallbackAndData<Data> = undefined extends Data
  ? [callback?: Callback<Data>, data?: NoInfer<Data>]
  : [callback: Callback<Data>, data: NoInfer<Data>];
