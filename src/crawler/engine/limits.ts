import type { CrawlSettings } from '../spider/crawl-settings.js';
import type { Stats } from './stats.js';

export type LimitName = 'maxPages' | 'maxItems' | 'maxTimeMs' | 'maxErrors';
export type LimitSettings = Readonly<Pick<CrawlSettings, LimitName>>;

export const NO_LIMITS: LimitSettings = { maxPages: null, maxItems: null, maxTimeMs: null, maxErrors: null };

/** Limits count from the start of the command, so that running it again goes on for as much again. */
export class Limits {
  private readonly lastPage: number;
  private readonly lastItem: number;
  private readonly lastError: number;

  constructor(
    { maxPages, maxItems, maxErrors }: LimitSettings,
    private readonly summary: Stats,
  ) {
    this.lastPage = summary.pages + (maxPages ?? Infinity);
    this.lastItem = summary.items + (maxItems ?? Infinity);
    this.lastError = summary.errors + (maxErrors ?? Infinity);
  }

  get pagesLeft(): number {
    return this.lastPage - this.summary.pages;
  }

  get hasAllItems(): boolean {
    return this.summary.items >= this.lastItem;
  }

  get reached(): LimitName | undefined {
    if (this.pagesLeft <= 0) return 'maxPages';
    if (this.hasAllItems) return 'maxItems';
    return this.summary.errors >= this.lastError ? 'maxErrors' : undefined;
  }
}
