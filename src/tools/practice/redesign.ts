/** The practice shop after a redesign, for trying `weir repair`: other markup, a list price, and some new prices. */
import { CATEGORIES, type CatalogProduct, listingOf, pick, productOf, sentence } from './catalog.js';
import { categoryPath, layout } from './pages.js';
import type { ShopResponse } from './routes.js';

const RELATED_PRODUCTS = 6;

/** One product in five costs a dollar more. */
function reprice(product: CatalogProduct): CatalogProduct {
  return product.id % 5 === 0 ? { ...product, price: `$${(Number(product.price.slice(1)) + 1).toFixed(2)}` } : product;
}

function tiles(products: readonly CatalogProduct[]): string {
  const tile = ({ id, sku, name, price }: CatalogProduct): string => `<li class="tile" data-code="${sku}">
  <a class="product" href="/product/${id}"><b class="tile-name">${name}</b></a>
  <span class="tile-amount">${price}</span> <small>${sentence(id, 12)}</small>
</li>`;
  return `<ul class="tiles">\n${products.map(reprice).map(tile).join('\n')}\n</ul>`;
}

function redesignedListing(category: number, page: number, size: number): string {
  const name = CATEGORIES[category];
  const hasNext = listingOf(category, page + 1, size).length > 0;
  const next = hasNext ? `<a class="next" href="${categoryPath(name)}?page=${page + 1}">More</a>` : '';
  return layout(name, `<h1>${name}</h1>\n${tiles(listingOf(category, page, size))}\n<nav>Page ${page} ${next}</nav>`);
}

function redesignedProduct(product: CatalogProduct, size: number): string {
  const { id, name, sku, price, inStock } = reprice(product);
  const listPrice = id % 3 === 0 ? `$${Number.parseInt(price.slice(1)) + 10}.00` : price;
  const related = Array.from({ length: RELATED_PRODUCTS }, (_, index) =>
    productOf(1 + pick(id * RELATED_PRODUCTS + index, size)),
  );
  const main = `<aside><h2>Often bought with this</h2>\n${tiles(related)}\n</aside>
<article>
<h2 class="Title_text__k3Xb9" itemprop="name">${name}</h2>
<dl class="facts">
  <dt>List price</dt><dd>${listPrice}</dd>
  <dt>Our price</dt><dd>${price}</dd>
  <dt>Code</dt><dd>${sku}</dd>
</dl>
<p class="css-1qz8w4" data-testid="availability">${inStock ? 'In stock' : 'Sold out'}</p>
<p class="css-7hn2c5">${sentence(id, 60)}</p>
</article>`;
  return layout(name, main);
}

/** Takes the shop's usual response, and gives a listing or a product in the new design. */
export function redesign(url: URL, response: ShopResponse, size: number): ShopResponse {
  const id = /^\/product\/(\d+)$/.exec(url.pathname)?.[1];
  const category = CATEGORIES.findIndex((name) => categoryPath(name) === url.pathname);
  if (response.status !== 200 || (id === undefined && category === -1)) return response;
  const body =
    id === undefined
      ? redesignedListing(category, Number(url.searchParams.get('page') ?? 1), size)
      : redesignedProduct(productOf(Number(id)), size);
  return { status: 200, headers: { 'content-type': 'text/html; charset=utf-8' }, body };
}
