/** The product that a page is about, from what the page tells search engines and social sites. */
import { canonicalUrl } from '../../../util/urls.js';
import { selectCss } from '../../css/select.js';
import type { Metadata } from '../../page/embedded/metadata.js';
import type { Page } from '../../page/page.js';
import { readableText, tidy } from '../../page/readable-text.js';
import { Name } from '../../tree/known-names.js';
import { ROOT } from '../../tree/records.js';
import { localesAt } from '../page-locale.js';
import { decimalsOf, isCurrencyCode } from '../prices/currencies.js';
import { DECIMAL } from '../prices/numerals.js';
import { agreedPrice } from '../selected-values.js';
import { availabilityOf, type Offer, offersOf } from './offers.js';
import { Graph, type Thing, thingsOfMicrodata } from './things.js';

export interface Product {
  name: string | null;
  price: number | null;
  /** An ISO 4217 code. */
  currency: string | null;
  /** The name that schema.org has for it, such as `InStock`, `OutOfStock` or `PreOrder`. */
  availability: string | null;
  sku: string | null;
  /** Digits, with their leading zeros. An ISBN of 13 digits is one too. */
  gtin: string | null;
  brand: string | null;
  /** Absolute URLs. */
  images: string[];
}

const PRODUCT = /^(?:Product|ProductGroup|ProductModel|IndividualProduct|SomeProducts|Vehicle|Car|Motorcycle)$/i;
/** These are products where they are offered. */
const MAY_BE_SOLD = /^(?:Book|SoftwareApplication|MobileApplication|VideoGame|MusicAlbum)$/i;
const GTINS = ['gtin', 'gtin13', 'gtin14', 'gtin12', 'gtin8', 'isbn'];
const IN_STOCK = /^(?:InStock|OnlineOnly|LimitedAvailability)$/;

function wordsOf(text: string | null): string {
  return ` ${
    text
      ?.toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join(' ') ?? ''
  } `;
}

function gtinOf(texts: readonly string[]): string | null {
  return texts.map((text) => text.replaceAll(/[ -]/g, '')).find((text) => /^(?:\d{8}|\d{11,14})$/.test(text)) ?? null;
}

class ProductReader {
  private readonly metadata: Metadata;
  private readonly ownUrls: ReadonlySet<string | null>;

  constructor(private readonly page: Page) {
    this.metadata = page.metadata();
    const urls = [page.url, this.metadata.canonical, this.metadata.openGraph.url];
    this.ownUrls = new Set(urls.map((url) => this.comparable(url)).filter((url) => url !== null));
  }

  read(): Product | null {
    const { page, metadata } = this;
    const bytes = page.content.source.bytes.length;
    const jsonLd = this.productsIn(new Graph(page.jsonLd(), bytes), false);
    const microdata = this.productsIn(new Graph(thingsOfMicrodata(metadata.microdata), bytes), true);
    const all = [...jsonLd, ...microdata];
    const main = this.mainOf(all);
    const openGraph = this.openGraph(main !== undefined);
    if (main === undefined) return openGraph;
    const parts = all.filter((one) => one === main || isSame(one.product, main.product)).map(({ product }) => product);
    return merged(openGraph === null ? parts : [...parts, openGraph]);
  }

  /** Of several products, the one that has the page's URL or its heading. A listing has none. */
  private mainOf(all: readonly Candidate[]): Candidate | undefined {
    const { title, openGraph } = this.metadata;
    const onlyOne = (ones: readonly Candidate[]): Candidate | undefined => {
      const first = ones.find(({ product }) => product.name !== null) ?? ones.at(0);
      return ones.every(({ product }) => first !== undefined && isSame(product, first.product)) ? first : undefined;
    };
    const only = onlyOne(all);
    if (only !== undefined || all.length === 0) return only;
    const tree = this.page.content.wholeTree;
    const heading = selectCss(tree, [ROOT], 'h1').at(0);
    const headings = [heading === undefined ? null : readableText(tree, heading), openGraph.title ?? null, title].map(
      wordsOf,
    );
    const named = (fits: (heading: string, name: string) => boolean): Candidate[] =>
      all.filter(
        ({ product: { name } }) => name !== null && headings.some((one) => fits(one.slice(0, 500), wordsOf(name))),
      );
    return (
      onlyOne(all.filter(({ urls }) => urls.some((url) => this.ownUrls.has(this.comparable(url))))) ??
      named((one, name) => one === name).at(0) ??
      onlyOne(named((one, name) => one.includes(name))) ??
      onlyOne(all.filter(({ product }) => product.price !== null))
    );
  }

  private productsIn(graph: Graph, isMicrodata: boolean): Candidate[] {
    const things = graph.subjects.flatMap((thing) => {
      if (graph.hasType(thing, /^Offer$/i))
        return graph.things(thing, 'itemOffered').map((item) => ({ offers: thing, ...item }));
      return [thing];
    });
    return things
      .filter((thing) => graph.hasType(thing, PRODUCT) || (graph.hasType(thing, MAY_BE_SOLD) && 'offers' in thing))
      .map((thing) => this.candidateOf(graph, thing, isMicrodata))
      .filter(({ product }) =>
        Object.values(product)
          .flat()
          .some((value) => value !== null),
      );
  }

  private candidateOf(graph: Graph, thing: Thing, isMicrodata: boolean): Candidate {
    const offers = offersOf(graph, thing);
    const offer = this.chosen(offers);
    const sources =
      offers.length === 1 && offer?.sources[1] === thing
        ? [thing, ...offer.sources]
        : [...(offer?.sources ?? []), thing];
    const all = (property: string, inner?: readonly string[]): string[] =>
      sources.flatMap((source) => graph.texts(source, property, inner));
    const images = [thing, ...sources].flatMap((source) => graph.texts(source, 'image', ['contentUrl', 'url', '@id']));
    const product = {
      name: graph.text(thing, 'name'),
      ...this.priceOf(offer?.price ?? null, offer?.currency ?? null, isMicrodata),
      availability: offer?.availability ?? offers.find(({ price }) => price === null)?.availability ?? null,
      sku: all('sku').at(0) ?? null,
      gtin: gtinOf(GTINS.flatMap((name) => all(name))),
      brand: all('brand', ['name']).at(0) ?? null,
      images: this.absolute(images),
    };
    return { product, urls: [...graph.texts(thing, 'url'), ...offers.flatMap(({ url }) => url ?? [])] };
  }

  /** The variant that the page's URL names, or else the first that is in stock. */
  private chosen(offers: readonly Offer[]): Offer | undefined {
    const priced = offers.filter(({ price }) => price !== null);
    const own = this.comparable(this.page.url);
    const named = priced.filter(({ url }) => own !== null && this.comparable(url) === own);
    const choice = named.length > 0 ? named : priced.length > 0 ? priced : offers;
    return choice.find(({ availability }) => IN_STOCK.test(availability ?? '')) ?? choice.at(0);
  }

  private priceOf(
    text: string | null,
    stated: string | null,
    isMicrodata: boolean,
  ): Pick<Product, 'price' | 'currency'> {
    const locales = localesAt(this.page.tree, ROOT);
    const upper = stated?.toUpperCase() ?? '';
    const code = isCurrencyCode(upper)
      ? upper
      : stated && (agreedPrice(`1 ${stated}`, locales, undefined)?.currency ?? null);
    if (text === null) return { price: null, currency: code };
    // schema.org's decimal separator is the point. Only text for people, and a currency with no cents, group by it.
    const mayGroup =
      /^\d{1,3}\.\d{3}$/.test(text) &&
      ((code !== null && decimalsOf(code) === 0) || (isMicrodata && this.isShown(text)));
    const plain = mayGroup ? text : text.replace(/^(\d+)\.(\d+)$/, `$1${DECIMAL}$2`);
    const price = agreedPrice(plain, locales, code ?? undefined);
    return { price: price?.amount ?? null, currency: code ?? price?.currency ?? null };
  }

  private shownPrices: ReadonlySet<string> | undefined;

  private isShown(price: string): boolean {
    if (this.shownPrices === undefined) {
      const tree = this.page.content.wholeTree;
      const holders = selectCss(tree, [ROOT], '[itemprop][content]');
      this.shownPrices = new Set(holders.map((holder) => tree.getAttribute(holder, Name.Content)?.trim() ?? ''));
    }
    return !this.shownPrices.has(price);
  }

  /** Any page has a title and an image, so these count only where something says that it is a product's. */
  private openGraph(isProductPage: boolean): Product | null {
    const { meta, openGraph } = this.metadata;
    const values = (...names: string[]): string[] =>
      names
        .flatMap((name) => [`product:${name}`, `og:${name}`, `og:product:${name}`])
        .flatMap((name) => (Object.hasOwn(meta, name) ? meta[name] : []))
        .map(tidy)
        .filter((value) => value !== '');
    const first = (...names: string[]): string | null => values(...names).at(0) ?? null;
    const amount = first('sale_price:amount', 'price:amount');
    if (!isProductPage && amount === null && !/^(?:og:)?product(?:\.item)?$/i.test(openGraph.type ?? '')) return null;
    return {
      name: first('title'),
      ...this.priceOf(amount, first('sale_price:currency', 'price:currency'), false),
      availability: availabilityOf(first('availability')),
      sku: first('sku', 'retailer_item_id'),
      gtin: gtinOf(values('gtin', 'ean', 'upc', 'isbn')),
      brand: first('brand'),
      images: this.absolute(values('image')),
    };
  }

  private absolute(images: readonly string[]): string[] {
    const { urls } = this.page.content;
    const resolved = images.map((image) =>
      image.startsWith('#') ? null : urls.base === undefined && !URL.canParse(image) ? image : urls.link(image),
    );
    return [...new Set(resolved.filter((url) => url !== null))];
  }

  private comparable(url: string | null | undefined): string | null {
    const link = url === null || url === undefined || url.startsWith('#') ? null : this.page.content.urls.link(url);
    return (
      link &&
      canonicalUrl(link)
        .replace(/^https?:\/\/(?:www\.)?/, '')
        .replace(/\/(?=\?|$)/, '')
    );
  }
}

interface Candidate {
  readonly product: Product;
  readonly urls: readonly string[];
}

/** Plugins each describe the page's product, and one may give only its reviews. */
function isSame(a: Product, b: Product): boolean {
  if (a.sku !== null && a.sku === b.sku) return true;
  return a.name === null || b.name === null || wordsOf(a.name) === wordsOf(b.name);
}

function merged(parts: readonly Product[]): Product {
  const first = <Field extends keyof Product>(field: Field, among: readonly Product[] = parts): Product[Field] | null =>
    among.find((part) => part[field] !== null)?.[field] ?? null;
  const price = first('price');
  return {
    name: first('name'),
    price,
    // Another source's currency goes with that source's price.
    currency:
      first(
        'currency',
        parts.filter((part) => part.price === price),
      ) ??
      first(
        'currency',
        parts.filter((part) => part.price === null),
      ),
    availability: first('availability'),
    sku: first('sku'),
    gtin: first('gtin'),
    brand: first('brand'),
    images: parts.find(({ images }) => images.length > 0)?.images ?? [],
  };
}

export function readProduct(page: Page): Product | null {
  return new ProductReader(page).read();
}
