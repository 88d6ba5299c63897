import { inspect } from 'node:util';
import { UsageError } from '../../util/errors.js';

export function isSuccess(status: number): boolean {
  return status >= 200 && status <= 299;
}

/** The server may answer otherwise later, so the response says nothing of the page. */
export function isTransient(status: number): boolean {
  return (status >= 500 && status <= 599) || status === 408 || status === 429;
}

export function readAcceptedStatuses(statuses: unknown): number[] {
  if (!Array.isArray(statuses) || !statuses.every((status): status is number => Number.isInteger(status)))
    throw new UsageError(`acceptStatuses must be a list of numbers, such as [404], not ${inspect(statuses)}.`);
  const transient = statuses.find(isTransient);
  if (transient === undefined) return [...statuses];
  throw new UsageError(
    `acceptStatuses can't hold ${transient}: 5xx, 408 and 429 are retried, and never reach a callback. Use onError to hear of them.`,
  );
}

export function isGone({ status }: { readonly status?: number }): boolean {
  return status === 404 || status === 410;
}
