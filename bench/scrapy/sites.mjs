// The pages of each site, by path.
import { productOf } from '../../build/tools/practice/catalog.js';
import { productPage } from '../../build/tools/practice/pages.js';
import { readBody, readLabels } from '../extract/article/pages.mjs';

export const PRODUCTS_PER_LISTING = 50;
const MENU_LINKS = 30;

const link = (path) => `<a href="${path}">${path}</a>`;

/** A chain of listings, each of which leads to its products and the next. Every page has the same menu. */
function* shop(listings) {
  const withMenu = (id) => {
    let count = 0;
    const html = productPage({ ...productOf(id), declaredIn: 'header' }, listings * PRODUCTS_PER_LISTING);
    return html.replaceAll(/href=(?:"[^"]*"|[^\s>]+)/g, () => `href="/product/${(count++ % MENU_LINKS) + 1}"`);
  };
  for (let listing = 1; listing <= listings; listing++) {
    const ids = Array.from({ length: PRODUCTS_PER_LISTING }, (_, at) => (listing - 1) * PRODUCTS_PER_LISTING + at + 1);
    for (const id of ids) yield [`/product/${id}`, Buffer.from(withMenu(id))];
    const links = ids.map((id) => link(`/product/${id}`)).join('') + link(`/list/${Math.min(listing + 1, listings)}`);
    const html = withMenu(listing).replace(/<h1>.*?<\/h1>/, `<h1>Listing ${listing}</h1>${links}`);
    yield [`/list/${listing}`, Buffer.from(html)];
  }
}

function* real() {
  for (const [at, label] of readLabels().entries()) yield [`/real/${at + 1}`, readBody(label)];
}

export const SITES = { shop, real };
