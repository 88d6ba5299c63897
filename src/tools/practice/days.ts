/** The practice shop on the days after its first, for trying a monitor. */
import { productOf } from './catalog.js';
import { notFoundPage } from './pages.js';
import { route, type ShopRequest, type ShopResponse } from './routes.js';

/** From day 2, one product is on sale and one is new. Another's page is down on day 2, and on day 3 a fourth is gone. */
const [ON_SALE, DOWN, GONE] = [3, 5, 8];
const SALE_PRICE = '$1.99';

export function routeOnDay(request: ShopRequest, size: number, day: number): ShopResponse {
  if (day === 1) return route(request, size);
  const isFor = (id: number): boolean => request.url.pathname === `/product/${id}`;
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  if (day === 2 && isFor(DOWN)) return { status: 503, headers, body: 'Back soon' };
  if (day > 2 && isFor(GONE)) return { status: 404, headers, body: notFoundPage() };
  const response = route(request, size + 1);
  if (!isFor(ON_SALE) || typeof response.body !== 'string') return response;
  return { ...response, body: response.body.replaceAll(productOf(ON_SALE).price.slice(1), SALE_PRICE.slice(1)) };
}
