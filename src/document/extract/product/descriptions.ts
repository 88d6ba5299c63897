/** What each of a page's sources says of a product. */
import type { Metadata } from '../../page/embedded/metadata.js';
import { tidy } from '../../page/readable-text.js';
import { availabilityOf, type Offer, offersOf } from './offers.js';
import type { ProductPage } from './product-page.js';
import type { Graph, Thing } from './things.js';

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

export interface ProductDescription {
  readonly product: Product;
  /** Those of the product and of its offers. */
  readonly urls: readonly string[];
}

const PRODUCT = /^(?:Product|ProductGroup|ProductModel|IndividualProduct|SomeProducts|Vehicle|Car|Motorcycle)$/i;
/** These are products where they are offered. */
const MAY_BE_SOLD = /^(?:Book|SoftwareApplication|MobileApplication|VideoGame|MusicAlbum)$/i;
const GTINS = ['gtin', 'gtin13', 'gtin14', 'gtin12', 'gtin8', 'isbn'];
const IN_STOCK = /^(?:InStock|OnlineOnly|LimitedAvailability)$/;

function gtinOf(texts: readonly string[]): string | null {
  return texts.map((text) => text.replaceAll(/[ -]/g, '')).find((text) => /^(?:\d{8}|\d{11,14})$/.test(text)) ?? null;
}

/** The variant that the page's URL names, or else the first that is in stock. */
function chosenOffer(page: ProductPage, offers: readonly Offer[]): Offer | undefined {
  const priced = offers.filter(({ price }) => price !== null);
  const own = page.comparable(page.content.url);
  const named = priced.filter(({ url }) => own !== null && page.comparable(url) === own);
  const choice = named.length > 0 ? named : priced.length > 0 ? priced : offers;
  return choice.find(({ availability }) => IN_STOCK.test(availability ?? '')) ?? choice.at(0);
}

function describe(page: ProductPage, graph: Graph, thing: Thing, isMicrodata: boolean): ProductDescription {
  const offers = offersOf(graph, thing);
  const offer = chosenOffer(page, offers);
  // Where there are variants, the SKU must be that of the one whose price is given.
  const isPlain = offers.length === 1 && offer?.sources[1] === thing;
  const sources = isPlain ? [thing, ...offer.sources] : [...(offer?.sources ?? []), thing];
  const all = (property: string, inner?: readonly string[]): string[] =>
    sources.flatMap((source) => graph.texts(source, property, inner));
  const images = [thing, ...sources].flatMap((source) => graph.texts(source, 'image', ['contentUrl', 'url', '@id']));
  const product = {
    name: graph.text(thing, 'name'),
    ...page.price(offer?.price ?? null, offer?.currency ?? null, isMicrodata),
    availability: offer?.availability ?? offers.find(({ price }) => price === null)?.availability ?? null,
    sku: all('sku').at(0) ?? null,
    gtin: gtinOf(GTINS.flatMap((name) => all(name))),
    brand: all('brand', ['name']).at(0) ?? null,
    images: page.images(images),
  };
  return { product, urls: [...graph.texts(thing, 'url'), ...offers.flatMap(({ url }) => url ?? [])] };
}

/** Variants may stand beside their group, and name it. One alone is the page's product. */
function withVariantsInGroups(graph: Graph, things: readonly Thing[]): Thing[] {
  const variants = new Map<Thing | undefined, Thing[]>(things.map((thing) => [thing, []]));
  const groupOf = (thing: Thing): Thing | undefined => graph.things(thing, 'isVariantOf').at(0);
  for (const thing of things) variants.get(groupOf(thing))?.push(thing);
  const hasSeveral = (group: Thing | undefined): boolean => (variants.get(group)?.length ?? 0) > 1;
  return things
    .filter((thing) => !hasSeveral(groupOf(thing)))
    .map((thing) => (hasSeveral(thing) ? { ...thing, hasVariant: variants.get(thing) } : thing));
}

export function schemaProducts(page: ProductPage, graph: Graph, isMicrodata: boolean): ProductDescription[] {
  const things = graph.subjects.flatMap((thing): Thing[] =>
    graph.hasType(thing, /^Offer$/i)
      ? graph.things(thing, 'itemOffered').map((item) => ({ offers: thing, ...item }))
      : [thing],
  );
  return withVariantsInGroups(graph, things)
    .filter((thing) => graph.hasType(thing, PRODUCT) || (graph.hasType(thing, MAY_BE_SOLD) && 'offers' in thing))
    .map((thing) => describe(page, graph, thing, isMicrodata))
    .filter(({ product }) =>
      Object.values(product)
        .flat()
        .some((value) => value !== null),
    );
}

/** Any page has a title and an image, so these count only where something says that it is a product's. */
export function openGraphProduct(
  page: ProductPage,
  { meta, openGraph }: Metadata,
  isProductPage: boolean,
): Product | null {
  const values = (...names: string[]): string[] =>
    names
      .flatMap((name) => [`product:${name}`, `og:${name}`, `og:product:${name}`])
      .flatMap((name) => (Object.hasOwn(meta, name) ? meta[name] : []))
      .map(tidy)
      .filter((value) => value !== '');
  const first = (...names: string[]): string | null => values(...names).at(0) ?? null;
  // Some shops write 0 where there is no sale.
  const amount = values('sale_price:amount').find((sale) => /[1-9]/.test(sale)) ?? first('price:amount');
  if (!isProductPage && amount === null && !/^(?:og:)?product(?:\.item)?$/i.test(openGraph.type ?? '')) return null;
  return {
    name: first('title'),
    ...page.price(amount, first('sale_price:currency', 'price:currency'), false),
    availability: availabilityOf(first('availability')),
    sku: first('sku', 'retailer_item_id'),
    gtin: gtinOf(values('gtin', 'ean', 'upc', 'isbn')),
    brand: first('brand'),
    images: page.images(values('image')),
  };
}
