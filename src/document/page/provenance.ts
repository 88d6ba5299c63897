import { WeirError } from '../../util/errors.js';
import type { Request } from '../request/request.js';

/** How a crawl came to a page. */
export interface Provenance {
  readonly depth: number;
  readonly redirects: readonly string[] | undefined;
  /** Few callbacks ask for it. */
  readonly buildRequest: () => Request;
}

/** Ends a callback that has called `page.retry()`. */
export class RetryError extends WeirError {
  override name: string = 'RetryError';
}
