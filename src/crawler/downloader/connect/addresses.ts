/** Tells the addresses of the public internet from those that only the crawler's own network can reach. */
import { BlockList, isIP } from 'node:net';

export type AddressKind = 'public' | 'loopback' | 'private' | 'link-local' | 'reserved';

function buildRanges(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network, bits] = range.split('/');
    list.addSubnet(network, Number(bits), familyOf(network));
  }
  return list;
}

export function familyOf(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}

/** From IANA's registries of special-purpose addresses. Connecting to 0.0.0.0 or :: reaches this machine. */
const KINDS: readonly (readonly [AddressKind, BlockList])[] = [
  ['loopback', buildRanges('127.0.0.0/8', '0.0.0.0/8', '::/127')],
  ['private', buildRanges('10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7', 'fec0::/10')],
  ['link-local', buildRanges('169.254.0.0/16', 'fe80::/10')],
  ['reserved', buildRanges('192.0.0.0/24', '198.18.0.0/15', '224.0.0.0/3', '2001::/32', '2001:2::/48')],
];
const GLOBAL_IPV6 = buildRanges('2000::/3');

/** The ranges that carry an IPv4 address, and the 16-bit group where it starts: mapped, translated, NAT64, 6to4. */
const CARRIERS: readonly (readonly [BlockList, number])[] = [
  [buildRanges('::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96'), 6],
  [buildRanges('2002::/16'), 1],
];

function parseGroups(ipv6: string): number[] {
  const [before, after = []] = new URL(`http://[${ipv6}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => (half === '' ? [] : half.split(':').map((group) => Number.parseInt(group, 16))));
  return [...before, ...Array.from({ length: 8 - before.length - after.length }, () => 0), ...after];
}

function carriedIpv4(ipv6: string): string | undefined {
  const start = CARRIERS.find(([range]) => range.check(ipv6, 'ipv6'))?.[1];
  if (start === undefined) return undefined;
  const [high, low] = parseGroups(ipv6).slice(start);
  return [high >> 8, high & 0xff, low >> 8, low & 0xff].join('.');
}

/** What is no address at all counts as reserved. */
export function kindOfAddress(written: string): AddressKind {
  const [bare] = written.split('%', 1);
  if (isIP(bare) === 0) return 'reserved';
  const address = (familyOf(bare) === 'ipv6' ? carriedIpv4(bare) : undefined) ?? bare;
  const family = familyOf(address);
  const kind = KINDS.find(([, ranges]) => ranges.check(address, family))?.[0];
  return kind ?? (family === 'ipv4' || GLOBAL_IPV6.check(address, family) ? 'public' : 'reserved');
}

/** Where a socket goes. */
export interface Endpoint {
  /** A name, or an address without brackets. */
  readonly host: string;
  readonly port: number;
}

export function withoutBrackets(hostname: string): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
}

/** The URL parser has already turned every spelling of an address, such as 0x7f.1, into the usual one. */
export function endpointOf({ hostname, port, protocol }: URL): Endpoint {
  return { host: withoutBrackets(hostname), port: port === '' ? (protocol === 'https:' ? 443 : 80) : Number(port) };
}

export function formatAuthority({ host, port }: Endpoint): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function withoutFinalDot(host: string): string {
  return host.endsWith('.') ? host.slice(0, -1) : host;
}

/** Whether `host` is `domain` or a name under it. */
export function isWithin(host: string, domain: string): boolean {
  return `.${withoutFinalDot(host)}`.endsWith(`.${domain}`);
}
