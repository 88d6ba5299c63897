import { BlockList, isIP, isIPv6 } from 'node:net';
import { type Endpoint, familyOf, isWithin, withoutBrackets, withoutFinalDot } from './addresses.js';

type Matcher = (endpoint: Endpoint) => boolean;

function rangeMatcher(network: string, bits: number): Matcher | undefined {
  if (isIP(network) === 0 || bits > (isIPv6(network) ? 128 : 32)) return undefined;
  const range = new BlockList();
  range.addSubnet(network, bits, familyOf(network));
  return ({ host }) => isIP(host) !== 0 && range.check(host, familyOf(host));
}

function hostMatcher(written: string): Matcher | undefined {
  const hostname = /[/?#@*]/.test(written) ? undefined : URL.parse(`http://${written}`)?.hostname;
  if (hostname === undefined) return undefined;
  const listed = withoutFinalDot(withoutBrackets(hostname));
  return isIP(listed) === 0 ? ({ host }) => isWithin(host, listed) : rangeMatcher(listed, isIPv6(listed) ? 128 : 32);
}

function parsePattern(pattern: string): Matcher | undefined {
  if (pattern === '*') return () => true;
  const range = /^(.+)\/(\d+)$/.exec(pattern);
  if (range !== null) return rangeMatcher(withoutBrackets(range[1]), Number(range[2]));
  if (isIPv6(pattern)) return hostMatcher(`[${pattern}]`);
  const matchesHost = hostMatcher(pattern.replace(/^\*?\./, ''));
  const port = /:(\d+)$/.exec(pattern)?.[1];
  if (matchesHost === undefined || port === undefined) return matchesHost;
  return (endpoint) => endpoint.port === Number(port) && matchesHost(endpoint);
}

export function isHostPattern(pattern: string): boolean {
  return parsePattern(pattern) !== undefined;
}

/** Patterns as NO_PROXY has them: `*`, a domain with its subdomains, an address (each with a port or not), a range. */
export class HostList {
  private readonly matchers: readonly Matcher[];

  constructor(patterns: readonly string[]) {
    this.matchers = patterns.flatMap((pattern) => parsePattern(pattern) ?? []);
  }

  has(endpoint: Endpoint): boolean {
    return this.matchers.some((matches) => matches(endpoint));
  }
}
