/** What the rules of link spiders and of sitemap spiders share. */
import {
  describe,
  type Kind,
  listOf,
  type OneOrMany,
  optionChecker,
  type OptionKinds,
} from '../../document/page/arguments.js';
import { isMatch } from '../../document/page/strings.js';
import type { AnyCallback } from '../../document/request/request.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { checkedRender } from './render.js';
import { methodNameOf, type Spider } from './spider.js';

export type Patterns = OneOrMany<string | RegExp>;

export const METHOD: Kind = {
  expected: 'a method of the spider, such as this.product',
  accepts: (value) => typeof value === 'function',
};

export const WHOLE_NUMBER: Kind = { expected: 'a whole number', accepts: Number.isSafeInteger };

export function matchesAny(patterns: Patterns | undefined, url: string): boolean {
  return listOf(patterns).some((pattern) => isMatch(typeof pattern === 'string' ? new RegExp(pattern) : pattern, url));
}

export function isAllowedBy({ allow, deny }: { allow?: Patterns; deny?: Patterns }, url: string): boolean {
  return (listOf(allow).length === 0 || matchesAny(allow, url)) && !matchesAny(deny, url);
}

/** `tryOut` throws if a rule's patterns or selectors are wrong. */
export function checkRules<Rule extends { readonly callback?: AnyCallback; readonly render?: unknown }>(
  spider: Spider,
  field: string,
  rules: readonly Rule[],
  kinds: OptionKinds<Rule>,
  tryOut: (rule: Rule) => void,
): void {
  const given: unknown = rules;
  if (!Array.isArray(given)) throw new UsageError(`${field} must be a list, not ${describe(given)}.`);
  const check = optionChecker<Rule>('a rule', kinds);
  for (const [index, rule] of rules.entries()) {
    try {
      check(rule);
      if (Object.hasOwn(rule, 'callback') && rule.callback === undefined)
        throw new TypeError('Its callback is undefined. Is the name misspelt, or is it a field declared further down?');
      if (rule.callback !== undefined) methodNameOf(spider, rule.callback);
      checkedRender(rule.render);
      tryOut(rule);
    } catch (error) {
      throw new UsageError(`${field}[${index}]: ${messageOf(error)}`);
    }
  }
}
