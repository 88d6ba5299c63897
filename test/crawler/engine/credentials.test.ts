import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, redirect, site, status } from '../../support/crawling.js';
import { describeWithChromium } from '../../support/needs.js';

const adding = (headersFor) => (request, next) =>
  next({ ...request, headers: { ...request.headers, ...headersFor(request) } });
const seen = ({ log }, name) => Object.fromEntries(log.map(({ url, headers }) => [url, headers[name]]));
const valuesSeen = ({ log }, name) => [...new Set(log.map(({ headers }) => headers[name]))];

/** A shop that leads to another origin by every way: a link, a redirect, a refresh and its robots.txt. */
async function twoSites() {
  const other = await site({
    '/robots.txt': status(404),
    '/bounce': (response) => redirect(`${shop.origin}/back`)(response),
    '*': '',
  });
  const shop = await site({
    '/robots.txt': redirect(`${other.origin}/rules.txt`),
    '/': links('/old', '/away', '/refresh', '/round', `${other.origin}/linked`),
    '/old': redirect('/new'),
    '/away': redirect(`${other.origin}/redirected`),
    '/round': redirect(`${other.origin}/bounce`),
    '/refresh': `<meta http-equiv=refresh content="0;url=${other.origin}/refreshed">`,
    '*': '',
  });
  return { shop, other, startUrls: [shop.origin] };
}

it('sends the credentials of the headers setting to the start origin alone, and its other headers everywhere', async () => {
  const { shop, other, startUrls } = await twoSites();
  const headers = { 'X-API-Key': 'hush', 'x-acme': 'live_4f9a0c7e1b2d3a5c', from: 'me@example.com' };
  const { crawl } = project({ startUrls, allowedDomains: ['127.0.0.1'] }, { headers, robots: true });
  await crawl({ maxPages: 1 });
  const { notes } = await crawl();
  expect(other.urls().toSorted()).toEqual([
    '/bounce',
    '/linked',
    '/redirected',
    '/refreshed',
    '/robots.txt',
    '/rules.txt',
  ]);
  expect(['x-api-key', 'x-acme', 'from'].map((name) => valuesSeen(other, name))).toEqual([
    [undefined],
    [undefined],
    ['me@example.com'],
  ]);
  expect([valuesSeen(shop, 'x-api-key'), shop.hits('/back').length]).toEqual([['hush'], 1]);
  expect(notes).toContainEqual(
    expect.stringMatching(`x-api-key header .* not sent to ${other.origin}.*credentialHosts`),
  );
});

let renewals = 0;
it.each([
  ['as the manual has it', adding(() => ({ authorization: 'Bearer hush' }))],
  ['with a new token each time', adding(() => ({ authorization: `Bearer hush${renewals++}` }))],
  ['after a look at the URL', adding(({ url }) => (url.includes('.css') ? {} : { authorization: 'Bearer hush' }))],
  ['with both', adding(({ url }) => ({ authorization: `Bearer ${url.length} hush${renewals++}` }))],
  ['in place', (request, next) => ((request.headers.authorization = 'Bearer hush'), next(request))],
])('keeps to the start origin a token that middleware adds %s', async (_, middleware) => {
  const { shop, other, startUrls } = await twoSites();
  const { crawl } = project({ startUrls, middleware: [middleware] }, { concurrency: 1 });
  await crawl({ maxPages: 2 });
  await crawl();
  expect([other.log.length, valuesSeen(other, 'authorization')]).toEqual([4, [undefined]]);
  for (const { headers } of shop.log) expect(headers.authorization).toContain('hush');
});

it('keeps back a token from a login, even if another origin is the first to be asked after it', async () => {
  const other = await site({ '*': '' });
  const shop = await site({ '/': links(other.origin) });
  let headers = {};
  await project({
    startUrls: [shop.origin],
    middleware: [adding(() => headers)],
    *parse(page) {
      headers = { authorization: 'Bearer hush' };
      yield* page.followAll(page.css('a'));
    },
  }).crawl();
  expect(seen(other, 'authorization')).toEqual({ '/': undefined });
});

it('lets middleware give each origin a token of its own', async () => {
  const { shop, other, startUrls } = await twoSites();
  const tokens = { [shop.origin]: 'Bearer shop', [other.origin]: 'Bearer other' };
  const middleware = [adding(({ url }) => ({ authorization: tokens[new URL(url).origin] }))];
  const { notes } = await project({ startUrls, middleware }).crawl();
  expect([valuesSeen(shop, 'authorization'), valuesSeen(other, 'authorization'), notes]).toEqual([
    ['Bearer shop'],
    ['Bearer other'],
    [],
  ]);
});

it('lets middleware send its key to a host that it chooses itself', async () => {
  const gateway = await site({ '*': links('http://b.test/') });
  const middleware = [
    (request, next) =>
      next({ ...request, url: `${gateway.origin}/?to=${request.url}`, headers: { 'x-api-key': 'hush' } }),
  ];
  await project({ startUrls: ['http://a.test/'], middleware }, { allowPrivate: true }).crawl();
  expect(seen(gateway, 'x-api-key')).toEqual({ '/?to=http://a.test/': 'hush', '/?to=http://b.test/': 'hush' });
});

it('sends credentials to the hosts of credentialHosts', async () => {
  const { other, startUrls } = await twoSites();
  const settings = { headers: { 'x-api-key': 'hush' }, credentialHosts: new URL(other.origin).host };
  await project({ startUrls, middleware: [adding(() => ({ authorization: 'Bearer hush' }))] }, settings).crawl();
  expect([valuesSeen(other, 'x-api-key'), valuesSeen(other, 'authorization')]).toEqual([['hush'], ['Bearer hush']]);
});

it("follows links with credentials through the start's entry in allowedDomains, but no redirect", async () => {
  const pages = {
    'http://www.shop.test/': links('http://api.shop.test/', 'http://shop.test:81/', 'http://cdn.test/', '/file'),
    'http://www.shop.test/file': redirect('http://files.shop.test/'),
  };
  const proxy = await site({ ...pages, '*': '' });
  const settings = { headers: { 'x-api-key': 'hush' }, proxy: proxy.origin, allowPrivate: true };
  await project({ startUrls: ['http://www.shop.test/'], allowedDomains: ['shop.test', 'cdn.test'] }, settings).crawl();
  expect(seen(proxy, 'x-api-key')).toStrictEqual({
    'http://www.shop.test/': 'hush',
    'http://www.shop.test/file': 'hush',
    'http://api.shop.test/': 'hush',
    'http://files.shop.test/': undefined,
    'http://shop.test:81/': undefined,
    'http://cdn.test/': undefined,
  });
});

it('sends credentials and a Referer for the pages that a reparse fetches', async () => {
  const other = await site({ '*': '' });
  const shop = await site({ '/': links('/new', other.origin), '*': '' });
  let follows = false;
  const parse = (page) => (follows ? page.followAll(page.css('a')) : []);
  const { crawl, reparse } = project({ startUrls: [shop.origin], parse }, { headers: { 'x-api-key': 'hush' } });
  await crawl();
  follows = true;
  await reparse({}, { fetchMissing: true });
  expect(shop.hits('/new')).toMatchObject([{ headers: { 'x-api-key': 'hush', referer: `${shop.origin}/` } }]);
  expect(seen(other, 'x-api-key')).toEqual({ '/': undefined });
});

describeWithChromium('a rendered page', () => {
  it("gives credentials to its own origin's sub-requests, and not to those of a page that it links to", async () => {
    const other = await site({ '/': '<script src=/own.js></script>', '*': '' });
    const shop = await site({
      '/': `<script src=/own.js></script><script src=/moved.js></script>${links(other.origin)}`,
      '/moved.js': redirect(`${other.origin}/moved.js`),
      '/own.js': '',
    });
    const middleware = [adding(() => ({ authorization: 'Bearer hush' }))];
    await project({ startUrls: [shop.origin], render: true, middleware }, { headers: { 'x-api-key': 'hush' } }).crawl();
    expect(shop.hits('/own.js')).toMatchObject([{ headers: { authorization: 'Bearer hush', 'x-api-key': 'hush' } }]);
    expect(other.urls()).toEqual(expect.arrayContaining(['/moved.js', '/', '/own.js']));
    expect(JSON.stringify(other.log)).not.toContain('hush');
  });
});

it.each([
  [(request, next) => next({ ...request, proxy: 'http://127.0.0.1:9' }), /request the key "proxy".*in onRequest/],
  [(request, next) => next({ ...request, header: {} }), /request the key "header".*Did you mean "headers"/],
  [(request, next) => next(new Request(request.url, { priority: 1 })), /request the key "priority"/],
  [() => ({ status: 200, text: 'page' }), /response the key "text", and it takes only status, headers, body/],
  [() => ({ status: 200, url: 'http://a.test/' }), /response the key "url"/],
])('stops the run at a key from middleware that would be ignored: %#', async (middleware, message) => {
  const { origin, log } = await site({ '/': '' });
  await expect(project({ startUrls: [origin], middleware: [middleware] }).crawl()).rejects.toThrow(message);
  expect(log).toEqual([]);
});

it('takes from middleware a Request, a key with no value, and a spread of what next() gave', async () => {
  const { origin } = await site({ '/': status(404) });
  const middleware = [
    async (request, next) => ({ ...(await next({ ...request, proxy: undefined })), url: request.url }),
    async (request, next) => ({ ...(await next(new Request(request.url))), status: 200 }),
  ];
  expect((await project({ startUrls: [origin], middleware }).crawl()).paths).toEqual(['/']);
});
