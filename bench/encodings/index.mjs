// What the encoding checks add to decoding and parsing clean UTF-8, and the speed of the slower paths.
import { readdirSync, readFileSync } from 'node:fs';
import { fixText, parse } from '../../dist/index.js';
import { describeMachine, meanMs, median, printTable, race } from '../support/measure.mjs';

const FOLDER = new URL('../../../shared/data/pages/', import.meta.url);
const MOST_OVERHEAD = 0.05;
const contentType = 'text/html; charset=utf-8';

const real = readdirSync(FOLDER).map((name) => readFileSync(new URL(name, FOLDER)));
/** 2 KB from the middle of a page, cut at tags. */
function smallPageOf(bytes) {
  const start = bytes.indexOf('<', bytes.indexOf('<p', bytes.length >> 1));
  const body = bytes.toString('utf8', start, start + 2000).replaceAll('\ufffd', '');
  return Buffer.from(`<!doctype html><meta charset="utf-8"><body>${body}`);
}

/** `isChecked` is set on each page of a crawl. Decoding then makes the check's searches, which count as the check's. */
function parseAll(pages, check, isChecked = false) {
  let found = 0;
  for (const bytes of pages) {
    const page = parse(bytes, { contentType });
    page.content.isChecked = isChecked;
    if (page.tree !== null && check(page)) found++;
  }
  return found;
}

const sizeOf = (pieces) => pieces.reduce((sum, piece) => sum + piece.length, 0);
const rateOf = (pieces, ms) => `${(sizeOf(pieces) / ms / 1000).toFixed(0)} MB/s`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log(describeMachine());
const rows = [['Clean UTF-8', 'decode and parse', "with the crawl's check", 'with page.encoding']];
for (const [label, all] of Object.entries({ 'real pages': real, '2 KB pages': real.map(smallPageOf) })) {
  const pages = all.filter((bytes) => parse(bytes, { contentType }).encodingWarning === null);
  const ways = [
    () => parseAll(pages, () => false),
    () => parseAll(pages, (page) => page.encodingWarning !== null, true),
    () => parseAll(pages, (page) => page.encoding.mojibake > 0),
  ];
  // A few percent is less than the machine's drift, so each short round is compared within itself.
  const rounds = Array.from({ length: 240 }, () => ways.map((way) => meanMs(way, 2))).slice(40);
  const [, checked, reported] = ways.map((_, index) => median(rounds.map((round) => round[index] / round[0])) - 1);
  const plain = median(rounds.map(([ms]) => ms));
  rows.push([`${pages.length} ${label}`, rateOf(pages, plain), percent(checked), percent(reported)]);
  if (checked > MOST_OVERHEAD) process.exitCode = 1;
}
printTable(rows);

const sound = real.map((bytes) => parse(bytes).text());
const garbled = sound.map((text) => parse(Buffer.from(text), { encoding: 'latin1' }).source);
const legacy = real
  .map((bytes) => Buffer.from(bytes.toString().replaceAll(/charset|[^\0-\xff]/gi, ''), 'latin1'))
  .filter((bytes) => parse(bytes).encoding.source === 'guess');
const times = race({
  guess: () => legacy.map((bytes) => parse(bytes).source),
  sound: () => sound.map(fixText),
  garbled: () => garbled.map(fixText),
});
const repaired = garbled.filter((text, index) => fixText(text) === sound[index]).length;
console.log();
printTable([
  [`Guess and decode ${legacy.length} undeclared pages`, `${(times.guess / legacy.length).toFixed(1)} ms a page`],
  ["fixText() on the pages' text", `${(sizeOf(sound) / times.sound / 1000).toFixed(0)} M characters/s`],
  [
    `The same, garbled (${repaired} of ${sound.length} restored exactly)`,
    `${(sizeOf(garbled) / times.garbled / 1000).toFixed(0)} M characters/s`,
  ],
]);
if (process.exitCode === 1) console.log(`\nThe crawl's check costs more than ${percent(MOST_OVERHEAD)}.`);
