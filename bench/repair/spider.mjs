// Writes a spider for a design, in the many ways in which people write one.
import { FACTS } from './designs.mjs';

export const PRODUCT_FIELDS = [
  'name',
  'price',
  'sku',
  'brand',
  'weight',
  'colour',
  'stock',
  'rating',
  'description',
  'image',
  'tags',
  'offer',
];

/** What the spider should make of a product. */
export function readTruth(product) {
  return {
    ...product,
    price: Number(product.price.slice(1)),
    rating: Number(product.rating),
    weight: Number.parseInt(product.weight),
    stock: product.stock === 'In stock',
  };
}

const CONVERSIONS = {
  price: (value) => `toNumber(${value}?.replace('$', ''))`,
  rating: (value) => `toNumber(${value})`,
  weight: (value) => `toNumber(/(\\d+) g/.exec(${value} ?? '')?.[1])`,
  stock: (value) => `readStock(${value})`,
};

/** `isStrict` selectors are like those that a browser's tools copy: they go by children and positions. */
export function writeSpider(random, design, origin, { isStrict, canThrow }) {
  const classOf = (role) => design.names.attributes[role].class.split(' ')[0];
  const css = (role) => `.${classOf(role)}`;
  const constants = [];
  /** By field, the literals that it depends on. */
  const literals = {};
  const place = (field, query) => {
    const quote = random.pick(["'", "'", '"', '`']);
    const literal = quote + query.replaceAll(quote, `\\${quote}`) + quote;
    (literals[field] ??= []).push(literal);
    return random.chance(0.3) ? `SELECTORS.s${constants.push(literal) - 1}` : literal;
  };
  const read = (field, scope, selector) => {
    const style = random.below(3);
    if (style === 0) return `${scope}.get(${place(field, `${selector}::text`)})`;
    return style === 1
      ? `(${scope}.css(${place(field, selector)}).text() || null)`
      : `textOf(${scope}, ${place(field, selector)})`;
  };
  const root = css('root');
  const readFact = (field) => {
    const style = isStrict ? random.pick([0, 0, 1]) : random.below(4);
    if (style === 0)
      return read(
        field,
        'page',
        `${root} > ${css('facts')} tr:nth-child(${design.order.facts.indexOf(field) + 1}) > td`,
      );
    if (style === 1)
      return `page.xpath(${place(field, `//table[has-class("${classOf('facts')}")]//th[.="${design.labels[field]}"]/../td/text()`)}).get()`;
    return style === 2
      ? read(field, `page.css(${place(field, `table${css('facts')}`)})`, `td${css(field)}`)
      : read(field, 'page', `td${css(field)}`);
  };
  const readField = (field) => {
    const paragraph =
      design.order.blocks.filter((block) => ['stock', 'description', 'neighbour'].includes(block)).indexOf(field) + 1;
    if (FACTS.includes(field)) return readFact(field);
    if (field === 'image')
      return `page.get(${place(field, `${root} ${isStrict ? '> ' : ''}img${css(field)}::attr(src)`)})`;
    if (field === 'tags')
      return `page.getAll(${place(field, `${root} ${isStrict ? '> ' : ''}${css(field)} li::text`)})`;
    if (isStrict && paragraph > 0) return read(field, 'page', `${root} > p:nth-of-type(${paragraph})`);
    if (random.chance(0.2))
      return `page.xpath(${place(field, `//*[has-class("${classOf('root')}")]//*[has-class("${classOf(field)}")]/text()`)}).get()`;
    return read(field, 'page', `${root} ${isStrict && field !== 'price' ? '> ' : ''}${css(field)}`);
  };
  const fields = PRODUCT_FIELDS.map((field) => {
    const value = `${readField(field)}${field === 'tags' ? '' : field === 'name' && canThrow ? '!.trim()' : '?.trim()'}`;
    return `      ${field}: ${(CONVERSIONS[field] ?? ((same) => `${same} ?? null`))(value)},`;
  });
  const cards = place('cards', `${css('grid')} ${isStrict ? '> ' : ''}${css('card')}`);
  const spider = `import { type Page, Spider } from 'weir-crawler';
import { readStock, SELECTORS, textOf, toNumber } from '../lib/helpers';

export default class Shop extends Spider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  settings = { delayMs: 0, proxy: 'off' };
  startUrls = ['${origin}/list/1'];

  *parse(page: Page) {
    for (const card of page.css(${cards})) {
      yield { cardName: ${read('cardName', 'card', `a${css('cardName')}`)}, cardPrice: ${read('cardPrice', 'card', `${isStrict ? '> ' : ''}${css('cardPrice')}`)} };
    }
    yield* page.followAll(page.css(${place('links', `${css('grid')} a${css('cardName')}`)}), this.product);
    yield* page.followAll(page.css(${place('next', `${root} a${css('next')}`)}));
  }

  *product(page: Page) {
    yield {
${fields.join('\n')}
    };
  }
}
`;
  const helpers = `export const SELECTORS = {
${constants.map((literal, at) => `  s${at}: ${literal},`).join('\n')}
};
export const textOf = (scope, query: string) => scope.css(query).at(0)?.text() ?? null;
export const toNumber = (text?: string | null) => (text ? Number(text) : null);
export const readStock = (text?: string | null) => ({ 'In stock': true, 'Sold out': false })[text ?? ''] ?? text ?? null;
`;
  return { 'spiders/shop.ts': spider, 'lib/helpers.ts': helpers };
}
