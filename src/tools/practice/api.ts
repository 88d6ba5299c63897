/** The practice shop's JSON API. */
import { productOf, PRODUCTS_PER_LISTING } from './catalog.js';

export const API_PATH = '/api/products';

/** One page of products, counted from 1. There is nothing for a page that the shop doesn't have. */
export function productResults(page: number, size: number): object | undefined {
  const before = (page - 1) * PRODUCTS_PER_LISTING;
  if (!Number.isInteger(page) || before < 0 || before >= size) return undefined;
  const products = Array.from({ length: Math.min(PRODUCTS_PER_LISTING, size - before) }, (_, index) => {
    const { id, sku, name, price, inStock, category } = productOf(before + index + 1);
    return { sku, name, price: Number(price.slice(1)), inStock, category, url: `/product/${id}` };
  });
  return { total: size, products, next: before + products.length < size ? `${API_PATH}?page=${page + 1}` : null };
}
