/** Whether a page asks every robot not to follow its links. */
import { Name } from '../tree/known-names.js';
import type { Content } from './content.js';
import type { ElementSearch } from './scan.js';
import { hasKeyword } from './strings.js';

const NOFOLLOW = /(?:^|,)\s*none\s*(?:,|$)|\bnofollow\b/i;
/** `googlebot:` addresses the rest of a header to that robot. These directives have a colon of their own. */
const ROBOT_NAME = /(?:^|,)\s*(?!max-|unavailable_after|robots\s*:)[a-z][\w.-]*\s*:/i;

const ROBOTS_NOFOLLOW: ElementSearch<true> = {
  name: Name.Meta,
  read: (attribute) => (hasKeyword(attribute('name'), 'robots') && NOFOLLOW.test(attribute('content') ?? '')) || null,
};

export function isNofollow(content: Content): boolean {
  const isInHeader = content.headerLines.some(
    ([name, value]) => name === 'x-robots-tag' && NOFOLLOW.test(value.split(ROBOT_NAME, 1)[0]),
  );
  return isInHeader || content.search(ROBOTS_NOFOLLOW).length > 0;
}
