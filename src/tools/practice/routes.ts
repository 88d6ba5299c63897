import { codecs } from '../../document/encoding/codecs.js';
import { CATEGORIES, listingOf, productOf, PRODUCTS_PER_LISTING } from './catalog.js';
import { buildSessionCookie, membersPage, readRequestsLeft } from './members.js';
import {
  accountPage,
  categoryPath,
  homePage,
  listingPage,
  loadMorePage,
  loginPage,
  notFoundPage,
  productPage,
  productPicture,
  scriptedPage,
  sitemap,
} from './pages.js';

const API_PATH = '/api/products';

/** One page of products, counted from 1. There is nothing for a page that the shop doesn't have. */
function productResults(page: number, size: number): object | undefined {
  const before = (page - 1) * PRODUCTS_PER_LISTING;
  if (!Number.isInteger(page) || before < 0 || before >= size) return undefined;
  const products = Array.from({ length: Math.min(PRODUCTS_PER_LISTING, size - before) }, (_, index) => {
    const { id, sku, name, price, inStock, category } = productOf(before + index + 1);
    return { sku, name, price: Number(price.slice(1)), inStock, category, url: `/product/${id}` };
  });
  return { total: size, products, next: before + products.length < size ? `${API_PATH}?page=${page + 1}` : null };
}

const LOGIN_TOKEN = 'practice-token';

export interface ShopRequest {
  readonly method: string;
  readonly url: URL;
  readonly cookies: string;
  readonly accept: string;
  readonly body: string;
}

export interface ShopResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array;
}

function respond(type: string, body: string, status: number = 200): ShopResponse {
  return { status, headers: { 'content-type': `${type}; charset=utf-8` }, body };
}

function redirect(location: string, headers: Readonly<Record<string, string>> = {}): ShopResponse {
  return { status: 303, headers: { ...headers, location }, body: '' };
}

function product(id: number, size: number): ShopResponse {
  const details = productOf(id);
  const html = productPage(details, size);
  const { encoding, declaredIn } = details;
  if (encoding === 'utf-8') return respond('text/html', html);
  const encode =
    encoding === 'shift_jis' ? codecs().createMultibyteEncoder(encoding) : codecs().createSinglebyteEncoder(encoding);
  // Other products' names may hold characters that this encoding lacks.
  const body = encode(
    html.replaceAll(/[^\0-\x7f]/g, (char) => (details.name.includes(char) ? char : `&#${char.charCodeAt(0)};`)),
  );
  return {
    status: 200,
    headers: { 'content-type': declaredIn === 'header' ? `text/html; charset=${encoding}` : 'text/html' },
    body,
  };
}

function logIn(form: URLSearchParams): ShopResponse {
  if (form.get('token') !== LOGIN_TOKEN)
    return respond('text/html', loginPage(LOGIN_TOKEN, "The form's token is missing."), 403);
  if (form.get('username') !== 'demo' || form.get('password') !== 'demo') {
    return respond('text/html', loginPage(LOGIN_TOKEN, 'The name or the password is wrong.'));
  }
  return redirect('/account', { 'set-cookie': buildSessionCookie() });
}

function admitMember(html: string, { pathname }: URL, cookies: string): ShopResponse {
  const left = readRequestsLeft(cookies) ?? 0;
  if (left === 0) return redirect(`/login?next=${pathname}`);
  const response = respond('text/html', html);
  return { ...response, headers: { ...response.headers, 'set-cookie': buildSessionCookie(left - 1) } };
}

function api(page: number, size: number): ShopResponse {
  const results = productResults(page, size);
  return respond(
    'application/json',
    JSON.stringify(results ?? { error: 'There is no such page.' }),
    results ? 200 : 404,
  );
}

/** Answers a request to a shop of `size` products. */
export function route({ method, url, cookies, accept, body }: ShopRequest, size: number): ShopResponse {
  const id = Number(/^\/product\/([1-9]\d*)$/.exec(url.pathname)?.[1]);
  if (id <= size) return product(id, size);
  const [, pictured, width] = /^\/images\/([1-9]\d*)-(320|640)\.svg$/.exec(url.pathname) ?? [];
  if (Number(pictured) <= size) {
    const headers = { 'content-type': 'image/svg+xml', etag: `"${pictured}-${width}"` };
    return { status: 200, headers, body: productPicture(Number(pictured), Number(width)) };
  }
  const forMembers = membersPage(url.pathname);
  if (forMembers !== undefined) return admitMember(forMembers, url, cookies);
  const category = CATEGORIES.findIndex((name) => categoryPath(name) === url.pathname);
  const page = Number(url.searchParams.get('page') ?? 1);
  if (
    category !== -1 &&
    Number.isInteger(page) &&
    (page === 1 || (page > 1 && listingOf(category, page, size).length > 0))
  ) {
    return respond('text/html', listingPage(category, page, size));
  }
  switch (url.pathname) {
    case '/':
      return accept.startsWith('application/json') ? redirect(API_PATH) : respond('text/html', homePage(size));
    case API_PATH:
      return api(page, size);
    case '/app':
      return respond('text/html', scriptedPage(API_PATH));
    case '/more':
      return respond('text/html', loadMorePage(API_PATH));
    case '/login':
      return method === 'POST' ? logIn(new URLSearchParams(body)) : respond('text/html', loginPage(LOGIN_TOKEN));
    case '/account':
      return readRequestsLeft(cookies) !== undefined ? respond('text/html', accountPage(size)) : redirect('/login');
    case '/robots.txt':
      return respond('text/plain', `User-agent: *\nDisallow: /cart\n\nSitemap: ${url.origin}/sitemap.xml\n`);
    case '/sitemap.xml':
      return respond('application/xml', sitemap(url.origin, size));
    default:
      return respond('text/html', notFoundPage(), 404);
  }
}
