import { domainToASCII } from 'node:url';
import { selectCss } from '../css/select.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { ANY_ELEMENT, coveringPattern, namePattern } from '../tree/node-pattern.js';
import { nodeOfRef, outermost } from '../tree/node-ref.js';
import { type NodeId, ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import {
  FLAG,
  listOf,
  type OneOrMany,
  oneOrMany,
  optionChecker,
  type OptionKinds,
  PATTERN,
  TEXT,
} from './arguments.js';
import type { Content } from './content.js';
import { linkIn } from './recent-links.js';
import type { ElementSearch } from './scan.js';
import { hasKeyword, isMatch } from './strings.js';
import type { UrlResolver } from './url-resolver.js';
import { permalinkOf, resolverAt } from './xml-links.js';

const NOFOLLOW = /(?:^|,)\s*none\s*(?:,|$)|\bnofollow\b/i;
/** `googlebot:` addresses the rest of a header to that robot. These directives have a colon of their own. */
const ROBOT_NAME = /(?:^|,)\s*(?!max-|unavailable_after|robots\s*:)[a-z][\w.-]*\s*:/i;

const ANCHORS = coveringPattern(namePattern(Name.A), namePattern(Name.Area));

const ROBOTS_NOFOLLOW: ElementSearch<true> = {
  name: Name.Meta,
  read: (attribute) => (hasKeyword(attribute('name'), 'robots') && NOFOLLOW.test(attribute('content') ?? '')) || null,
};

function isNofollow(content: Content): boolean {
  const isInHeader = content.headerLines.some(
    ([name, value]) => name === 'x-robots-tag' && NOFOLLOW.test(value.split(ROBOT_NAME, 1)[0]),
  );
  return isInHeader || content.search(ROBOTS_NOFOLLOW).length > 0;
}

export interface LinkOptions {
  /** Keep only URLs in which one of these is found. A string is the source of a RegExp. */
  readonly allow?: OneOrMany<string | RegExp>;
  /** Drop URLs in which one of these is found, whatever `allow` says. */
  readonly deny?: OneOrMany<string | RegExp>;
  /** Keep only URLs on these hosts and their subdomains. */
  readonly domains?: OneOrMany<string>;
  readonly denyDomains?: OneOrMany<string>;
  /** A CSS selector for the links, or for the parts of the page that hold them. */
  readonly within?: OneOrMany<string>;
  /** Leave out links with `rel="nofollow"`, and all links of a page whose `<meta name="robots">` or `X-Robots-Tag` says so. */
  readonly skipNofollow?: boolean;
  /** Count the `src` of each `<frame>` and `<iframe>` as a link. The default is `true` in a link rule, and otherwise `false`. */
  readonly frames?: boolean;
}

export const LINK_OPTION_KINDS: OptionKinds<LinkOptions> = {
  allow: oneOrMany(PATTERN),
  deny: oneOrMany(PATTERN),
  domains: oneOrMany(TEXT),
  denyDomains: oneOrMany(TEXT),
  within: oneOrMany(TEXT),
  skipNofollow: FLAG,
  frames: FLAG,
};

const checkLinkOptions = optionChecker<LinkOptions>('links()', LINK_OPTION_KINDS);

export function isFrame(tree: Tree, node: NodeId): boolean {
  return tree.isHtml(node, Name.Frame) || tree.isHtml(node, Name.Iframe);
}

/** A browser loads nothing for an empty `src`, or for an `<iframe>` that has `srcdoc`. */
function frameSource(tree: Tree, frame: NodeId): string | null {
  const isInline = tree.isHtml(frame, Name.Iframe) && tree.attributeNamed(frame, 'srcdoc') !== null;
  return (!isInline && tree.getAttribute(frame, Name.Src)?.trim()) || null;
}

/** Where an element leads, or `null`. In XML that is its `href`, or the text of a feed's `<link>` or a sitemap's `<loc>`. */
export function hrefOf(tree: Tree, element: NodeId): string | null {
  const href = tree.getAttribute(element, Name.Href);
  if (href !== null) return href;
  if (!tree.isXml) return isFrame(tree, element) ? frameSource(tree, element) : null;
  const name = tree.tagName(element);
  if (name === 'item') return permalinkOf(tree, element);
  if (name !== 'link' && name !== 'loc') return null;
  const hasOnlyText = tree.firstElementChild(element) === NONE;
  return (hasOnlyText && tree.textContent(element).trim()) || null;
}

/** The DOM's `document.links`, if it has an `href`. */
export function isAnchor(tree: Tree, node: NodeId): boolean {
  return tree.isHtml(node, Name.A) || tree.isHtml(node, Name.Area);
}

function hostOfDomain(domain: string): string {
  const host = /[/@?#]|:\d+$/.test(domain)
    ? ''
    : domainToASCII(
        domain
          .trim()
          .replace(/^\*?\./, '')
          .replace(/\.$/, ''),
      );
  if (host === '')
    throw new TypeError(`links() takes domains such as "example.com", with no scheme, port or path, not "${domain}".`);
  return host;
}

function domainTest(domains: OneOrMany<string> | undefined): ((url: string) => boolean) | undefined {
  if (listOf(domains).length === 0) return undefined;
  const hosts = listOf(domains).map(hostOfDomain);
  return (url) => {
    const hostname = new URL(url).hostname.replace(/\.$/, '');
    return hosts.some((host) => hostname === host || hostname.endsWith(`.${host}`));
  };
}

function patternTest(given: OneOrMany<string | RegExp> | undefined): ((url: string) => boolean) | undefined {
  if (listOf(given).length === 0) return undefined;
  const patterns = listOf(given).map((pattern) => new RegExp(pattern));
  return (url) => patterns.some((pattern) => isMatch(pattern, url));
}

function regionsOf(tree: Tree, within: LinkOptions['within']): NodeId[] {
  if (listOf(within).length === 0) return [ROOT];
  const regions = listOf(within).flatMap((query) => selectCss(tree, [ROOT], query));
  return outermost(
    tree,
    regions.map((region) => tree.interior(nodeOfRef(region))).toSorted((a, b) => a - b),
  );
}

function linkOf(tree: Tree, element: NodeId, pageUrls: UrlResolver): string | null {
  const urls = resolverAt(tree, element, pageUrls);
  const attribute = tree.findAttribute(element, Name.Href);
  if (attribute !== NONE) return linkIn(tree, attribute, urls);
  const href = hrefOf(tree, element);
  return href === null ? null : urls.link(href);
}

export function linksOf(content: Content, options: LinkOptions): string[] {
  checkLinkOptions(options);
  const required = [patternTest(options.allow), domainTest(options.domains)].filter((test) => test !== undefined);
  const forbidden = [patternTest(options.deny), domainTest(options.denyDomains)].filter((test) => test !== undefined);
  const { tree, urls } = content;
  const regions = regionsOf(tree, options.within);
  const skipsNofollow = options.skipNofollow === true;
  if (skipsNofollow && isNofollow(content)) return [];

  const hasFrames = options.frames === true;
  const pattern = tree.isXml || hasFrames ? ANY_ELEMENT : ANCHORS;
  const links = new Set<string>();
  for (const region of regions) {
    const end = tree.end(region);
    for (let node = tree.nextFit(region, end, pattern); node < end; node = tree.nextFit(node + 1, end, pattern)) {
      if (!tree.isXml && !isAnchor(tree, node) && !(hasFrames && isFrame(tree, node))) continue;
      if (skipsNofollow && hasKeyword(tree.getAttribute(node, Name.Rel), 'nofollow')) continue;
      const url = linkOf(tree, node, urls);
      if (url !== null) links.add(url);
    }
  }
  urls.resolved = links;
  if (required.length + forbidden.length === 0) return [...links];
  return [...links].filter((url) => required.every((test) => test(url)) && !forbidden.some((test) => test(url)));
}
