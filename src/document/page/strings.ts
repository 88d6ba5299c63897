import { asciiLowerCase, words } from '../../util/ascii.js';
import { detached } from '../../util/memoize.js';

/** Whether a list such as `rel` holds `keyword`, in any case. */
export function hasKeyword(list: string | null, keyword: string): boolean {
  return list !== null && words(asciiLowerCase(list)).includes(keyword);
}

/** Unlike `test`, this keeps no state in a pattern with the `g` flag. */
export function isMatch(pattern: RegExp, text: string): boolean {
  return text.search(pattern) !== -1;
}

/** The groups of every match in `texts`, or the matches themselves if the pattern has no groups. */
export function captures(pattern: string | RegExp, texts: readonly string[]): string[] {
  const flags = typeof pattern === 'string' ? '' : pattern.flags.replace('g', '');
  const everyMatch = new RegExp(pattern, `${flags}g`);
  const found: string[] = [];
  for (const text of texts) {
    for (const match of text.matchAll(everyMatch)) {
      for (let group = Math.min(1, match.length - 1); group < match.length; group++)
        found.push(detached(match[group] ?? ''));
    }
  }
  return found;
}
