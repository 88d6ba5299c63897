import { FLAG, listOf, type OptionKinds } from '../../document/page/arguments.js';
import type { Callback } from '../../document/page/callback.js';
import { childElements } from '../../document/page/elements.js';
import { checkLinkCount } from '../../document/page/follow.js';
import { mayBeMarkup } from '../../document/page/format.js';
import { LINK_OPTION_KINDS, type LinkOptions } from '../../document/page/links.js';
import { type Page, parse } from '../../document/page/page.js';
import type { Render } from '../../document/request/render.js';
import { Request } from '../../document/request/request.js';
import { Name } from '../../document/tree/known-names.js';
import { NONE } from '../../document/tree/layout.js';
import { ROOT } from '../../document/tree/records.js';
import { UsageError } from '../../util/errors.js';
import { hostnameOf } from '../../util/urls.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { KIND_HOOKS, type KindHooks } from './hooks.js';
import { RENDER } from './render.js';
import { checkRules, matchesAny, METHOD, WHOLE_NUMBER } from './rules.js';
import { Spider } from './spider.js';

/** The options of `page.links()`, and what to do with those links. */
export interface LinkRule extends LinkOptions {
  /** The method that gets each linked page. With none, the page is only searched for more links. */
  readonly callback?: Callback;
  /** `false` keeps the rules from being applied to the linked pages. */
  readonly follow?: boolean;
  readonly priority?: number;
  /** The default is the spider's `render`. */
  readonly render?: Render;
}

const RULE_KINDS: OptionKinds<LinkRule> = {
  ...LINK_OPTION_KINDS,
  callback: METHOD,
  follow: FLAG,
  priority: WHOLE_NUMBER,
  render: RENDER,
};

/** The end of a path that names an image, a recording, an archive, a program or an office document. */
const FILE_EXTENSION =
  /^([^?]*\/\/[^?]*\/[^?]*)\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|og[gv]|wav|flac|webm|avi|mov|mkv|wmv|zip|gz|tgz|bz2|xz|7z|rar|tar|iso|dmg|exe|msi|apk|deb|rpm|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|css|woff2?|ttf)(\?.*)?$/i;

/** A rule asks for a file if one of its patterns matches only thanks to the extension. */
function isUnwantedFile({ allow }: LinkRule, url: string): boolean {
  const [, stem, query = ''] = FILE_EXTENSION.exec(url) ?? [];
  if (stem === undefined) return false;
  return !listOf(allow).some((pattern) => matchesAny(pattern, url) && !matchesAny(pattern, stem + query));
}

function siteOf(url: string): string {
  return hostnameOf(url).replace(/^www\./, '');
}

function isOnSite(url: string, site: string): boolean {
  return `.${hostnameOf(url)}`.endsWith(`.${site}`);
}

function linkOptionsOf(rule: LinkRule): LinkOptions {
  const { callback: _callback, follow: _follow, priority: _priority, render: _render, ...options } = rule;
  return { ...options, frames: rule.frames ?? true };
}

function isFrameset({ tree }: Page): boolean {
  const html = tree.firstElementChild(ROOT);
  return html !== NONE && childElements(tree, html).some((child) => tree.isHtml(child, Name.Frameset));
}

/** A frameset's links are all in its frames, so those are searched whatever a rule allows. */
function toFrameRule(rule: LinkRule): LinkRule {
  return { ...rule, allow: [], within: 'frame', callback: undefined, follow: true };
}

function tryOut(rule: LinkRule): void {
  if (rule.callback === undefined && rule.follow === false)
    throw new TypeError('It has no callback and follows nothing, so it does nothing. To leave links out, use deny.');
  parse('').links(linkOptionsOf(rule));
}

/** A spider that follows links by rules. */
export abstract class CrawlSpider extends Spider {
  /** Applied to the pages that `parse` gets, and to those that the rules lead to. */
  abstract rules: readonly LinkRule[];

  /** Gets the start pages. The rules are applied to them whether it is overridden or not. */
  override parse(_page: Page, _data?: unknown): Iterable<unknown> | AsyncIterable<unknown> {
    return [];
  }

  /** The requests that the rules give for a page. It serves as a callback too. */
  followRules(page: Page): Request[] {
    if (!mayBeMarkup(page.headers['content-type'])) return [];
    const taken = new Map<string, Request>();
    const passedThrough = new Map<string, Request>();
    for (const rule of isFrameset(page) ? [...this.rules, ...this.rules.map(toFrameRule)] : this.rules) {
      // oxlint-disable-next-line typescript/unbound-method -- A request only names its callback.
      const { callback = this.weirLinks, follow = true, priority, render } = rule;
      const requests = rule.callback === undefined ? passedThrough : taken;
      for (const url of this.#linksOf(page, rule)) {
        if (taken.has(url) || requests.has(url)) continue;
        if (follow) passedThrough.delete(url);
        requests.set(url, new Request(url, { callback, priority, render }));
      }
    }
    return [...taken.values(), ...passedThrough.values()];
  }

  /** @internal The callback of a rule that has none. Stored requests name it, so the name must stay, and be no user's. */
  weirLinks(): Iterable<unknown> {
    return [];
  }

  /** @internal */
  get [KIND_HOOKS](): KindHooks {
    return {
      check: () => this.#check(),
      requestsAfter: (page, request) => (this.#appliesRulesTo(request) ? this.followRules(page) : []),
    };
  }

  #linksOf(page: Page, rule: LinkRule): string[] {
    const site = this.allowedDomains.length + listOf(rule.domains).length === 0 ? siteOf(page.url) : undefined;
    const links = page.links(linkOptionsOf(rule));
    checkLinkCount(links.length, page.content.maxRequests);
    return links.filter((url) => (site === undefined || isOnSite(url, site)) && !isUnwantedFile(rule, url));
  }

  #appliesRulesTo({ url, callback, depth, redirectedFrom }: QueuedRequest): boolean {
    const hasLeftSite = depth > 0 && !isOnSite(url, siteOf(redirectedFrom?.[0] ?? url));
    if (hasLeftSite && this.allowedDomains.length === 0) return false;
    if (callback === 'weirLinks' || (callback === 'parse' && depth === 0)) return true;
    const method: unknown = Reflect.get(this, callback);
    const rule = this.rules.find((each) => each.callback === method);
    return rule === undefined ? callback === 'parse' : rule.follow !== false;
  }

  #check(): void {
    const { rules } = this;
    checkRules(this, 'rules', rules, RULE_KINDS, tryOut);
    if (rules.length === 0) throw new UsageError('rules is empty. To follow every link, write rules = [{}].');
    for (const [index, { callback, follow = true }] of rules.entries()) {
      const first = rules.findIndex((rule) => rule.callback === callback);
      if ((rules[first].follow ?? true) !== follow)
        throw new UsageError(`rules[${first}] and rules[${index}] have one callback, so they must agree on follow.`);
    }
  }
}
