/** Turns what `follow()` and `followAll()` are given into URLs. */
import { PageLimitError, WeirError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { describe, wrongType } from './arguments.js';
import { hrefOf, isAnchor, isFrame } from './links.js';
import { linkIn } from './recent-links.js';
import { Selection, SelectionList } from './selection.js';
import type { UrlResolver } from './url-resolver.js';
import { resolverAt } from './xml-links.js';

export type LinkTarget = string | URL | Selection;

/** What `get()` gives for an element. */
const MARKUP = /^<(?:a|area|link)[ >]/;
const HAS_SCHEME = /^\s*[a-z][a-z\d+.-]*:/i;

/** `null` for an anchor that leads nowhere, such as a disabled "next". */
function hrefOfTarget(target: LinkTarget): string | null {
  if (typeof target === 'string' && MARKUP.test(target)) {
    throw new WeirError(`Can't follow ${describe(target)}: it is markup. Select the URL, with ::attr(href).`);
  }
  if (typeof target === 'string' || target instanceof URL) return String(target);
  if (!(target instanceof Selection)) throw wrongType('A link to follow', 'a string, a URL or a selection', target);
  const { tree, element } = target;
  if (element === NONE) return target.get();
  const href = hrefOf(tree, element) ?? target.attrs.href;
  if (href !== undefined || isAnchor(tree, element) || isFrame(tree, element)) return href ?? null;
  throw new WeirError(
    `Can't follow a <${target.tag}> that has no href. Select the link itself, or the URL with ::attr() or ::text.`,
  );
}

function resolve(pageUrls: UrlResolver, href: string, target: LinkTarget): string | null {
  let urls = pageUrls;
  if (target instanceof Selection && target.tree.isXml) {
    const { tree, element } = target.element === NONE ? (target.parent ?? target) : target;
    urls = resolverAt(tree, element, pageUrls);
  }
  if (urls.base !== undefined || HAS_SCHEME.test(href)) return urls.link(href);
  throw new WeirError(
    `Can't follow ${describe(href)}: it is relative, and the page has no URL. Give parse() the option "url".`,
  );
}

export function urlToFollow(urls: UrlResolver, given: LinkTarget | SelectionList | null | undefined): string {
  const target = given instanceof SelectionList ? given.at(0) : given;
  if (target === null || target === undefined) {
    throw new WeirError(
      `Can't follow ${describe(given)}: the query found nothing. Where a link may be missing, use followAll(), which skips it.`,
    );
  }
  const href = hrefOfTarget(target);
  if (href === null) throw new WeirError(`Can't follow ${describe(target)}: it has no href.`);
  const url = resolve(urls, href, target);
  if (url === null) throw new WeirError(`Can't follow ${describe(href)}: it is not an http or https link.`);
  return url;
}

export type LinkTargets = Iterable<LinkTarget | null | undefined> | LinkTarget | null | undefined;

export function checkLinkCount(count: number, maxRequests: number): void {
  if (count <= maxRequests) return;
  throw new PageLimitError(
    `The page has over ${formatCount(maxRequests)} links to follow. Follow fewer, or raise maxOutputBytes.`,
  );
}

function linkOf(urls: UrlResolver, target: LinkTarget): string | null {
  if (target instanceof Selection && !target.tree.isXml && urls.base !== undefined) {
    const { tree, element } = target;
    const attribute = element === NONE ? NONE : tree.findAttribute(element, Name.Href);
    if (attribute !== NONE) return linkIn(tree, attribute, urls);
  }
  const href = hrefOfTarget(target);
  return href === null ? null : resolve(urls, href, target);
}

export function urlsToFollow(urls: UrlResolver, given: LinkTargets, maxRequests: number): string[] {
  const isMany = typeof given === 'object' && given !== null && Symbol.iterator in given;
  // A list's own iterator is a generator, which takes longer than the links do.
  const targets = given instanceof SelectionList ? given.map((one) => one) : isMany ? given : [given];
  const found: string[] = [];
  for (const target of targets) {
    if (target === null || target === undefined) continue;
    const url = typeof target === 'string' && urls.resolved?.has(target) === true ? target : linkOf(urls, target);
    if (url !== null) checkLinkCount(found.push(url), maxRequests);
  }
  return found;
}
