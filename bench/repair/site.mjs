// One site before and after its redesign, with the right answers.
import { parse } from '../../build/index.js';
import { readBody } from '../extract/article/pages.mjs';
import { createCatalog } from './catalog.mjs';
import { drawDesign, REDESIGNS } from './designs.mjs';
import { linkTo, PER_LISTING, writeListing, writeProduct } from './markup.mjs';
import { createRandom } from './random.mjs';
import { writeSpider } from './spider.mjs';

/** Larger pages only make the benchmark slow. */
const LARGEST_PAGE = 150_000;
const DROPPABLE = ['price', 'sku', 'brand', 'weight', 'colour', 'rating', 'description', 'stock'];

/** A real page, cut in two at a place where a block can stand. Nothing in it may send a crawl elsewhere. */
function drawShell(random, labels) {
  for (;;) {
    const html = readBody(random.pick(labels))
      .toString()
      .replaceAll(/<base\b[^>]*>|<meta[^>]*(?:refresh|charset)[^>]*>/gi, '');
    if (html.length > LARGEST_PAGE) continue;
    const at = random.pick(
      [...html.matchAll(/<\/(?:div|section|header|nav)>/g)].map(({ index, 0: tag }) => index + tag.length),
    );
    const halves = [html.slice(0, at), html.slice(at)];
    const probe = parse(halves.join('<section id="probe"></section>')).css('#probe').at(0);
    if (
      at !== undefined &&
      probe?.closest('a, table, svg, select, noscript, h1, h2, h3, button, label, li, dl') === null
    )
      return halves;
  }
}

export function createSite(seed, attempt, labels, isAside, origin) {
  const random = createRandom(seed, attempt, isAside);
  const kind = Object.keys(REDESIGNS)[seed % Object.keys(REDESIGNS).length];
  const old = drawDesign(random, isAside);
  const twists = {
    dropped: random.chance(0.25) ? random.pick(DROPPABLE) : undefined,
    movesUrls: kind === 'another page' && random.chance(0.25),
    repricesAll: random.chance(0.1),
    hasTwoTemplates: random.chance(0.12),
  };
  const redraw = () => ({
    ...old,
    ...REDESIGNS[kind](random, old, isAside),
    dropped: twists.dropped,
    path: twists.movesUrls ? 'p' : old.path,
  });
  const designs = [[old], twists.hasTwoTemplates ? [redraw(), redraw()] : [redraw()]];
  const before = [drawShell(random, labels), drawShell(random, labels)];
  const shells = [before, kind === 'another page' ? [drawShell(random, labels), drawShell(random, labels)] : before];
  const size = random.pick([8, 18, 18, 30, 30, 48]);
  const productOf = createCatalog(
    seed,
    random.shuffle(labels.filter(({ title, text }) => title && text.length > 600)),
    twists,
  );
  const some = (key, count, day, from) => {
    const draws = createRandom(seed, key);
    return Array.from({ length: count }, () => productOf(1 + draws.below(from), day));
  };
  const listProducts = (number, day, from) =>
    Array.from({ length: PER_LISTING }, (_, at) => (number - 1) * PER_LISTING + at + 1)
      .filter((id) => id <= from)
      .map((id) => productOf(id, day));
  return {
    kind,
    size,
    twists,
    productOf,
    listProducts,
    files: writeSpider(random, old, origin, {
      isStrict: /wrappers|reordered/.test(kind) || random.chance(0.2),
      canThrow: random.chance(0.4),
    }),
    linkTo: (id, day) => linkTo(designs[day][0], { id }),
    product(id, day) {
      const design = designs[day][id % 3 === 1 ? designs[day].length - 1 : 0];
      return shells[day][id % 2].join(writeProduct(design, productOf(id, day), some(id, 3, day, size)));
    },
    listing(number, day, from = size) {
      const block = writeListing(
        designs[day][0],
        listProducts(number, day, from),
        some(`list ${number}`, 2, day, size),
        number,
        Math.ceil(from / PER_LISTING),
      );
      return shells[day][0].join(block);
    },
  };
}
