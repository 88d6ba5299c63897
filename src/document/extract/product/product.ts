/** The product that a page is about, from what the page tells search engines and social sites. */
import { selectCss } from '../../css/select.js';
import type { Content } from '../../page/content.js';
import type { JsonLdObject } from '../../page/embedded/json-ld.js';
import { type Metadata, readMetadata } from '../../page/embedded/metadata.js';
import { findImageSource } from '../../page/images.js';
import { readableText } from '../../page/readable-text.js';
import { Name } from '../../tree/known-names.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { shownPrice } from '../selected-values.js';
import { openGraphProduct, type Product, type ProductDescription, schemaProducts } from './descriptions.js';
import { ProductPage } from './product-page.js';
import { Graph, thingsOfMicrodata } from './things.js';

/** Each product's name is compared with the main one's and with the headings, so only this much of them counts. */
const COMPARED_LENGTH = 500;
/** Properties may nest, so only small ones are read again. */
const MAX_SHOWN_NODES = 30;

/** By the standard, `19<sup>99</sup>` is 1999, a brand with a link is its URL, and a lazy image is its placeholder. */
function shownValue(tree: Tree, property: NodeId): string | undefined {
  if (tree.isHtml(property, Name.Img)) return findImageSource(tree, property, 'usual') ?? undefined;
  const isStated = tree.hasAttribute(property, Name.Content) || tree.hasAttribute(property, Name.Value);
  if (isStated || tree.end(property) - property > MAX_SHOWN_NODES) return undefined;
  const name = tree.attributeNamed(property, 'itemprop') ?? '';
  if (/\b(?:low)?price\b/i.test(name)) return shownPrice(tree, property);
  return tree.isHtml(property, Name.A) && /^(?:name|brand|sku)$/.test(name) ? readableText(tree, property) : undefined;
}

function wordsOf(text: string | null): string {
  const start = (text ?? '').slice(0, COMPARED_LENGTH).toLowerCase();
  return ` ${start} `.replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, ' ');
}

/** Plugins each describe the page's product, and one may give only its reviews. */
function isSame(a: Product, b: Product): boolean {
  if (a.sku !== null && a.sku === b.sku) return true;
  return a.name === null || b.name === null || wordsOf(a.name) === wordsOf(b.name);
}

function onlyOne(ones: readonly ProductDescription[]): ProductDescription | undefined {
  const first = ones.find(({ product }) => product.name !== null) ?? ones.at(0);
  return ones.every(({ product }) => first !== undefined && isSame(product, first.product)) ? first : undefined;
}

/** Of several products, the one that has the page's URL or its heading. A listing has none. */
function mainProduct(
  page: ProductPage,
  metadata: Metadata,
  all: readonly ProductDescription[],
): ProductDescription | undefined {
  const only = onlyOne(all);
  if (only !== undefined || all.length === 0) return only;
  const { title, canonical, openGraph } = metadata;
  const ownUrls = new Set([page.content.url, canonical, openGraph.url].map((url) => page.comparable(url)));
  ownUrls.delete(null);
  const tree = page.content.wholeTree;
  const heading = selectCss(tree, [ROOT], 'h1').at(0);
  const headings = [heading === undefined ? null : readableText(tree, heading), openGraph.title ?? null, title].map(
    wordsOf,
  );
  const named = (fits: (heading: string, name: string) => boolean): ProductDescription[] =>
    all.filter(({ product: { name } }) => name !== null && headings.some((one) => fits(one, wordsOf(name))));
  return (
    onlyOne(all.filter(({ urls }) => urls.some((url) => ownUrls.has(page.comparable(url))))) ??
    named((one, name) => one === name).at(0) ??
    onlyOne(named((one, name) => one.includes(name))) ??
    onlyOne(all.filter(({ product }) => product.price !== null))
  );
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

export function readProduct(content: Content, jsonLd: readonly JsonLdObject[]): Product | null {
  const page = new ProductPage(content);
  const metadata = readMetadata(content, shownValue);
  const bytes = content.source.bytes.length;
  const all = [
    ...schemaProducts(page, new Graph(jsonLd, bytes), false),
    ...schemaProducts(page, new Graph(thingsOfMicrodata(metadata.microdata), bytes), true),
  ];
  const main = mainProduct(page, metadata, all);
  const openGraph = openGraphProduct(page, metadata, main !== undefined);
  if (main === undefined) return openGraph;
  // A description with no name can be given to the main product only if there is no other.
  const isAlone = onlyOne(all) !== undefined;
  const others = all
    .map(({ product }) => product)
    .filter(
      (product) => product !== main.product && isSame(product, main.product) && (isAlone || product.name !== null),
    );
  return merged([main.product, ...others, ...(openGraph === null ? [] : [openGraph])]);
}
