/**
 * Resolves the commonest links from their bytes, and remembers the latest. A site's menu is on each of its pages, and
 * its links then need no new string, and give one that V8 has hashed already.
 */
import { isAlwaysPlain } from '../../util/plain-urls.js';
import type { AttributeId } from '../tree/records.js';
import { readAscii } from '../tree/source.js';
import type { Tree } from '../tree/tree.js';
import type { UrlResolver } from './url-resolver.js';

const SLOT_BITS = 10;
const LONGEST_HREF = 500;
const SAMPLED_BYTES = 4;
const SLASH = 0x2f;
const NUMBER_SIGN = 0x23;

const enum Trait {
  Dot = 1,
  /** Shifted right, it meets the dot of what may be a dot segment. */
  Slash = 2,
  NotPlain = 4,
}

const TRAITS = Uint8Array.from({ length: 256 }, (_, byte) => (isAlwaysPlain(byte) ? 0 : Trait.NotPlain));
TRAITS[SLASH] = Trait.Slash;
TRAITS['.'.charCodeAt(0)] = Trait.Dot;
// It may start a character reference.
TRAITS['&'.charCodeAt(0)] = Trait.NotPlain;

/** A slot's URL is its prefix, which is a site or nothing, and then an `href`. */
const hashes = new Int32Array(1 << SLOT_BITS);
const prefixes: string[] = Array.from(hashes, () => '');
const recentUrls: string[] = Array.from(hashes, () => '');

function endsWithBytes(url: string, from: number, bytes: Buffer, start: number, end: number): boolean {
  if (url.length - from !== end - start) return false;
  for (let at = start; at < end; at++) if (url.charCodeAt(from + at - start) !== bytes[at]) return false;
  return true;
}

/** Of the length, the last bytes and a few others. Two links that share it only take each other's slot. */
function hashSample(bytes: Buffer, start: number, end: number): number {
  const length = end - start;
  let hash = length;
  for (let step = 1; step <= SAMPLED_BYTES; step++) {
    const pair = (bytes[Math.max(end - step, start)] << 8) | bytes[end - 1 - ((length * step) >> 3)];
    hash = Math.imul(hash ^ pair, 0x9e3779b1);
  }
  return hash;
}

/** Where the first byte is that `URL` might not copy, or `end`. */
function skipPlain(bytes: Buffer, start: number, end: number): number {
  let at = start;
  for (let previous = 0; at < end; at++) {
    const own = TRAITS[bytes[at]];
    if ((own & (Trait.NotPlain | (previous >> 1))) !== 0) break;
    previous = own;
  }
  return at;
}

/** Gives `undefined` for an `href` that must be decoded first. */
function plainLink(urls: UrlResolver, site: string, bytes: Buffer, start: number, end: number): string | undefined {
  if (end === start || end - start > LONGEST_HREF) return undefined;
  if (bytes[start] === NUMBER_SIGN) return urls.ownLink;
  const isPath = bytes[start] === SLASH && (end === start + 1 || bytes[start + 1] !== SLASH);
  const prefix = isPath ? site : '';
  const hash = hashSample(bytes, start, end);
  const slot = hash >>> (32 - SLOT_BITS);
  const isKnown = hashes[slot] === hash && prefixes[slot] === prefix;
  if (isKnown && endsWithBytes(recentUrls[slot], prefix.length, bytes, start, end)) return recentUrls[slot];

  const plainEnd = skipPlain(bytes, start, end);
  if (plainEnd < end) {
    const dropsRest = bytes[plainEnd] === NUMBER_SIGN && !urls.keepsRoutes;
    return dropsRest ? plainLink(urls, site, bytes, start, plainEnd) : undefined;
  }
  const href = readAscii(bytes, start, end);
  const url = isPath ? prefix + href : urls.joinPlain(href);
  if (url !== undefined && (isPath || url === href)) {
    hashes[slot] = hash;
    prefixes[slot] = prefix;
    recentUrls[slot] = url;
  }
  return url;
}

/** What `urls.link()` gives for an attribute's value. */
export function linkIn(tree: Tree, attribute: AttributeId, urls: UrlResolver): string | null {
  const { site } = urls;
  const plain =
    site === undefined
      ? undefined
      : plainLink(urls, site, tree.source.bytes, tree.valueStart(attribute), tree.valueEnd(attribute));
  return plain ?? urls.link(tree.attributeValue(attribute));
}
