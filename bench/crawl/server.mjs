// The sites of the benchmarks. Pages are made beforehand, so that the server is not what is measured.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { pick, productOf, sentence } from '../../build/tools/practice/catalog.js';
import { productPage } from '../../build/tools/practice/pages.js';
import { SITES } from '../scrapy/sites.mjs';

const { site, listings, products, hosts = 1, latencyMs = 0, isBrief = false, sentences } = JSON.parse(process.argv[2]);
const HTML = 'text/html; charset=utf-8';

/** Writes the reviews, at about their length, from a stock of `sentences`. */
function withStockReviews(html, id) {
  let count = 0;
  const write = () => sentence(pick(id * 977 + count++, sentences), 19);
  return html.replaceAll(/(?<=review-text">)[^<]*/g, () => Array.from({ length: 4 }, write).join(' '));
}

/** Each product links to the next, so that all can be reached. Links that lead to no product lead to the first. */
function pageOf(id) {
  const own = productPage({ ...productOf(id), declaredIn: 'header' }, products);
  const html = (sentences === undefined ? own : withStockReviews(own, id))
    .replace('href="/login"', `href="/product/${(id % products) + 1}"`)
    .replaceAll(/href="\/(?!product\/)[^"]*"/g, 'href="/product/1"');
  // A brief page keeps the item and the links to the next product and four others.
  return Buffer.from(
    isBrief
      ? html.replace(/<section class="reviews">[^]*?<\/section>|(?:<div class="card"[^]*?<\/div>\n){26}/g, '')
      : html,
  );
}

const pages = new Map(
  site === undefined
    ? Array.from({ length: products }, (_, index) => [`/product/${index + 1}`, pageOf(index + 1)])
    : SITES[site](listings),
);
let tally = { pages: 0, mostInFlight: 0 };
let inFlight = 0;

function answer(response, page) {
  inFlight--;
  if (page === undefined) return response.writeHead(404, { 'content-length': 0 }).end();
  tally.pages++;
  tally.seconds = (performance.now() - tally.firstAt) / 1000;
  response.writeHead(200, { 'content-type': HTML, 'content-length': page.length }).end(page);
}

function listener(request, response) {
  tally.firstAt ??= performance.now();
  tally.mostInFlight = Math.max(tally.mostInFlight, ++inFlight);
  if (latencyMs === 0) answer(response, pages.get(request.url));
  else setTimeout(answer, latencyMs, response, pages.get(request.url));
}

const origins = [];
while (origins.length < hosts) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origins.push(`http://127.0.0.1:${server.address().port}`);
}
process.on('disconnect', () => process.exit());
process.on('message', () => {
  process.send(tally);
  tally = { pages: 0, mostInFlight: 0 };
});
process.send(origins);
