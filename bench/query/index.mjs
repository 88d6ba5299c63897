// Times queries beside cheerio and lxml, and on pages that make simple engines quadratic. Name parts to run only those.
import { describeMachine } from '../support/measure.mjs';
import { compareWithCheerio, timeCards } from './css.mjs';
import { timeHardPages } from './hard-pages.mjs';
import { timeLinks } from './links.mjs';
import { timeSerializing } from './serialize.mjs';
import { compareWithLxml } from './xpath.mjs';

const PARTS = {
  css: compareWithCheerio,
  xpath: compareWithLxml,
  cards: timeCards,
  links: timeLinks,
  serialize: timeSerializing,
  rows: () => timeHardPages(['rows']),
  hard: timeHardPages,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!names.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench:query [-- ${Object.keys(PARTS).join(' ')}]`);
  process.exit(2);
}
console.log(describeMachine());
for (const name of names) await PARTS[name]();
