// How the extractors' time grows with input of each awkward shape. Ten times the size should take ten times as long.
import { parse, parseDate, parsePrice } from '../../build/index.js';
import { printTable, race } from '../support/measure.mjs';

const url = 'https://example.com/';
const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const markdown = (html) => parse(html, { url }).markdown();
const appData = (html) => parse(html).appData();
const product = (html) => parse(html, { url }).product();
const jsonLd = (json) => `<script type="application/ld+json">${json}</script>`;
const flightRow = (at) => `<script>self.__next_f.push([1,"${(at + 1).toString(16)}:{\\"a\\":\\"$1\\"}\\n"])</script>`;

const SHAPES = {
  'markdown(): paragraphs': [markdown, (count) => '<p>A <b>short</b> <a href=/a>line</a>.'.repeat(count)],
  'markdown(): one paragraph': [markdown, (count) => '<b>a.</b>b<i>c</i> *'.repeat(count)],
  'markdown(): nested blocks': [markdown, (count) => '<div>a'.repeat(count)],
  'markdown(): nested lists and quotes': [markdown, (count) => '<ul><li><blockquote>a'.repeat(count)],
  'markdown(): nested tables': [markdown, (count) => '<table><tr><td>a'.repeat(count)],
  'markdown(): one table': [markdown, (count) => `<table>${'<tr><th>a<td>b'.repeat(count)}`],
  'price(): nested elements': [(html) => parse(html).css('body').price(), (count) => '<span>12 '.repeat(count)],
  'date(): nested elements': [(html) => parse(html).css('span').date(), (count) => `${'<span> '.repeat(count)}today`],
  'parsePrice(): numbers': [parsePrice, (count) => '12 of '.repeat(count)],
  'parseDate(): dates': [parseDate, (count) => '4 May 2025, '.repeat(count)],
  'product(): offers': [product, (count) => jsonLd(`{"@type":"Product","offers":[${'{"price":5},'.repeat(count)}{}]}`)],
  'product(): products': [product, (count) => numbered(count, (at) => jsonLd(`{"@type":"Product","name":"${at}"}`))],
  'appData(): a literal': [appData, (count) => `<script>a = [${"{b: 'c'},".repeat(count)}]</script>`],
  'appData(): nested JSON': [appData, (count) => `<script>var a = ${'['.repeat(count)}${']'.repeat(count)}</script>`],
  'appData(): Flight rows': [appData, (count) => numbered(count, flightRow)],
};

console.log();
printTable([
  ['Growth', 'ms for 3,000', 'ms for 30,000', 'Ratio'],
  ...Object.entries(SHAPES).map(([name, [read, make]]) => {
    const [small, large] = [3000, 30_000].map(make);
    const ms = race({ small: () => read(small), large: () => read(large) }, { rounds: 3 });
    return [name, ms.small.toFixed(1), ms.large.toFixed(1), `${(ms.large / ms.small).toFixed(1)}x`];
  }),
]);
