/** Reads a product's prices and URLs as the page that they are on means them. */
import { canonicalUrl } from '../../../util/urls.js';
import { selectCss } from '../../css/select.js';
import type { Content } from '../../page/content.js';
import { Name } from '../../tree/known-names.js';
import { ROOT } from '../../tree/records.js';
import { localesAt } from '../page-locale.js';
import { decimalsOf, isCurrencyCode } from '../prices/currencies.js';
import { agreedPrice, withPointAsDecimal } from '../selected-values.js';

export class ProductPage {
  private readonly locales: readonly string[];
  /** The values that microdata gives in `content` attributes, where people don't see them. */
  private unseen: ReadonlySet<string> | undefined;

  constructor(readonly content: Content) {
    this.locales = localesAt(content.tree, ROOT);
  }

  price(
    text: string | null,
    stated: string | null,
    isMicrodata: boolean,
  ): { price: number | null; currency: string | null } {
    const code = stated === null ? null : this.currency(stated);
    if (text === null) return { price: null, currency: code };
    // schema.org's decimal separator is the point. Only text for people, and a currency with no cents, group by it.
    const mayGroup =
      /^\d{1,3}\.\d{3}$/.test(text) &&
      ((code !== null && decimalsOf(code) === 0) || (isMicrodata && this.isShown(text)));
    const price = agreedPrice(mayGroup ? text : withPointAsDecimal(text), this.locales, code ?? undefined);
    return { price: price?.amount ?? null, currency: code ?? price?.currency ?? null };
  }

  /** On a page with no URL, a relative one stays as it is. */
  images(written: readonly string[]): string[] {
    const { urls } = this.content;
    const resolved = written
      .filter((image) => !image.startsWith('#'))
      .map((image) => (urls.base === undefined && !URL.canParse(image) ? image : urls.link(image)));
    return [...new Set(resolved.filter((url) => url !== null))];
  }

  /** One spelling for the URLs that a shop gives one page. */
  comparable(url: string | null | undefined): string | null {
    const link = url === null || url === undefined || url.startsWith('#') ? null : this.content.urls.link(url);
    return link && canonicalUrl(link).replace(/^https?:\/\/(?:www\.)?|\/(?=\?|$)/g, '');
  }

  /** Some shops write a symbol where the code belongs. */
  private currency(stated: string): string | null {
    if (isCurrencyCode(stated.toUpperCase())) return stated.toUpperCase();
    return agreedPrice(`1 ${stated}`, this.locales, undefined)?.currency ?? null;
  }

  private isShown(price: string): boolean {
    if (this.unseen === undefined) {
      const tree = this.content.wholeTree;
      const holders = selectCss(tree, [ROOT], '[itemprop][content]');
      this.unseen = new Set(holders.map((holder) => tree.getAttribute(holder, Name.Content)?.trim() ?? ''));
    }
    return !this.unseen.has(price);
  }
}
