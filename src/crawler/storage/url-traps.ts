/** Links that lead on for ever, because each adds to its own URL what that has already. */
import { originOf } from '../../util/urls.js';
import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';

/** Shallower links are not looked at, which spares most crawls all cost. */
const LEAST_DEPTH = 3;
/** A trap with several links on each page has too many ways through it for a limit on each way to end it. */
const LINKS_PER_STEP = 5;
/** A URL within a URL is escaped once more at each step. */
const SEPARATOR = /%(?:25)*[\da-f]{2}|[^a-z\d]/i;
/** So much of a deep URL is the same as its page's parent's. */
const URL_START = 24;
const JSON_TEXT = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const RUN = /(.{1,8}?)\1{3,}/g;

function countsOf(parts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const part of parts) if (part !== '') counts.set(part, (counts.get(part) ?? 0) + 1);
  return counts;
}

/** Without its origin and fragment. */
function targetOf(url: string): string {
  const fragment = url.indexOf('#');
  return url.slice(url.indexOf('/', url.indexOf('//') + 2), fragment === -1 ? undefined : fragment);
}

/** Counts its segments and parameters. */
function partsOf(url: string): Map<string, number> {
  return countsOf(targetOf(url).split(/[/?&;]/));
}

export function addsNewPart(url: string, parentUrl: string): boolean {
  const known = partsOf(parentUrl);
  return [...partsOf(url).keys()].some((part) => !known.has(part));
}

/** Whether a page has several items that the page before it had not. A value that holds the page's URL is no news. */
export function hasNewItems(items: readonly string[], parentItems: string, url: string): boolean {
  const start = targetOf(url)
    .replace(/^[^?]*\?/, '')
    .slice(0, URL_START);
  const essenceOf = (item: string): string => item.replaceAll(JSON_TEXT, (text) => (text.includes(start) ? '' : text));
  const known = new Set(parentItems.split('\n').map(essenceOf));
  return new Set(items.map(essenceOf).filter((item) => !known.has(item))).size > 1;
}

/** How often the target's commonest word stands in it, or a short text follows itself. */
function repeatsIn(target: string): number {
  let most = 0;
  for (const count of countsOf(target.split(SEPARATOR)).values()) most = Math.max(most, count);
  for (let run = RUN.exec(target); run !== null; run = RUN.exec(target))
    most = Math.max(most, run[0].length / run[1].length);
  return most;
}

/**
 * If a link adds nothing new to its page's URL, and has a parameter twice or a segment three times,
 * gives the URL up to its first repeated part.
 */
function loopOf(url: string, parentUrl: string): string | undefined {
  const [own, parent] = [partsOf(url), partsOf(parentUrl)];
  let isLoop = false;
  for (const [part, count] of own) {
    const before = parent.get(part);
    if (before === undefined) return undefined;
    // Numbers repeat by chance, as in /7/7/7.
    isLoop ||= count > before && count > (part.includes('=') ? 1 : 2) && /\D/.test(part);
  }
  if (!isLoop) return undefined;
  const parts = [...own.keys()];
  return originOf(url) + parts.slice(0, parts.findIndex((part) => own.get(part) !== 1) + 1).join('/');
}

export class UrlTraps {
  constructor(
    private readonly maxGrowth: number,
    /** How many links have been followed into each loop. */
    private readonly loops: KeyValueState<number>,
  ) {}

  /**
   * Sets the link's `growth`, which rises with each link on its way that repeats something more than any before it. A
   * copy would have another shape, for which V8 would compile all the engine again.
   */
  measure(link: QueuedRequest, parent: QueuedRequest): void {
    const { growth } = parent;
    const repeats =
      link.depth >= LEAST_DEPTH && link.url.length > parent.url.length ? repeatsIn(targetOf(link.url)) : 0;
    link.growth = repeats <= (growth?.repeats ?? 1) ? growth : { steps: (growth?.steps ?? 0) + 1, repeats };
  }

  /** Takes a measured link that the run doesn't have. */
  isTrap({ url, growth }: QueuedRequest, parent: QueuedRequest): boolean {
    if (growth === undefined || url.length <= parent.url.length) return false;
    if (growth !== parent.growth && growth.steps + LEAST_DEPTH - 1 > this.maxGrowth) return true;
    const loop = loopOf(url, parent.url);
    if (loop === undefined) return false;
    const key = digestOf(loop);
    const followed = this.loops.get(key) ?? 0;
    if (followed >= this.maxGrowth * LINKS_PER_STEP) return true;
    this.loops.set(key, followed + 1);
    return false;
  }
}
