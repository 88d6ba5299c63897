// How the time of page.article() grows with pages of each awkward shape. Ten times the size should take ten times as long.
import { parse } from '../../../build/index.js';
import { printTable, race } from '../../support/measure.mjs';

const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const sentence = (at) => `This is sentence ${at} of a long article, and it has a comma.`;

const SHAPES = {
  Paragraphs: (count) => `<h1>Title</h1>${repeat(count, (at) => `<p>${sentence(at)}</p>`)}`,
  'The same paragraph': (count) => `<p>${sentence(0)}</p>`.repeat(count),
  'Nested blocks': (count) => repeat(count, (at) => `<div class="post">${sentence(at)}`),
  'Nested inline elements': (count) => repeat(count, (at) => `<span class="author">${sentence(at)}`),
  'Nested tables': (count) => repeat(count, (at) => `<table><tr><td>${sentence(at)}`),
  'Nested headings': (count) => repeat(count, (at) => `<section><h1>Part ${at}</h1><p>${sentence(at)}</p>`),
  'Nested menus': (count) => repeat(count, (at) => `<nav><p>${sentence(at)}</p>`),
  'One table': (count) => `<table>${repeat(count, (at) => `<tr><td>${at}<td>${sentence(at)}`)}</table>`,
  'Bylines and dates': (count) => repeat(count, (at) => `<p class="byline">By Ann ${at}, <time>3 May 2024</time></p>`),
  'Meta elements': (count) =>
    repeat(count, (at) => `<meta name="a${at}:author" content="Ann ${at}"><meta name="a${at}:pubdate" content="2024">`),
  'White space': (count) => `<h1>a${' '.repeat(50 * count)}b</h1><p>By${' '.repeat(50 * count)}c</p>`,
};

export function printGrowth() {
  const rows = Object.entries(SHAPES).map(([name, make]) => {
    const [small, large] = [3000, 30_000].map((count) => Buffer.from(make(count)));
    const ms = race({ small: () => parse(small).article(), large: () => parse(large).article() }, { rounds: 3 });
    return [name, ms.small.toFixed(1), ms.large.toFixed(1), `${(ms.large / ms.small).toFixed(1)}x`];
  });
  console.log();
  printTable([['Growth', 'ms for 3,000', 'ms for 30,000', 'Ratio'], ...rows]);
}
