import { messageOf, UsageError } from '../../util/errors.js';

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

/** Methods of Scrapy's responses and selectors. They stay undefined, so that they are no part of weir's surface. */
const OWN_CALLS: ReadonlyMap<string, string> = new Map([
  ['getall', 'getAll()'],
  ['extract', 'getAll()'],
  ['extract_first', 'get()'],
  ['extractFirst', 'get()'],
  ['re_first', 're(pattern).at(0)'],
  ['reFirst', 're(pattern).at(0)'],
  ['follow_all', 'followAll()'],
  ['urljoin', 'page.resolve(href)'],
]);

/** An error's message, with weir's name for the method if it is about calling one of Scrapy's. */
export function messageWithHint(error: unknown): string {
  const message = messageOf(error);
  const own = OWN_CALLS.get(/\.(\w+) is not a function/.exec(message)?.[1] ?? '');
  return own === undefined ? message : `${message}. In weir, write ${own}.`;
}

export function refuseScrapyNames(spider: object): void {
  for (const [name, own] of Object.entries(OWN_NAMES))
    if (name in spider) throw new UsageError(`The spider has ${name}, which weir would ignore. Call it ${own}.`);
}
