/** The practice shop's products. Each is worked out from its number, so a shop of any size takes no memory. */
import { words } from '../../util/ascii.js';

export const CATEGORIES: readonly string[] = ['Kitchen', 'Garden', 'Workshop', 'Outdoors'];
export const PRODUCTS_PER_LISTING = 20;

const MATERIALS = words('Oak Copper Linen Enamel Cork Slate Bamboo Steel Wicker Glass Crème');
const THINGS = words('kettle ladle basket lantern trowel mallet flask bench sieve planter clamp hamper stool');
const PROSE = words(`
  sturdy light simple daily handle finish grain weight shelf winter morning table holds lasts wipes clean folds fits well
  easily every small large warm dry with and for the a after years of use made to keep its shape colour edge
`);

/** Products from abroad, whose pages are in the encoding that their makers use. */
const IMPORTS = [
  { name: 'Théière « Café crème »', encoding: 'windows-1252', declaredIn: 'header' },
  { name: 'Медный самовар', encoding: 'windows-1251', declaredIn: 'meta' },
  { name: '南部鉄器の急須', encoding: 'shift_jis', declaredIn: 'header' },
] as const;

export interface CatalogProduct {
  readonly id: number;
  readonly sku: string;
  readonly name: string;
  readonly price: string;
  readonly category: string;
  readonly inStock: boolean;
  readonly encoding: string;
  readonly declaredIn: 'header' | 'meta';
  /** Its page has unclosed and misnested tags. */
  readonly hasBrokenMarkup: boolean;
}

/** A well-spread number from 0 up to `range`, always the same for one `seed`. */
export function pick(seed: number, range: number): number {
  const mixed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 8) % range;
}

export function sentence(seed: number, length: number): string {
  const text = Array.from({ length }, (_, index) => PROSE[pick(seed * 131 + index, PROSE.length)]).join(' ');
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

/** Products are numbered from 1. */
export function productOf(id: number): CatalogProduct {
  const imported = id % 25 === 0 ? IMPORTS[(id / 25) % IMPORTS.length] : undefined;
  return {
    id,
    sku: `SKU-${String(id).padStart(5, '0')}`,
    name: imported?.name ?? `${MATERIALS[id % MATERIALS.length]} ${THINGS[id % THINGS.length]} no. ${id}`,
    price: `$${3 + pick(id, 120)}.${pick(id + 1, 10)}0`,
    category: CATEGORIES[(id - 1) % CATEGORIES.length],
    inStock: id % 9 !== 0,
    encoding: imported?.encoding ?? 'utf-8',
    declaredIn: imported?.declaredIn ?? 'header',
    hasBrokenMarkup: id % 7 === 0,
  };
}

/** The products on one page, counted from 1, of a category's listing in a shop of `size` products. */
export function listingOf(category: number, page: number, size: number): CatalogProduct[] {
  const ids = Array.from(
    { length: PRODUCTS_PER_LISTING },
    (_, index) => ((page - 1) * PRODUCTS_PER_LISTING + index) * CATEGORIES.length + category + 1,
  );
  return ids.filter((id) => id <= size).map(productOf);
}
