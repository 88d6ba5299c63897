import type { ResponseHead } from '../downloader/faults.js';
import { headerOf } from '../model/queued-request.js';

const LONGEST_BACKOFF_MS = 60_000;

/** Doubles with each failed try. The jitter keeps requests that failed together from returning together. */
export function backoffMs(retryDelayMs: number, failedTries: number): number {
  const mean = Math.min(retryDelayMs * 2 ** (failedTries - 1), Math.max(retryDelayMs, LONGEST_BACKOFF_MS));
  return mean * (0.5 + Math.random());
}

/** RFC 9110, 5.6.7. Each of the three forms starts with the day's name and is in GMT, though asctime doesn't say so. */
function readDate(text: string): number {
  if (/^\d{4}-\d\d-\d\dT/.test(text)) return Date.parse(text);
  if (!/\d\d:\d\d/.test(text)) return NaN;
  return Date.parse(/(?:GMT|UTC?|[+-]\d{4})$/.test(text) ? text : `${text} GMT`);
}

/** The wait that a response's Retry-After asks for. A date counts from the server's own clock, which may be off. */
export function retryAfterMs(head: ResponseHead, now: number): number | undefined {
  const value = headerOf(head, 'retry-after')?.trim() ?? '';
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000;
  const serverNow = readDate(headerOf(head, 'date') ?? '');
  const ms = readDate(value) - (Number.isNaN(serverNow) ? now : serverNow);
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

export function afterTries(message: string, tries: number): string {
  return tries === 1 ? message : `${message}, after ${tries} tries`;
}
