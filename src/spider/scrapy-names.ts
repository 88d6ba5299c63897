import { UsageError } from '../model/errors.js';

/** Members of Scrapy's spiders, which would otherwise be ignored without a word. */
const OWN_NAMES: Readonly<Record<string, string>> = {
  start_urls: 'startUrls',
  start_requests: 'start()',
  startRequests: 'start()',
  allowed_domains: 'allowedDomains',
  custom_settings: 'settings',
  customSettings: 'settings',
  handle_httpstatus_list: 'acceptStatuses',
  parse_start_url: 'parse()',
  parseStartUrl: 'parse()',
  sitemap_urls: 'sitemapUrls',
  sitemap_rules: 'sitemapRules',
  sitemap_follow: 'sitemapFollow',
  sitemap_filter: 'sitemapFilter()',
  sitemap_alternate_links: 'sitemapAlternateLinks',
};

export function refuseScrapyNames(spider: object): void {
  for (const [name, own] of Object.entries(OWN_NAMES))
    if (name in spider) throw new UsageError(`The spider has ${name}, which weir would ignore. Call it ${own}.`);
}
