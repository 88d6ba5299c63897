import type { LimitName, Stats } from '../model/stats.js';
import type { CrawlSettings } from '../spider/crawl-settings.js';

export type LimitSettings = Readonly<Pick<CrawlSettings, LimitName>>;

export const NO_LIMITS: LimitSettings = { maxPages: null, maxItems: null, maxTimeMs: null, maxErrors: null };

/** Limits count from the start of the command, so that running it again goes on for as much again. */
export class Limits {
  private readonly lastPage: number;
  private readonly lastItem: number;
  private readonly lastError: number;

  constructor(
    { maxPages, maxItems, maxErrors }: LimitSettings,
    private readonly stats: Stats,
  ) {
    this.lastPage = stats.pages + (maxPages ?? Infinity);
    this.lastItem = stats.items + (maxItems ?? Infinity);
    this.lastError = stats.errors + (maxErrors ?? Infinity);
  }

  get pagesLeft(): number {
    return this.lastPage - this.stats.pages;
  }

  get hasAllItems(): boolean {
    return this.stats.items >= this.lastItem;
  }

  get reached(): LimitName | undefined {
    if (this.pagesLeft <= 0) return 'maxPages';
    if (this.hasAllItems) return 'maxItems';
    return this.stats.errors >= this.lastError ? 'maxErrors' : undefined;
  }
}
