import { productOf } from '../../build/tools/practice/catalog.js';
import { cardGrid } from '../../build/tools/practice/pages.js';

const CARDS_PER_SECTION = 50;

/** A listing of the practice shop's cards, of about this many megabytes. */
export function shopPage(megabytes) {
  let html = '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title></head><body><main>\n';
  for (let section = 0; html.length < megabytes * 1e6; section++) {
    const products = Array.from({ length: CARDS_PER_SECTION }, (_, index) =>
      productOf(section * CARDS_PER_SECTION + index + 1),
    );
    html += `<section><h2>Aisle ${section + 1}</h2>\n${cardGrid(products)}\n</section>\n`;
  }
  return Buffer.from(`${html}</main></body></html>\n`);
}
