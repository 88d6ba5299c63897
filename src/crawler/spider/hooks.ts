/** How weir's own kinds of spider reach the runner, in ways that a subclass can't override by accident. */
import type { Page } from '../../document/page/page.js';
import type { Request } from '../../document/request/request.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Notice } from '../model/response.js';

export const KIND_HOOKS: unique symbol = Symbol.for('weir.kindHooks');

export interface KindHooks {
  /** Throws if what the spider declares is wrong. */
  check(): void;
  /** The method that gets the page, if that is not the one that the request named. */
  callbackFor?(page: Page, request: QueuedRequest): string | undefined;
  /** Requests to add to those that the page's callback yielded. */
  requestsAfter?(page: Page, request: QueuedRequest): Iterable<Request>;
  /** A callback whose responses only point to where the crawl starts, and so don't count as pages. */
  readonly signpost?: string;
}

export function hooksOf(spider: object): KindHooks | undefined {
  return Reflect.get(spider, KIND_HOOKS) as KindHooks | undefined;
}

const notices: WeakMap<Page, Notice[]> = new WeakMap();

export function addNotice(page: Page, notice: Notice): void {
  notices.set(page, [...noticesAddedTo(page), notice]);
}

export function noticesAddedTo(page: Page): readonly Notice[] {
  return notices.get(page) ?? [];
}
