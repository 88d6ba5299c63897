/* oxlint-disable typescript/unbound-method -- A request only names its callback. */
import { describe, listOf, oneOrMany, type OptionKinds, PATTERN } from '../../../document/page/arguments.js';
import type { Callback } from '../../../document/page/callback.js';
import type { Page } from '../../../document/page/page.js';
import { UrlResolver } from '../../../document/page/url-resolver.js';
import type { Render } from '../../../document/request/render.js';
import { Request } from '../../../document/request/request.js';
import { messageOf, UsageError } from '../../../util/errors.js';
import { parseRobots } from '../../../document/robots/robots.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import { addNotice, KIND_HOOKS, type KindHooks } from '../hooks.js';
import { RENDER } from '../render.js';
import { checkRules, isAllowedBy, METHOD, type Patterns, WHOLE_NUMBER } from '../rules.js';
import { Spider } from '../spider.js';
import { spanOf, readSitemap, type SitemapEntry, startsAsSitemap } from './read.js';

export interface SitemapRule {
  /** The rule takes only URLs in which one of these is found. A string is the source of a RegExp. */
  readonly allow?: Patterns;
  readonly deny?: Patterns;
  /** The default is `parse`. Its data is the entry's date, as written. */
  readonly callback?: Callback<{ lastmod: string | null }>;
  readonly priority?: number;
  /** The default is the spider's `render`. */
  readonly render?: Render;
}

const RULE_KINDS: OptionKinds<SitemapRule> = {
  allow: oneOrMany(PATTERN),
  deny: oneOrMany(PATTERN),
  callback: METHOD,
  priority: WHOLE_NUMBER,
  render: RENDER,
};

/** What sitemaps.org allows a file, uncompressed. */
const PROTOCOL_MAX_BYTES = 52_428_800;
const NO_ROBOTS_FILE = [401, 403, 404, 410];

function compile(patterns: Patterns | undefined): void {
  for (const pattern of listOf(patterns)) RegExp(pattern);
}

function timeOf(since: unknown): number {
  const time = typeof since === 'string' ? spanOf(since)?.start : since instanceof Date ? since.getTime() : undefined;
  if (time !== undefined && !Number.isNaN(time)) return time;
  throw new UsageError(`modifiedSince must be a Date, or text such as "2025-01-31", not ${describe(since)}.`);
}

/** What a sitemap lists as a page may turn out to be another sitemap. */
function callbackFor({ body }: Page, { data }: QueuedRequest): string | undefined {
  return data?.startsWith('{"lastmod":') === true && startsAsSitemap(body) ? 'weirSitemap' : undefined;
}

/** A spider that takes its pages from a site's sitemaps. */
export abstract class SitemapSpider extends Spider {
  /** Sitemaps, indexes, robots.txt files, or the addresses of sites. */
  sitemapUrls: readonly string[] = [];
  /** The first that matches a page's URL takes it. A page that none matches is left out. */
  sitemapRules: readonly SitemapRule[] = [{}];
  /** Of the sitemaps that another lists, read only those in whose URL one of these is found. */
  sitemapFollow: Patterns = [];
  /** Also fetch each page in the other languages that its entry lists. */
  sitemapAlternateLinks: boolean = false;
  /** Leave out entries whose `lastmod` is earlier. Those with no readable date are kept. */
  modifiedSince?: Date | string;
  /** The most that one sitemap may hold once it is uncompressed. */
  maxSitemapBytes: number = PROTOCOL_MAX_BYTES;

  /** Return `false` to leave an entry out. */
  sitemapFilter?(entry: SitemapEntry): boolean;

  override start(): Iterable<Request> | AsyncIterable<Request> {
    return this.#startWith(super.start());
  }

  /** The request for one of `sitemapUrls`, for a `start()` or a callback of your own. */
  sitemapRequest(url: string | URL): Request {
    const request = new Request(url, { callback: this.weirSitemap, render: false });
    const { pathname, search } = new URL(request.url);
    if (pathname !== '/robots.txt' && pathname + search !== '/') return request;
    const robots = new URL(`/robots.txt${search}`, request.url);
    return new Request(robots, { callback: this.weirRobots, acceptStatuses: NO_ROBOTS_FILE, render: false });
  }

  /** @internal Stored requests name this method and the next, so the names must stay, and be no user's. */
  *weirRobots({ body, status, url }: Page): Iterable<Request> {
    const urls = new UrlResolver(url, undefined, 'utf-8');
    const listed = NO_ROBOTS_FILE.includes(status) ? [] : parseRobots(body).sitemaps;
    const sitemaps = listed.flatMap((written) => urls.link(written) ?? []);
    if (sitemaps.length === 0) sitemaps.push(new URL('/sitemap.xml', url).href);
    for (const sitemap of sitemaps) yield new Request(sitemap, { callback: this.weirSitemap, render: false });
  }

  /** @internal */
  async *weirSitemap(page: Page): AsyncIterable<Request> {
    const { entries, isIndex = false, unreadable, isCutShort } = await readSitemap(page, this.maxSitemapBytes);
    if (unreadable > 0) {
      const message = `${unreadable} of its entries had no http or https URL`;
      addNotice(page, { label: 'with unreadable sitemap entries', message });
    }
    const isPartial = isCutShort || page.body.length === 0;
    if (isCutShort)
      addNotice(page, {
        label: 'with a sitemap cut short',
        message: 'it is cut short, so pages may be missing',
        isPartial,
      });
    else if (entries.length + unreadable === 0)
      addNotice(page, { label: 'with an empty sitemap', message: 'the sitemap lists nothing', isPartial });
    const since = this.modifiedSince === undefined ? -Infinity : timeOf(this.modifiedSince);
    for (const entry of entries) {
      const isOld = since !== -Infinity && (spanOf(entry.lastmod ?? '')?.end ?? Infinity) <= since;
      if (!isOld && this.#passesFilter(entry)) yield* this.#requestsFor(entry, isIndex);
    }
  }

  /** @internal */
  get [KIND_HOOKS](): KindHooks {
    return { check: () => this.#check(), callbackFor, signpost: 'weirRobots' };
  }

  async *#startWith(others: Iterable<Request> | AsyncIterable<Request>): AsyncIterable<Request> {
    for (const url of this.sitemapUrls) yield this.sitemapRequest(url);
    yield* others;
  }

  #passesFilter(entry: SitemapEntry): boolean {
    const verdict: unknown = this.sitemapFilter === undefined || this.sitemapFilter(entry);
    if (typeof verdict === 'boolean') return verdict;
    throw new TypeError(`sitemapFilter() takes one entry and must return true or false, not ${describe(verdict)}.`);
  }

  *#requestsFor({ url, lastmod, isSitemap, alternates }: SitemapEntry, isIndexed: boolean): Iterable<Request> {
    if (isSitemap && !isAllowedBy({ allow: this.sitemapFollow }, url)) return;
    // A name proves little, so an entry that a rule takes is sent as a page, and its bytes decide.
    if (isIndexed || (isSitemap && !this.sitemapRules.some((rule) => isAllowedBy(rule, url)))) {
      yield new Request(url, { callback: this.weirSitemap, render: false });
      return;
    }
    for (const each of this.sitemapAlternateLinks ? [url, ...alternates] : [url]) {
      const rule = this.sitemapRules.find((candidate) => isAllowedBy(candidate, each));
      if (rule === undefined) continue;
      const { callback, priority, render } = rule;
      yield new Request(each, { callback, priority, render, data: { lastmod } });
    }
  }

  #check(): void {
    const { sitemapUrls, sitemapFollow, maxSitemapBytes, modifiedSince } = this;
    if (!Array.isArray(sitemapUrls))
      throw new UsageError(`sitemapUrls must be a list of URLs, in square brackets, not ${describe(sitemapUrls)}.`);
    if ('rules' in this) throw new UsageError('A SitemapSpider has sitemapRules. rules belongs to CrawlSpider.');
    checkRules(this, 'sitemapRules', this.sitemapRules, RULE_KINDS, ({ allow, deny }) =>
      [allow, deny].forEach(compile),
    );
    if (this.sitemapRules.length === 0)
      throw new UsageError('sitemapRules is empty. Leave it out to send every page to parse().');
    if (!oneOrMany(PATTERN).accepts(sitemapFollow))
      throw new UsageError(`sitemapFollow must be a list of patterns, not ${describe(sitemapFollow)}.`);
    try {
      compile(sitemapFollow);
    } catch (error) {
      throw new UsageError(`sitemapFollow: ${messageOf(error)}`);
    }
    if (!Number.isSafeInteger(maxSitemapBytes) || maxSitemapBytes < 1)
      throw new UsageError(`maxSitemapBytes must be a whole number, 1 or more, not ${describe(maxSitemapBytes)}.`);
    if (modifiedSince !== undefined) timeOf(modifiedSince);
  }
}
