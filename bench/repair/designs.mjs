// A design is a set of choices, and a redesign draws some of them again. The choices under `aside` are used only
// with --aside, so that the search was not tuned to them.

const ROLES = {
  name: ['name', 'title', 'heading', 'headline'],
  price: ['price', 'amount', 'cost', 'now'],
  listPrice: ['list-price', 'rrp', 'reference', 'tariff'],
  shipping: ['shipping', 'delivery', 'postage'],
  sku: ['sku', 'code', 'ref', 'article-no'],
  brand: ['brand', 'maker', 'vendor'],
  stock: ['stock', 'availability', 'status'],
  rating: ['rating', 'score', 'stars'],
  weight: ['weight', 'mass'],
  colour: ['colour', 'shade', 'finish'],
  description: ['description', 'summary', 'blurb', 'about'],
  image: ['photo', 'hero', 'picture'],
  tags: ['tags', 'keywords', 'topics'],
  offer: ['offer', 'deal', 'badge'],
  root: ['pdp', 'detail', 'sheet', 'showcase'],
  facts: ['specs', 'facts', 'properties'],
  related: ['related', 'more', 'suggestions'],
  grid: ['grid-list', 'results', 'catalogue'],
  card: ['card', 'tile', 'entry', 'teaser'],
  cardName: ['card-name', 'caption', 'tile-title'],
  cardPrice: ['card-price', 'tile-cost', 'figure'],
  next: ['next', 'forward', 'onward'],
  step: ['step', 'page-no', 'leaf'],
};
const LABELS = {
  price: ['Price', 'Our price'],
  listPrice: ['List Price', 'RRP'],
  shipping: ['Shipping', 'Delivery'],
  sku: ['SKU', 'Item no.'],
  brand: ['Brand', 'Made by'],
  weight: ['Weight', 'Net weight'],
  colour: ['Colour', 'Shade'],
};
const UTILITIES = 'mt-2 mb-4 px-3 py-1 text-sm text-lg font-bold text-gray-700 flex gap-2 leading-6 md:w-1/2'.split(
  ' ',
);
export const FACTS = ['sku', 'brand', 'weight', 'colour', 'shipping'];
const BLOCKS = [
  'name',
  'prices',
  'stock',
  'rating',
  'facts',
  'description',
  'image',
  'tags',
  'offer',
  'related',
  'neighbour',
];

const NAMINGS = {
  plain: (random, word) => ({ class: word }),
  prefixed: (random, word, prefix) => ({ class: `${prefix}-${word}` }),
  bem: (random, word, prefix) => ({ class: `${prefix}__${word} ${random.pick(UTILITIES)}` }),
  hashed: (random) => ({ class: `css-${random.letters(6, 'abcdefghijklmnopqrstuvwxyz0123456789')}` }),
  modules: (random, word, prefix) => ({ class: `${prefix}_${word.replace('-', '')}__${random.letters(5)}` }),
  hooks: (random, word) => ({ class: `sc-${random.letters(6)}`, 'data-testid': word }),
  utilities: (random) => ({ class: random.shuffle(UTILITIES).slice(0, 3).join(' ') }),
  minified: (random) => ({ class: `_${random.letters(2)} ${random.letters(3, 'abcdefghijklmnopqrstuvwxyz')}` }),
  none: () => ({}),
  fields: (random, word) => ({ class: 'field', 'data-field': word }),
};
const OPTIONS = {
  readable: { usual: ['plain', 'prefixed', 'bem'], aside: [] },
  hashed: { usual: ['hashed', 'modules'], aside: ['minified'] },
  any: {
    usual: ['plain', 'prefixed', 'bem', 'hashed', 'modules', 'hooks', 'utilities'],
    aside: ['minified', 'none', 'fields'],
  },
  lists: { usual: ['dl', 'spans', 'inline'], aside: ['columns', 'nested', 'valueFirst'] },
  cards: { usual: ['div', 'li', 'article'], aside: ['row', 'anchor'] },
  prices: { usual: ['bare', 'labelled', 'struck'], aside: ['sentence', 'rows'] },
};

function drawNames(random, naming, earlier) {
  const prefix = random.pick(['shop', 'Item', 'ui', 'goods', 'Store']);
  const words = Object.entries(ROLES).map(([role, all]) => [
    role,
    random.pick(all.filter((word) => word !== earlier?.words[role])),
  ]);
  const attributes = words.map(([role, word]) => [role, NAMINGS[naming](random, word, prefix)]);
  return { naming, words: Object.fromEntries(words), attributes: Object.fromEntries(attributes) };
}

function drawWrappers(random, share) {
  return Object.fromEntries(
    Object.keys(ROLES).map((role) => [
      role,
      random.chance(share) ? random.pick(['outer', 'inner', 'both']) : undefined,
    ]),
  );
}

const drawOrder = (random) => ({
  blocks: random.shuffle(BLOCKS),
  facts: random.shuffle(FACTS),
  isListPriceFirst: random.chance(0.5),
  isCardPriceFirst: random.chance(0.5),
});

export function drawDesign(random, isAside, earlier) {
  const choose = (name) => random.pick([...OPTIONS[name].usual, ...(isAside && earlier ? OPTIONS[name].aside : [])]);
  return {
    names: drawNames(random, choose(earlier ? 'any' : 'readable'), earlier?.names),
    wrappers: drawWrappers(random, earlier ? 0.3 : 0),
    order: drawOrder(random),
    labels: Object.fromEntries(
      Object.entries(LABELS).map(([role, all]) => [role, all[earlier && random.chance(0.3) ? 1 : 0]]),
    ),
    factLayout: earlier && random.chance(0.8) ? choose('lists') : 'table',
    cardLayout: choose('cards'),
    priceLayout: choose('prices'),
    nameTag: random.pick(['h1', 'h1', 'h2', 'div']),
    hasListPrice: earlier?.hasListPrice || random.chance(0.7),
    path: 'product',
  };
}

/** Each takes the old design, and gives the choices that change. */
export const REDESIGNS = {
  'renamed classes': (random, old) => ({ names: drawNames(random, random.pick(OPTIONS.readable.usual), old.names) }),
  'hashed classes': (random, old, isAside) => ({
    names: drawNames(random, random.pick([...OPTIONS.hashed.usual, ...(isAside ? OPTIONS.hashed.aside : [])])),
  }),
  'new wrappers': (random) => ({ wrappers: drawWrappers(random, 0.7) }),
  'reordered blocks': (random) => ({ order: drawOrder(random) }),
  'tables to lists': (random, old, isAside) => ({
    factLayout: random.pick([...OPTIONS.lists.usual, ...(isAside ? OPTIONS.lists.aside : [])]),
  }),
  'another page': (random, old, isAside) => drawDesign(random, isAside, old),
};
