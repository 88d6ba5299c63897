// The values that are planted in the pages. Names and descriptions come from the real pages' own titles and texts.
import { createRandom } from './random.mjs';

const COLOURS = ['Red', 'Slate grey', 'Navy', 'Olive', 'Sand', 'Black', 'White'];
const TAGS = 'indoor outdoor gift handmade recycled compact travel classic kids vegan'.split(' ');
const dollars = (cents) => `$${(cents / 100).toFixed(2)}`;

function drawValues(random, labels, id) {
  const words = (text, count) => text.slice(0, 500).replaceAll(/\s+/g, ' ').trim().split(' ').slice(0, count).join(' ');
  const cents = 300 + random.below(20_000);
  return {
    name: `${words(random.pick(labels).title, 3 + random.below(4))} ${random.letters(2, 'ABCDEFGHKLMX')}${id}`,
    price: dollars(cents),
    sku: `${random.letters(2, 'ABCDEFGH')}-${10_000 + random.below(90_000)}`,
    brand: random.pick(labels.slice(0, 12)).domain,
    stock: random.chance(0.7) ? 'In stock' : 'Sold out',
    rating: (1 + random.below(41) / 10).toFixed(1),
    weight: `${50 + random.below(3000)} g`,
    colour: random.pick(COLOURS),
    description: words(random.pick(labels).text.slice(random.below(100)), 30),
    image: `/media/${random.letters(8, 'abcdef0123456789')}.jpg`,
    tags: random.shuffle(TAGS).slice(0, 1 + random.below(4)),
    offer: random.chance(0.25) ? `Save ${5 + random.below(60)}% until ${1 + random.below(28)} May` : null,
  };
}

/** On the second day, each value of each product has changed with a chance of one in five. */
export function createCatalog(seed, labels, { repricesAll }) {
  return (id, day) => {
    const product = drawValues(createRandom(seed, id), labels, id);
    const random = createRandom(seed, id, 'change');
    for (const name of day === 0 ? [] : Object.keys(product)) {
      if (!random.chance(0.2) && !(name === 'price' && repricesAll)) continue;
      const before = JSON.stringify(product[name]);
      // An offer may well stay absent.
      do product[name] = drawValues(random, labels, id)[name];
      while (name !== 'offer' && JSON.stringify(product[name]) === before);
    }
    const isReduced = id % 3 === 0;
    const listPrice = isReduced ? dollars(Math.round(product.price.slice(1) * 100) + 1000) : product.price;
    return { ...product, id, listPrice, shipping: dollars(300 + 100 * (id % 5)) };
  };
}
