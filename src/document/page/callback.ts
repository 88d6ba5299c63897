import { FollowOptions, type RequestOptions } from '../request/request.js';
import type { MadeRequests } from './content.js';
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

/** `undefined` makes room for data. With none after it, it is a misspelt method, whose pages `parse` would get. */
export function requestOptionsOf<Data>(call: MadeRequests['call'], given: CallbackAndData<Data>): RequestOptions {
  const [callback, data] = given;
  if (given.length === 1 && callback === undefined)
    throw new TypeError(`The callback of ${call}() is undefined. Is its name misspelt? For parse(), leave it out.`);
  return call === 'submit' ? { callback, data } : new FollowOptions(callback, data);
}
