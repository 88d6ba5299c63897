import { WeirError } from '../../util/errors.js';
import { Pattern, type RobotsPath, toRobotsPath } from './patterns.js';
import { readRecords } from './records.js';

export { ROBOTS_MAX_BYTES } from './records.js';

/** A robots.txt file. An `agent` is a crawler's name, or a whole User-Agent that starts with it. */
export interface Robots {
  /** Takes an absolute URL, or a path with its query. */
  allows(url: string | URL, agent: string): boolean;
  /** The Crawl-delay for the agent, or `null` if it has none. */
  crawlDelayMs(agent: string): number | null;
  /** As written, in order, without repeats. */
  readonly sitemaps: readonly string[];
}

interface Rule {
  readonly allows: boolean;
  readonly pattern: Pattern;
}

/** All that the file says to one agent. */
interface Audience {
  readonly groups: Set<readonly Rule[]>;
  readonly pacings: Set<Pacing>;
}

/** Shared by a run of User-agent lines. A Crawl-delay ends such a run but not its group (RFC 9309, 2.2.4). */
interface Pacing {
  delayMs: number | null;
}

const EVERYONE = '*';

function readToken(name: string): string | undefined {
  return /^(?:[\w-]+|\*(?!\S))/.exec(name)?.[0].toLowerCase();
}

/** "Mozilla/5.0 (compatible; ShopBot/1.0)" is ShopBot. */
function readProduct(agent: string): string | undefined {
  return readToken(/\bcompatible; *(.+)/i.exec(agent)?.[1] ?? agent.trim());
}

function parseDelay(value: string): number | null {
  const seconds = /^\+?(?:\d+(?:[.,]\d*)?|\.\d+)/.exec(value)?.[0];
  return seconds === undefined ? null : Math.round(Number(seconds.replace(',', '.')) * 1000);
}

function longer(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}

function toRobotsPathUrl(url: string | URL): RobotsPath {
  const written = String(url);
  const parsed = URL.parse(written.startsWith('/') ? `http://host${written}` : written);
  if (parsed === null || parsed.host === '')
    throw new WeirError('allows() needs an absolute URL, or a path that starts with "/".');
  // `search` is empty for a bare "?", which a rule can name.
  const [address] = parsed.href.split('#', 1);
  return toRobotsPath(parsed.pathname + (parsed.search === '' && address.endsWith('?') ? '?' : parsed.search));
}

/** The longest rule that matches decides, and Allow wins a tie. */
function isAllowed(groups: Iterable<readonly Rule[]>, target: RobotsPath): boolean {
  let allowed = true;
  let longest = 0;
  for (const rules of groups) {
    for (const { allows, pattern } of rules) {
      const wouldWin = pattern.length > longest || (pattern.length === longest && allows);
      if (wouldWin && pattern.matches(target)) [allowed, longest] = [allows, pattern.length];
    }
  }
  return allowed;
}

/** Reads a robots.txt file by RFC 9309. Any input is a valid file: what can't be read is skipped. */
export function parseRobots(file: string | Uint8Array): Robots {
  const audiences = new Map<string, Audience>();
  const sitemaps = new Set<string>();
  let rules: Rule[] = [];
  let pacing: Pacing = { delayMs: null };
  let previous = 'rule';

  for (const [field, value] of readRecords(file)) {
    if (field === 'sitemap') {
      if (value !== '') sitemaps.add(Buffer.from(value, 'latin1').toString());
    } else if (field === 'agent') {
      if (previous === 'rule') rules = [];
      if (previous !== 'agent') pacing = { delayMs: null };
      previous = 'agent';
      const token = readToken(value);
      if (token === undefined) continue;
      const audience = audiences.get(token) ?? { groups: new Set(), pacings: new Set() };
      audience.groups.add(rules);
      audience.pacings.add(pacing);
      audiences.set(token, audience);
    } else if (field === 'delay') {
      pacing.delayMs = longer(pacing.delayMs, parseDelay(value));
      if (previous === 'agent') previous = 'delay';
    } else {
      if (value !== '') rules.push({ allows: field === 'allow', pattern: new Pattern(value) });
      previous = 'rule';
    }
  }

  const audienceOf = (agent: string): Audience | undefined =>
    audiences.get(readProduct(agent) ?? EVERYONE) ?? audiences.get(EVERYONE);
  return {
    allows(url, agent) {
      const target = toRobotsPathUrl(url);
      return target.path === '/robots.txt' || isAllowed(audienceOf(agent)?.groups ?? [], target);
    },
    crawlDelayMs: (agent) =>
      Array.from(audienceOf(agent)?.pacings ?? [], ({ delayMs }) => delayMs).reduce(longer, null),
    sitemaps: [...sitemaps],
  };
}
