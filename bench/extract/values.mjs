// parsePrice() on price-parser's strings, and both it and parseDate() on what Intl writes, with chrono-node beside it.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import * as chrono from 'chrono-node';
import { parseDate, parsePrice } from '../../build/index.js';
import { LOCALES } from '../../test/support/locales.mjs';
import { printTable } from '../support/measure.mjs';

const PRICES = new URL('../../../shared/data/prices/prices.jsonl', import.meta.url);
const CURRENCIES = 'USD EUR GBP JPY CNY INR KWD BRL CHF SEK CAD AUD MXN KRW RUB PLN HUF IDR VND TRY ZAR AED'.split(' ');
const now = new Date('2025-06-15T12:00:00Z');
const UNITS = {
  second: (date, count) => date.setUTCSeconds(count),
  minute: (date, count) => date.setUTCMinutes(count),
  hour: (date, count) => date.setUTCHours(12 + count),
  day: (date, count) => date.setUTCDate(15 + count),
  week: (date, count) => date.setUTCDate(15 + 7 * count),
  month: (date, count) => date.setUTCMonth(5 + count),
  year: (date, count) => date.setUTCFullYear(2025 + count),
};

function* writtenDates(locale) {
  for (const dateStyle of ['full', 'long', 'medium', 'short']) {
    const format = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' });
    for (let at = 0; at < 24; at++) {
      const date = new Date(Date.UTC(2002 + at, at % 12, 1 + ((at * 11) % 28)));
      yield { locale, text: format.format(date), right: date.toISOString().slice(0, 10) };
    }
  }
}

function* relativeTimes(locale) {
  for (const style of ['long', 'short', 'narrow']) {
    const format = new Intl.RelativeTimeFormat(locale, { style, numeric: style === 'long' ? 'auto' : 'always' });
    for (const [unit, move] of Object.entries(UNITS)) {
      for (const count of [-21, -5, -2, -1, 1, 3]) {
        const iso = new Date(move(new Date(now), count)).toISOString();
        yield {
          locale,
          text: format.format(count, unit),
          right: /second|minute|hour/.test(unit) ? iso : iso.slice(0, 10),
        };
      }
    }
  }
}

function* writtenPrices(locale) {
  for (const currency of CURRENCIES) {
    for (const currencyDisplay of ['symbol', 'code', 'name']) {
      const format = new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay });
      for (const exact of [1, 12.346, -1234.56, 1_234_567.89]) {
        const amount = Number(exact.toFixed(format.resolvedOptions().maximumFractionDigits));
        yield { locale, text: format.format(amount), right: `${amount} ${currency}` };
      }
    }
  }
}

/** chrono-node gets its own parser for the locale where it has one, and is held only to the precision that is asked. */
function byChrono({ text, locale, right }) {
  const [language] = locale.split('-');
  const own = /^en-(?!US|CA)/.test(locale)
    ? chrono.en.GB
    : locale.startsWith('zh-')
      ? chrono.zh.hant
      : chrono[language];
  return (own ?? chrono.en).parseDate(text, { instant: now, timezone: 0 })?.toJSON()?.slice(0, right.length) ?? null;
}

function byParseDate({ text, locale }) {
  return parseDate(text, { locale, now });
}

function byParsePrice({ text, locale }) {
  const price = parsePrice(text, { locale });
  return price && `${price.amount} ${price.currency}`;
}

function amountOf({ text }) {
  return parsePrice(text)?.amount ?? null;
}

/** The first pass builds each locale's tables, and the second is timed. */
function score(title, cases, read) {
  for (const one of cases) read(one);
  const start = performance.now();
  const answers = cases.map(read);
  const microseconds = (1000 * (performance.now() - start)) / cases.length;
  const misses = answers.filter((answer, at) => answer !== cases[at].right);
  const share = (count) => `${((100 * count) / cases.length).toFixed(2)}%`;
  const wrong = misses.filter((answer) => answer !== null).length;
  return [title, cases.length, share(cases.length - misses.length), share(wrong), microseconds.toFixed(1)];
}

function priceStringRows() {
  if (!existsSync(PRICES)) return [];
  const lines = readFileSync(PRICES, 'utf8').trim().split('\n');
  const cases = lines.map((line) => JSON.parse(line)).map(({ text, amount }) => ({ text, right: amount }));
  const isAside = ({ text }) => createHash('sha256').update(text).digest()[0] % 3 === 0;
  return [
    score("price-parser's strings, kept aside", cases.filter(isAside), amountOf),
    score(
      "price-parser's strings, used for tuning",
      cases.filter((one) => !isAside(one)),
      amountOf,
    ),
  ];
}

const [dates, times, prices] = [writtenDates, relativeTimes, writtenPrices].map((make) =>
  LOCALES.flatMap((locale) => [...make(locale)]),
);
console.log();
printTable([
  [`Values, ${LOCALES.length} locales, ICU ${process.versions.icu}`, 'Texts', 'Right', 'Wrong, not null', 'µs each'],
  ...priceStringRows(),
  score("Intl's prices", prices, byParsePrice),
  score("Intl's dates", dates, byParseDate),
  score('  chrono-node', dates, byChrono),
  score("Intl's relative times", times, byParseDate),
  score('  chrono-node', times, byChrono),
]);
