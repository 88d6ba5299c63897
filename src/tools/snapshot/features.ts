/** What one call of a callback shows of the spider: its queries that matched, its fields and where its requests go. */
import { isFilled } from '../../crawler/model/item-fields.js';
import { isAllowedBy } from '../../crawler/spider/rules.js';
import type { SitemapRule } from '../../crawler/spider/sitemaps/sitemap-spider.js';
import type { Spider } from '../../crawler/spider/spider.js';
import { isRecord } from '../../document/page/arguments.js';
import type { LinkOptions } from '../../document/page/links.js';
import type { Page } from '../../document/page/page.js';
import type { CallResult } from '../repair/recording/call.js';
import type { QueryCall, SpiderQuery } from '../repair/recording/query.js';

export type FeatureKind = 'callback' | 'query' | 'field' | 'other';

export interface FeatureStep {
  readonly kind: FeatureKind;
  readonly id: string;
  /** For a message. */
  readonly label: string;
  /** Steps of one family may all come from one piece of code, which makes their names from the page. */
  readonly family?: string;
  /** What the spider's source would have, if the name is written there. */
  readonly literal?: string;
}

/** Starts with the callback. A field leads to its nested fields, and a query to those on its results. */
export type FeaturePath = readonly FeatureStep[];

function other(label: string, id: string = label): FeatureStep {
  return { kind: 'other', id, label };
}

function listQuerySteps(query: SpiderQuery): FeatureStep[] {
  const { id, method, text, options, position, parent } = query;
  const family = `${method} ${position?.file}:${position?.line}`;
  const label = text === '' ? `${method}()` : JSON.stringify(text);
  const literal = options === undefined || method === 'links' ? text : undefined;
  const step = { kind: 'query', id, label: `the query ${label}`, family, literal } as const;
  return parent === undefined ? [step] : [...listQuerySteps(parent), step];
}

/** The recording of `links()` has only the parts of the page that were searched. */
function hasMatched({ query, found }: QueryCall, page: Page | undefined): boolean {
  if (found.every((result) => result === '')) return false;
  if (query.method !== 'links' || page === undefined) return true;
  return page.links({ ...(query.options as LinkOptions), within: query.text === '' ? [] : query.text }).length > 0;
}

function* listFields(value: unknown, path: FeaturePath): Iterable<FeaturePath> {
  if (Array.isArray(value)) for (const each of value) yield* listFields(each, path);
  else if (isRecord(value))
    for (const [name, each] of Object.entries(value))
      yield* listFields(each, [
        ...path,
        { kind: 'field', id: name, label: `the field ${name}`, family: '', literal: name },
      ]);
  else if (typeof value === 'boolean') yield [...path, other(`the value ${value}`)];
  else if (isFilled(value)) yield path;
}

export function* listFeatures(spider: Spider, result: CallResult): Iterable<FeaturePath> {
  const { callback, page, calls, output, failure, files = [] } = result;
  const root: FeatureStep = { kind: 'callback', id: callback, label: `${callback}()` };
  yield [root, other(failure === undefined ? `status ${page?.status}` : `a failure of kind ${failure.kind}`)];
  const matched = new Set<SpiderQuery>();
  for (const call of calls) if (!matched.has(call.query) && hasMatched(call, page)) matched.add(call.query);
  for (const query of matched) yield [root, ...listQuerySteps(query)];
  for (const item of output.items) yield* listFields(JSON.parse(item), [root]);
  if ((output.invalid ?? []).length > 0) yield [root, other('an invalid item')];
  if ((output.dropped ?? 0) > 0) yield [root, other('a dropped item')];
  if (files.some(({ error }) => error !== undefined)) yield [root, other('a failed download')];
  const rules = (Reflect.get(spider, 'sitemapRules') ?? []) as readonly SitemapRule[];
  for (const { callback: target, method, url } of output.requests) {
    const rule = callback === 'weirSitemap' ? rules.findIndex((each) => isAllowedBy(each, url)) : -1;
    yield [root, other(`a request for ${target}()`, `${method} ${target} ${rule}`)];
  }
}
