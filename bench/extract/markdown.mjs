// markdown() beside Turndown on the labelled pages: its speed, and what is left when markdown-it renders it.
import { parseArgs } from 'node:util';
import MarkdownIt from 'markdown-it';
import Turndown from 'turndown';
import { gfm } from 'turndown-plugin-gfm';
import { parse } from '../../build/index.js';
import { printTable } from '../support/measure.mjs';
import { hasLabelledPages, readBody, readLabels } from './article/pages.mjs';
import { mean, wordF1 } from './article/scores.mjs';

const WARM_UP_PAGES = 40;
const contentType = 'text/html; charset=utf-8';
const markdownIt = new MarkdownIt({ html: true, maxNesting: 200 });
const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced' })
  .use(gfm)
  .remove(['script', 'style', 'title', 'iframe']);

const CONVERTERS = {
  weir: (body, url) => parse(body, { url, contentType }).markdown(),
  Turndown: (body) => turndown.turndown(body.toString()),
};

/** The URLs of the links that have text. A renderer may escape more of a URL than the page did. */
function linksOf(page, base) {
  const links = page.css('body a[href]').filter((link) => /[\p{L}\p{N}]/u.test(link.text()));
  const urls = links.map(({ attrs }) => URL.parse(attrs.href, base)?.href ?? '');
  return new Set(urls.filter((url) => url.startsWith('http')).map((url) => markdownIt.normalizeLink(url)));
}

function compare(page, markdown) {
  const rendered = parse(`<body>${markdownIt.render(markdown)}`);
  const base = URL.parse(page.get('base::attr(href)') ?? '', page.url)?.href;
  const [wanted, kept] = [linksOf(page, base), linksOf(rendered, base)];
  const text = page.css('body').text();
  return {
    words: text === '' ? 1 : wordF1(rendered.text(), text),
    links: wanted.size,
    keptLinks: [...wanted].filter((url) => kept.has(url)).length,
  };
}

/** The converters take turns on each page, so that a noisy moment hits both. Only weir may not throw. */
function convertAll(labels) {
  const results = Object.fromEntries(Object.keys(CONVERTERS).map((name) => [name, []]));
  for (const label of labels) {
    const [body, url] = [readBody(label), label.url || 'https://example.com/'];
    const page = parse(body, { url, contentType });
    page.product();
    page.appData();
    for (const [name, convert] of Object.entries(CONVERTERS)) {
      const start = performance.now();
      let markdown = '';
      try {
        markdown = convert(body, url);
      } catch (error) {
        if (name === 'weir') throw error;
      }
      results[name].push({ ms: performance.now() - start, ...compare(page, markdown) });
    }
  }
  return results;
}

if (hasLabelledPages) {
  const { sample } = parseArgs({ options: { sample: { type: 'string' } }, strict: false }).values;
  const all = readLabels();
  const step = Math.max(1, Math.round(all.length / Number(sample ?? all.length)));
  const labels = all.filter((_, at) => at % step === 0);
  convertAll(labels.slice(0, WARM_UP_PAGES));
  const results = convertAll(labels);
  const meanOf = (some, field) => mean(some.map((one) => one[field]));
  const row = (title, figure) => [title, ...Object.values(results).map(figure)];
  console.log();
  printTable([
    [`Markdown, ${labels.length} pages`, ...Object.keys(results)],
    row('ms a page, from bytes', (some) => meanOf(some, 'ms').toFixed(2)),
    row('Speed beside Turndown', (some) => `${(meanOf(results.Turndown, 'ms') / meanOf(some, 'ms')).toFixed(1)}x`),
    row("Word F1 of the rendered text, against the page's", (some) => meanOf(some, 'words').toFixed(4)),
    row('Pages under 0.99', (some) => some.filter(({ words }) => words < 0.99).length),
    row('Links kept', (some) => `${((100 * meanOf(some, 'keptLinks')) / meanOf(some, 'links')).toFixed(2)}%`),
  ]);
} else console.log('Skipped Markdown: ../shared is missing.');
