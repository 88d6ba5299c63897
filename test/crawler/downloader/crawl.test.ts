/** The downloader as a user meets it, through the command. */
import zlib from 'node:zlib';
import { expect, it } from 'vitest';
import { parseLines, scratchFolder, spiderSource, weir } from '../../support/harness.js';
import { httpProxy, socksProxy } from './support/proxies.js';
import { BROKEN, encoded, MENDABLE, PAGE, READABLE } from './support/responses.js';
import {
  bytes,
  certificate,
  describeWithOpenssl,
  dripForever,
  pourForever,
  rawServer,
  respond,
} from './support/servers.js';

const NO_PROXY_VARIABLES = Object.fromEntries(
  ['http', 'https', 'all', 'no']
    .flatMap((name) => [`${name}_proxy`, `${name.toUpperCase()}_PROXY`])
    .map((name) => [name, '']),
);
const pathOf = (request) => new URL(request.split(' ')[1], 'http://127.0.0.1').pathname;
const links = (...urls) => respond(urls.map((url) => `<a href="${url}">`).join(''), 'Content-Type: text/html\r\n');

async function crawl(startUrls, settings = [], variables = {}, files = {}) {
  const spider = spiderSource(`
    startUrls = ${JSON.stringify(startUrls)};
    *parse(page: Page) {
      yield { path: new URL(page.url).pathname, source: page.source };
      yield* page.followAll(page.css('a'));
    }`);
  const flags = ['delayMs=0', 'retryDelayMs=1', 'robots=false', ...settings].flatMap((setting) => ['-s', setting]);
  const folder = scratchFolder({ 'spider.ts': spider, ...files });
  const run = await weir(folder, ['crawl', 'spider.ts', '-O', '-', ...flags], { ...NO_PROXY_VARIABLES, ...variables });
  return { ...run, pages: Object.fromEntries(parseLines(run.stdout).map(({ path, source }) => [path, source])) };
}

it('gives a callback every odd response, and each broken one only once it has come whole', async () => {
  const odd = Object.values({ ...READABLE, ...MENDABLE });
  const responses = [...odd, ...Object.values(BROKEN).map(([, response]) => response)];
  const asked = new Set();
  // A host for each, so that the faults don't slow one another down.
  const servers = await Promise.all(
    responses.map((response, i) =>
      rawServer((socket) => {
        socket.end(bytes(asked.has(i) ? respond(PAGE) : response));
        asked.add(i);
      }),
    ),
  );
  const { pages, status } = await crawl(
    servers.map(({ origin }, i) => `${origin}/${i}`),
    ['perHost=64'],
  );
  expect(pages).toEqual(Object.fromEntries(responses.map((_, i) => [`/${i}`, PAGE])));
  expect(servers.map(({ requests }) => requests.length)).toEqual(responses.map((_, i) => (i < odd.length ? 1 : 2)));
  expect(status).toBe(0);
});

it('gives up a bomb, an endless body and a trickle once each, says why, and goes on', async () => {
  const answers = {
    '/': (socket) => socket.write(links('/bomb', '/endless', '/trickle', '/good')),
    '/bomb': (socket) => socket.write(encoded('gzip', zlib.gzipSync(Buffer.alloc(2_000_000)))),
    '/endless': (socket) => pourForever(socket, 'HTTP/1.1 200 OK\r\n\r\n'.repeat(1000)),
    '/trickle': (socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n', () => dripForever(socket, 'x', 50)),
    '/good': (socket) => socket.write(respond(PAGE)),
  };
  const { origin, requests } = await rawServer((socket, request) => answers[pathOf(request)](socket));
  const { pages, stderr } = await crawl([origin], ['maxBytes=1000000', 'timeoutMs=2000']);
  expect([Object.keys(pages), requests.length]).toEqual([['/', '/good'], 5]);
  expect(stderr).toMatch(/\/bomb.*expands past maxBytes/);
  expect(stderr).toMatch(/\/endless.*passes maxBytes/);
  expect(stderr).toMatch(/\/trickle.*trickled/);
});

it('follows a raw UTF-8 Location with its cookie, and keeps credentials from other origins and the log', async () => {
  const other = await rawServer((socket) => socket.write(respond('other')));
  const redirect = (to) => respond('', `Location: ${to}\r\nSet-Cookie: seen=1\r\n`, '302 Found');
  const answers = {
    '/': redirect('/caf\xc3\xa9'),
    '/caf%C3%A9': links('/away', '/broken'),
    '/away': redirect(`${other.origin}/other`),
  };
  const { port, requests } = await rawServer((socket, request) => socket.end(answers[pathOf(request)] ?? ''));
  const { pages, stderr } = await crawl([`http://me:secret@127.0.0.1:${port}/`], ['retries=1']);
  expect(Object.keys(pages)).toEqual(['/caf%C3%A9', '/other']);
  expect(requests[1]).toContain('cookie: seen=1');
  expect(requests[1]).toContain(`authorization: Basic ${btoa('me:secret')}`);
  expect(other.requests.join()).not.toContain('authorization');
  expect([stderr.includes('/broken'), stderr.includes('secret')]).toEqual([true, false]);
});

it('is not steered to a private address by a link or a redirect, unless that is allowed', async () => {
  const inside = await rawServer((socket) => socket.write(respond('inside')), { host: '127.0.0.2' });
  const answers = {
    '/': links(`${inside.origin}/linked`, '/hop'),
    '/hop': respond('', `Location: http://0x7f.2:${inside.port}/redirected\r\n`, '302 Found'),
  };
  const { origin } = await rawServer((socket, request) => socket.write(answers[pathOf(request)] ?? respond('')));
  for (const robots of ['robots=false', 'robots=true']) {
    const guarded = await crawl([origin], [robots]);
    expect([Object.keys(guarded.pages), inside.sockets]).toEqual([['/'], []]);
    expect(guarded.stderr).toContain('127.0.0.2 is a loopback address');
  }
  const { pages } = await crawl([origin], ['allowPrivate=127.0.0.2']);
  expect(pages).toMatchObject({ '/linked': 'inside', '/redirected': 'inside' });
});

it('obeys HTTP_PROXY, and never shows a bad proxy setting', async () => {
  const [{ origin }, { address, asked }] = [await rawServer((socket) => socket.end(respond('ok'))), await httpProxy()];
  expect((await crawl([origin], [], { HTTP_PROXY: address })).pages).toEqual({ '/': 'ok' });
  expect(asked).toEqual([`GET ${origin}/`]);
  const { status, stderr } = await crawl([origin], [`proxy=ftp://me:secret@${address}`]);
  expect([status, stderr.includes('proxy'), stderr.includes('secret')]).toEqual([2, true, false]);
});

describeWithOpenssl('an https site', () => {
  it('fails the crawl until its issuer is named, and then works through SOCKS', async () => {
    const { origin } = await rawServer((socket) => socket.write(respond('ok')), { secure: certificate() });
    const refused = await crawl([origin]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('is not trusted') });
    const { address, asked } = await socksProxy();
    const { pages } = await crawl(
      [origin],
      ['ca=ca.pem', `proxy=socks5://${address}`],
      {},
      { 'ca.pem': certificate().cert },
    );
    expect([pages, asked]).toEqual([{ '/': 'ok' }, ['127.0.0.1']]);
  });
});
