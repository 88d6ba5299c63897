/** The practice shop's markup. All of its text comes from the catalog, which holds nothing that needs escaping. */
import { CATEGORIES, listingOf, pick, type CatalogProduct, productOf, sentence } from './catalog.js';

const RELATED_PRODUCTS = 30;
const REVIEWS = 44;
const PICTURE_COLOURS = 12;
const STYLES = `
  body { font: 16px/1.5 system-ui, sans-serif; margin: 0 auto; max-width: 60rem; padding: 1rem }
  nav a { margin-right: 1rem } th { text-align: left; padding-right: 2rem }
  .cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(13rem, 1fr)); gap: 1rem }
  .card, .review { border: 1px solid #ccc; border-radius: 6px; padding: 0 1rem } .review { margin: 1rem 0 }`;

export function categoryPath(category: string): string {
  return `/category/${category.toLowerCase()}`;
}

export function layout(title: string, main: string, head: string = ''): string {
  const categories = CATEGORIES.map(
    (category) => `<a class="category" href="${categoryPath(category)}">${category}</a>`,
  );
  return `<!doctype html>
<html lang="en">
<head>${head}
<title>${title} | The practice shop</title>
<style>${STYLES}
</style>
</head>
<body>
<header><nav><a class="home" href="/">The practice shop</a> ${categories.join(' ')} <a class="login" href="/login">Log in</a></nav></header>
<main>
${main}
</main>
</body>
</html>
`;
}

function card({ id, sku, name, price }: CatalogProduct): string {
  return `<div class="card" data-sku="${sku}">
  <h3 class="title"><a class="product" href="/product/${id}">${name}</a></h3>
  <p class="summary">${sentence(id, 12)}</p>
  <p><span class="price">${price}</span></p>
</div>`;
}

export function cardGrid(products: readonly CatalogProduct[]): string {
  return `<div class="cards">\n${products.map(card).join('\n')}\n</div>`;
}

export function homePage(size: number): string {
  return layout('Home', `<h1>The practice shop</h1>\n<p>A generated shop of ${size} products, here to be crawled.</p>`);
}

export function listingPage(category: number, page: number, size: number): string {
  const name = CATEGORIES[category];
  const hasNext = listingOf(category, page + 1, size).length > 0;
  const next = hasNext ? `<a class="next" rel="next" href="?page=${page + 1}">Next page</a>` : '';
  return layout(
    name,
    `<h1>${name}</h1>\n${cardGrid(listingOf(category, page, size))}\n<p class="pager">Page ${page} ${next}</p>`,
  );
}

function review(seed: number): string {
  const stars = 1 + pick(seed, 5);
  return `<article class="review" id="review-${seed}" data-stars="${stars}">
  <h3 class="review-title">${sentence(seed, 4)}</h3>
  <p class="review-meta"><span class="stars" aria-label="${stars} of 5">${'&#9733;'.repeat(stars)}</span> <em>Buyer ${pick(seed, 9000)}</em></p>
  <p class="review-text">${sentence(seed + 1, 40)} ${sentence(seed + 2, 36)}</p>
</article>`;
}

function details({ sku, price, inStock, hasBrokenMarkup }: CatalogProduct): string {
  const stock = inStock ? 'In stock' : 'Sold out';
  if (hasBrokenMarkup) {
    return `<P CLASS=code><b>Code: <i><span class=sku>${sku}</span></b></i></span>
<table class=specs><div class=offer>Costs < you think & ships free</div>
<tr><th>Price<td class=price>${price}<tr><th>Stock<td class=stock>${stock}</table></font>`;
  }
  return `<p class="code">Code: <span class="sku">${sku}</span></p>
<table class="specs">
  <tr><th>Price</th><td class="price">${price}</td></tr>
  <tr><th>Stock</th><td class="stock">${stock}</td></tr>
</table>`;
}

function jsonLd({ sku, name, price, inStock }: CatalogProduct): string {
  const availability = `https://schema.org/${inStock ? 'InStock' : 'OutOfStock'}`;
  const offers = { '@type': 'Offer', price: price.slice(1), priceCurrency: 'USD', availability };
  return `<script type="application/ld+json">${JSON.stringify({ '@context': 'https://schema.org', '@type': 'Product', sku, name, offers })}</script>`;
}

/** About 40 KB, with 36 links. */
export function productPage(product: CatalogProduct, size: number): string {
  const { id, name } = product;
  const related = Array.from({ length: RELATED_PRODUCTS }, (_, index) =>
    productOf(1 + pick(id * RELATED_PRODUCTS + index, size)),
  );
  const reviews = Array.from({ length: REVIEWS }, (_, index) => review((id * REVIEWS + index) * 3));
  const charset = product.declaredIn === 'meta' ? `\n<meta charset="${product.encoding}">` : '';
  const main = `<h1>${name}</h1>
${details(product)}
<img class="photo" alt="" loading="lazy" src="/images/${id}-320.svg" srcset="/images/${id}-320.svg 1x, /images/${id}-640.svg 2x">
<p class="description">${sentence(id, 60)}</p>
<section class="reviews"><h2>Reviews</h2>\n${reviews.join('\n')}\n</section>
<section class="related"><h2>Related products</h2>\n${cardGrid(related)}\n</section>`;
  return layout(name, main, `${charset}\n${jsonLd(product)}`);
}

/** Defines `load(url)`, which adds the cards of one page of the API, and gives the next page's URL. */
const LOAD_CARDS = `const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  async function load(source) {
    const { products, next } = await (await fetch(source)).json();
    for (const { sku, name, price, url } of products) {
      const card = document.querySelector('.cards').appendChild(make('div', { className: 'card' }));
      card.dataset.sku = sku;
      card.appendChild(make('h3', { className: 'title' })).append(make('a', { className: 'product', href: url, text: name }));
      card.appendChild(make('p')).append(make('span', { className: 'price', textContent: '$' + price.toFixed(2) }));
    }
    return next;
  }`;

/** Its products are not in its markup: a script gets them from the API at `source`. */
export function scriptedPage(source: string): string {
  const main = `<h1>All products</h1>
<div class="cards"></div>
<p class="pager"></p>
<noscript><p>This page needs scripts.</p></noscript>
<script type="module">
  ${LOAD_CARDS}
  const next = await load('${source}' + location.search);
  if (next !== null)
    document.querySelector('.pager').append(make('a', { className: 'next', href: next.slice(next.indexOf('?')), text: 'Next page' }));
</script>`;
  return layout('All products', main);
}

/** As `scriptedPage`, but a button adds each further page, and Enter in a field keeps only the cards that match it. */
export function loadMorePage(source: string): string {
  const main = `<h1>All products</h1>
<p><input id="q" type="search" aria-label="Filter by name" placeholder="Filter by name"></p>
<div class="cards"></div>
<p><button class="more" disabled>Load more</button></p>
<noscript><p>This page needs scripts.</p></noscript>
<script type="module">
  ${LOAD_CARDS}
  const [button, field] = [document.querySelector('.more'), document.querySelector('#q')];
  let next = '${source}';
  button.onclick = async () => {
    button.disabled = true;
    next = await load(next);
    if (next === null) button.remove();
    else button.disabled = false;
  };
  field.onkeydown = ({ key }) => {
    for (const card of key === 'Enter' ? document.querySelectorAll('.card') : [])
      if (!card.querySelector('a').text.toLowerCase().includes(field.value.toLowerCase())) card.remove();
  };
  button.onclick();
</script>`;
  return layout('All products', main);
}

/** There are only a few colours, so many products have equal pictures. */
export function productPicture(id: number, width: number): string {
  const shape = `<circle cx="2" cy="1.5" r="1" fill="hsl(${(id % PICTURE_COLOURS) * (360 / PICTURE_COLOURS)} 45% 55%)"/>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${width * 0.75}" viewBox="0 0 4 3">${shape}</svg>\n`;
}

export function loginPage(token: string, problem: string = ''): string {
  return layout(
    'Log in',
    `<h1>Log in</h1>
${problem === '' ? '<p>Use <code>demo</code> as both the name and the password.</p>' : `<p class="error">${problem}</p>`}
<form id="login" method="post" action="/login">
  <input type="hidden" name="token" value="${token}">
  <label>Name <input name="username"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Log in</button>
</form>`,
  );
}

export function accountPage(size: number): string {
  const rows = listingOf(0, 1, size)
    .slice(0, 5)
    .map(({ id, name, price }) => `<tr class="order"><td>${1000 + id}</td><td>${name}</td><td>${price}</td></tr>`);
  return layout(
    'Your orders',
    `<h1>Your orders</h1>\n<table id="orders">\n<tr><th>Order</th><th>Product</th><th>Total</th></tr>\n${rows.join('\n')}\n</table>`,
  );
}

export function notFoundPage(): string {
  return layout('Not found', '<h1>Not found</h1>');
}

export function sitemap(origin: string, size: number): string {
  const entries = Array.from({ length: size }, (_, index) => {
    const month = String(1 + (index % 12)).padStart(2, '0');
    return `<url><loc>${origin}/product/${index + 1}</loc><lastmod>2025-${month}-01</lastmod></url>`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n${entries.join('\n')}\n</urlset>\n`;
}
