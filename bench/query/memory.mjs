// Keeps one short string from each of 1,000 large pages, by every call that gives strings, and shows what stays in
// memory. Run it as `npm run bench:memory [pages]`.
import { setImmediate } from 'node:timers/promises';
import { parse } from '../../dist/index.js';
import { describeMachine, printTable } from '../support/measure.mjs';

const PAGES = Number(process.argv[2] ?? 1000);
/** A page is several hundred times this. */
const MOST_BYTES_PER_STRING = 1000;

// V8 makes a substring of 13 characters or more a view of its parent. So each wanted value is longer than that, and
// lies in something large: a script, a padded text or a padded attribute.
const FILLER = 'x'.repeat(40_000);
const PADDING = ' '.repeat(40_000);

function pageOf(number) {
  const value = `article-number-${number}`;
  const html = `<!doctype html><title>${value}${PADDING}</title>
    <meta property="og:title" content="${value}${PADDING}"><link rel=canonical href="/${value}${PADDING}">
    <script type="application/ld+json">{"name":"${value}","text":"${FILLER}",}</script>
    <script id="__NEXT_DATA__">{"name":"${value}","text":"${FILLER}"}</script>
    <div itemscope itemtype="${value}${PADDING}"><h1 itemprop=name data-sku="${value}">${value}${PADDING}</h1></div>
    <a href="/${value}#${FILLER}">${value}</a><table><tr><th>Name<tr><td>${value}${PADDING}</table>
    <form method=post><input type=url name=q value="${value}${PADDING}"></form>`;
  return parse(Buffer.from(html), { url: 'https://example.com/' });
}

const CALLS = {
  'get(::text)': (page) => page.get('a::text'),
  'get(::attr())': (page) => page.get('h1::attr(data-sku)'),
  'get(element)': (page) => page.get('th'),
  'html()': (page) => page.find('a').html(),
  attrs: (page) => page.find('h1').attrs['data-sku'],
  'text()': (page) => page.css('h1').text(),
  're()': (page) => page.css('script::text').re(/"name":"(.*?)"/)[0],
  'xpath(normalize-space())': (page) => page.xpath('normalize-space(//h1)').get(),
  'xpath(substring())': (page) => page.xpath('substring(//script, 10, 18)').get(),
  'xpath(substring-before())': (page) => page.xpath('substring-before(//a/@href, "#")').get(),
  'links()': (page) => page.links()[0],
  'follow().url': (page) => page.follow(page.find('a')).url,
  'form().fields': (page) => page.form().fields[0][1],
  'form().submit().body': (page) => page.form().submit().body,
  'table()': (page) => page.table()[0].Name,
  'jsonLd()': (page) => page.jsonLd()[0].name,
  'nextData()': (page) => page.nextData().name,
  'json()': (page) => parse(page.get('#__NEXT_DATA__::text')).json().name,
};

const METADATA = {
  title: (metadata) => metadata.title,
  canonical: (metadata) => metadata.canonical,
  openGraph: (metadata) => metadata.openGraph.title,
  'microdata type': (metadata) => metadata.microdata[0].type[0],
  'microdata value': (metadata) => metadata.microdata[0].properties.name[0],
};

/** This one must keep its page, or the measurement couldn't tell. */
const CONTROL = 'source.slice(), as a control';

async function bytesInUse() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setImmediate();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function stringsOf(page) {
  const metadata = page.metadata();
  return [
    [CONTROL, page.source.slice(22, 40)],
    ...Object.entries(CALLS).map(([name, call]) => [name, call(page)]),
    ...Object.entries(METADATA).map(([name, read]) => [`metadata() ${name}`, read(metadata)]),
  ];
}

const kept = new Map(stringsOf(pageOf(0)).map(([name]) => [name, []]));
for (let number = 0; number < PAGES; number++) {
  for (const [name, text] of stringsOf(pageOf(number))) {
    if (!(text.length > 12 && text.length < 60)) throw new Error(`${name} gave ${text.length} characters.`);
    kept.get(name).push(text);
  }
}

console.log(`${PAGES} pages of ${Math.round(pageOf(0).body.length / 1000)} KB. ${describeMachine()}\n`);
const rows = [['Call', 'Bytes freed per string when the strings are dropped']];
let before = await bytesInUse();
for (const [name, strings] of kept) {
  strings.length = 0;
  const after = await bytesInUse();
  const perString = Math.round((before - after) / PAGES);
  const isWrong = perString > MOST_BYTES_PER_STRING !== (name === CONTROL);
  if (isWrong) process.exitCode = 1;
  rows.push([name, `${isWrong ? 'WRONG: ' : ''}${perString}`]);
  before = after;
}
printTable(rows);
console.log(`\nIn use at the end: ${(before / 1e6).toFixed(1)} MB`);
