import assert from 'node:assert/strict';
import { printTable } from '../support/measure.mjs';
import { BUILDS, pageSets, STEP_COLUMNS, stepRow, timeSteps } from './pages.mjs';

/** The peer: what `links()` gives, written with `URL`. */
function linksByUrl(page) {
  const base = URL.parse(page.get('base[href]::attr(href)') ?? '', page.url)?.href ?? page.url;
  const links = new Set();
  for (const href of page.getAll(':is(a, area):not(svg a:not(foreignObject a, desc a))::attr(href)')) {
    const url = URL.parse(href, base)?.href;
    if (url?.startsWith('https:') || url?.startsWith('http:')) links.add(url.split('#', 1)[0]);
  }
  return [...links];
}

const STEPS = {
  parse: (page) => page.get('html::attr(id)'),
  'links()': (page) => page.links(),
  'followAll(links)': (page, links) => page.followAll(links),
};
const OTHER_STEPS = {
  parse: STEPS.parse,
  "followAll(css('a'))": (page) => page.followAll(page.css('a')),
  'the links, by getAll() and URL': linksByUrl,
};

export function timeLinks() {
  for (const [name, pages] of Object.entries(pageSets())) {
    console.log(`\nThe links of ${pages.length} ${name} pages, in microseconds a page`);
    for (const { url, body } of pages) {
      for (const { parse } of Object.values(BUILDS)) {
        const page = parse(body, { url, contentType: 'text/html; charset=utf-8' });
        const followed = page.followAll(page.links()).map((request) => request.url);
        assert.deepEqual(followed, linksByUrl(page), url);
      }
    }
    const rows = [...timeSteps(pages, STEPS), ...timeSteps(pages, OTHER_STEPS, 1).slice(1)];
    printTable([['', ...STEP_COLUMNS], ...rows.map(stepRow)]);
  }
}
