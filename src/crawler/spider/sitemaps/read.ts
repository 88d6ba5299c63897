/** Reads a sitemap in any form that sitemaps.org allows: XML, an index, a feed or a list of lines, gzipped or not. */
import { constants, gunzipSync } from 'node:zlib';
import { asBuffer } from '../../../document/encoding/bytes.js';
import { toUtf8 } from '../../../document/encoding/decode.js';
import type { Page } from '../../../document/page/page.js';
import { UrlResolver } from '../../../document/page/url-resolver.js';
import { isAbsoluteUrl, permalinkOf, resolverAt } from '../../../document/page/xml-links.js';
import { NONE } from '../../../document/tree/layout.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import { Source } from '../../../document/tree/source.js';
import type { Tree } from '../../../document/tree/tree.js';
import { parseXml } from '../../../document/xml/parser.js';
import { formatCount } from '../../../util/printable.js';
import { gzip, isGzip } from '../../downloader/body/formats.js';
import { FetchError } from '../../model/errors.js';

export interface SitemapEntry {
  readonly url: string;
  /** As written. */
  readonly lastmod: string | null;
  /** The entry names another sitemap: it is of an index, or its path is like `/sitemap-tools.xml`. */
  readonly isSitemap: boolean;
  /** The same page in other languages. */
  readonly alternates: readonly string[];
}

export interface Sitemap {
  readonly entries: readonly SitemapEntry[];
  /** Its root is `<sitemapindex>`. */
  readonly isIndex?: true;
  /** How many entries have no http(s) URL. */
  readonly unreadable: number;
  /** The file ends before its root element does. */
  readonly isCutShort: boolean;
}

/** A server may compress a .gz file again without saying so. */
const MAX_GZIP_LAYERS = 3;
/** By root element: the element of an entry, and its children that hold the URL and the date. */
const VOCABULARIES: ReadonlyMap<string, Vocabulary> = new Map([
  ['urlset', { entry: 'url', url: 'loc', dates: ['lastmod'] }],
  ['sitemapindex', { entry: 'sitemap', url: 'loc', dates: ['lastmod'] }],
  ['rss', { entry: 'item', url: 'link', dates: ['pubdate', 'dc:date'] }],
  ['rdf', { entry: 'item', url: 'link', dates: ['dc:date'] }],
  ['feed', { entry: 'entry', url: 'link', dates: ['updated', 'published'] }],
]);
const SLASH = 0x2f;
/** Some sites list further sitemaps in a `<urlset>`, as if they were pages. */
const SITEMAP_PATH = /^\w+:\/\/[^/?]*(?=\/[^?]*\.(?:xml|xml\.gz)(?:\?|$))\/[^?]*sitemap/i;
const SITEMAP_ROOT = /^(?:\s|<\?[^>]*>|<!--(?:[^-]|-(?!->))*-->)*<(?:[\w.-]+:)?(?:urlset|sitemapindex)[\s/>]/i;
const SNIFFED_BYTES = 2048;

interface Vocabulary {
  readonly entry: string;
  readonly url: string;
  readonly dates: readonly string[];
}

function tooLarge(maxBytes: number): FetchError {
  const message = `the sitemap is larger than the spider's maxSitemapBytes, ${formatCount(maxBytes)}`;
  return new FetchError('download', message, 'sitemap too large');
}

/** Gzip is told by its magic bytes, since names and types lie both ways. */
async function unpacked(body: Buffer, maxBytes: number): Promise<Buffer> {
  let bytes = body;
  for (let layer = 0; layer < MAX_GZIP_LAYERS && isGzip(bytes); layer++) {
    const { end, pieces } = await gzip(bytes, { bytes: maxBytes, mode: 'keep' });
    if (end === 'too-large') throw tooLarge(maxBytes);
    if (end !== 'whole') throw new FetchError('download', "the sitemap's gzip is damaged", 'damaged sitemap');
    bytes = Buffer.concat(pieces);
  }
  if (bytes.length > maxBytes) throw tooLarge(maxBytes);
  return bytes;
}

function nameOf(tree: Tree, element: NodeId): string {
  return tree.tagName(element).toLowerCase();
}

function localPart(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** Not always the first element: a server's warnings may come before it. */
function rootOf(tree: Tree): NodeId | undefined {
  for (let node = ROOT, end = tree.end(ROOT); node < end; node++)
    if (tree.isElement(node) && VOCABULARIES.has(localPart(nameOf(tree, node)))) return node;
  return undefined;
}

class XmlSitemap {
  private readonly rootName: string;
  /** The root's, which tells the sitemap's own `loc` from an image's. */
  private readonly prefix: string;
  private readonly vocabulary: Vocabulary;

  constructor(
    private readonly tree: Tree,
    private readonly root: NodeId,
    private readonly urls: UrlResolver,
  ) {
    const name = nameOf(tree, root);
    this.rootName = localPart(name);
    this.prefix = name.slice(0, -this.rootName.length);
    this.vocabulary = VOCABULARIES.get(this.rootName) as Vocabulary;
  }

  read(utf8: Buffer): Sitemap {
    const { tree, root } = this;
    const entries: (SitemapEntry | null)[] = [];
    // Past the root's end too, since some sites join several files into one.
    for (let node = root, end = tree.end(ROOT); node < end; node++)
      if (tree.isElement(node) && this.ownName(node) === this.vocabulary.entry) entries.push(this.entryOf(node));
    const isCutShort = !this.isClosed(utf8);
    // Half a URL is another URL.
    if (isCutShort && !/<\/[\w:]*(?:url|sitemap|item|entry)>\s*$/i.test(utf8.subarray(-64).toString())) entries.pop();
    return { ...sitemapOf(entries, isCutShort), isIndex: this.rootName === 'sitemapindex' || undefined };
  }

  private isClosed(utf8: Buffer): boolean {
    const name = this.tree.tagName(this.root);
    const opened = utf8.lastIndexOf(`<${name}`);
    const isEmptyTag = utf8[utf8.indexOf('>', opened) - 1] === SLASH;
    return isEmptyTag || utf8.includes(`</${name}`, opened);
  }

  private ownName(element: NodeId): string {
    const name = nameOf(this.tree, element);
    return name.startsWith(this.prefix) ? name.slice(this.prefix.length) : name;
  }

  private entryOf(entry: NodeId): SitemapEntry | null {
    const { tree, vocabulary } = this;
    let link: [element: NodeId, href: string] = [entry, ''];
    const dates: (string | undefined)[] = [];
    const alternates: (string | null)[] = [];
    for (let child = tree.firstElementChild(entry); child !== NONE; child = tree.nextElementSibling(child)) {
      const name = this.ownName(child);
      const href = tree.attributeNamed(child, 'href');
      if (href !== null && (tree.attributeNamed(child, 'rel') ?? 'alternate') !== 'alternate') continue;
      if (name === vocabulary.url) link = link[1] === '' ? [child, (href ?? tree.textContent(child)).trim()] : link;
      else if (href !== null && localPart(name) === 'link') alternates.push(this.resolve(child, href));
      else if (vocabulary.dates.includes(name)) dates[vocabulary.dates.indexOf(name)] = tree.textContent(child).trim();
    }
    const url = link[1] === '' ? this.resolve(entry, permalinkOf(tree, entry)) : this.resolve(...link);
    if (url === null) return null;
    return {
      url,
      lastmod: dates.find(Boolean) ?? null,
      isSitemap: this.rootName === 'sitemapindex' || (this.rootName === 'urlset' && SITEMAP_PATH.test(url)),
      alternates: alternates.filter((alternate) => alternate !== null),
    };
  }

  private resolve(element: NodeId, href: string | null): string | null {
    return href === null ? null : resolverAt(this.tree, element, this.urls).link(href);
  }
}

function sitemapOf(found: readonly (SitemapEntry | null)[], isCutShort: boolean): Sitemap {
  const entries = found.filter((entry) => entry !== null);
  return { entries, unreadable: found.length - entries.length, isCutShort };
}

function readLines(text: string, urls: UrlResolver): Sitemap {
  const entries = Array.from(text.matchAll(/^[^\S\r\n]*([^\s#].*)/gm), ([, line]) => {
    const url = isAbsoluteUrl(line) ? urls.link(line.trim()) : null;
    return url === null ? null : { url, lastmod: null, isSitemap: SITEMAP_PATH.test(url), alternates: [] };
  });
  return sitemapOf(entries, false);
}

/** Whether a body's root is `<urlset>` or `<sitemapindex>`. Every page is asked, so only its start is read. */
export function startsAsSitemap(body: Uint8Array): boolean {
  let start = asBuffer(body).subarray(0, SNIFFED_BYTES);
  try {
    if (isGzip(start)) start = gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return false;
  }
  return SITEMAP_ROOT.test(start.toString('utf8', 0, SNIFFED_BYTES));
}

/** Throws a `FetchError` for a response that is too large, or is no sitemap. */
export async function readSitemap(page: Page, maxBytes: number): Promise<Sitemap> {
  const { body, url, headers, content } = page;
  const sent = asBuffer(body);
  const bytes = await unpacked(sent, maxBytes);
  const { utf8 } = toUtf8(bytes, {
    contentType: bytes === sent ? headers['content-type'] : null,
    trustBytes: content.options.trustBytes,
  });
  const urls = new UrlResolver(url, undefined, 'utf-8');
  const tree = utf8.includes('<') ? parseXml(Source.fromUtf8(utf8)) : undefined;
  const root = tree && rootOf(tree);
  if (tree !== undefined && root !== undefined) return new XmlSitemap(tree, root, urls).read(utf8);
  const text = utf8.toString();
  const list = /^\s*</.test(text) ? undefined : readLines(text, urls);
  if (list !== undefined && (list.entries.length > 0 || list.unreadable === 0)) return list;
  throw new FetchError('download', 'it is not a sitemap, a feed or a list of URLs', 'not a sitemap');
}

/** The W3C's profile of ISO 8601, and the looser spellings that sites use. */
const W3C_DATE =
  /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
/** RSS has RFC 822's. */
const RFC_822_DATE = /^(?:[a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d(?::\d\d)? (?:[a-z]{1,3}|[+-]\d{4})$/i;
const MINUTE_MS = 60_000;

/** From the first millisecond up to, but not including, `end`. */
export interface TimeSpan {
  readonly start: number;
  readonly end: number;
}

function offsetMs(zone = ''): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** The time that a date covers: "2024-05" is all of May. With no zone it is in UTC, whatever the machine's is. */
export function spanOf(written: string): TimeSpan | undefined {
  const match = W3C_DATE.exec(written.trim());
  if (match === null) {
    const start = RFC_822_DATE.test(written) ? Date.parse(written) : Number.NaN;
    return Number.isNaN(start) ? undefined : { start, end: start + 1 };
  }
  const parts = (match.slice(1, 7) as (string | undefined)[]).filter((part) => part !== undefined).map(Number);
  const timeOf = ([year, month = 1, day = 1, hour = 0, minute = 0, second = 0]: readonly number[]): number =>
    Date.UTC(year, month - 1, day, hour, minute) + second * 1000 - offsetMs(match[7]);
  const [, month = 1, day = 1] = parts;
  // "0000-00-00" is how some databases say that they don't know.
  if (month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  return { start: timeOf(parts), end: timeOf(parts.with(-1, parts[parts.length - 1] + 1)) };
}
