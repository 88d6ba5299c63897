/** The ways in which a request gives no response. Any other error stops the run. */
import type { Failure, FailureKind } from '../../document/request/request.js';
import type { CallbackOutput } from './executor.js';

/** Thrown when a request has no page. The run goes on. */
export class FetchError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly reason: string = message,
    readonly status?: number,
  ) {
    super(message);
  }

  static ofStatus(status: number): FetchError {
    return new FetchError('status', `HTTP ${status}`, `HTTP ${status}`, status);
  }

  toFailure(url: string): Failure {
    const { kind, reason, message, status } = this;
    return { kind, url, reason, message, ...(status === undefined ? {} : { status }) };
  }
}

/** The site answered with a challenge or a denial. Its `status` tells it from a request that weir itself blocked. */
export class BlockError extends FetchError {
  constructor(reason: string, status: number) {
    super('blocked', `the site blocked it (${reason}, HTTP ${status})`, reason, status);
  }
}

/** Thrown for a request that can't go on now. It returns to its slot, and nothing is recorded. */
export class Postponed extends Error {
  /** `mayBeSent` is for a request whose worker was lost. */
  constructor(
    readonly ms: number = 0,
    readonly mayBeSent: boolean = false,
  ) {
    super('The request must wait.');
  }
}

/** Thrown by middleware that ends a request with no page and no failure. `output` is committed in its place. */
export class IgnoreRequest extends Error {
  constructor(readonly output: CallbackOutput) {
    super('The request gives no page.');
  }
}
