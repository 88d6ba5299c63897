import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Cookies } from '../../../src/crawler/downloader/cookies.js';
import { Request } from '../../../src/index.js';
import { launchChromium } from '../../support/chromium.js';
import { project, redirect, site } from '../../support/crawling.js';
import { describeWithChromium } from '../../support/needs.js';
import { client } from './support/client.js';
import { rawServer, respond } from './support/servers.js';

const SHOP = 'https://www.shop.example/';
const head = (...lines) => ({ status: 200, headers: lines.map((line) => ['set-cookie', line]) });
const sentTo = (cookies, url, headers = {}) =>
  cookies.attach({ url, method: 'GET', headers, body: null }).headers.cookie;

function afterResume(changes) {
  const saved = new Map(JSON.parse(JSON.stringify(changes)).map(({ key, value }) => [key, value]));
  return new Cookies([...saved.values()].filter((value) => value !== null).reverse());
}

it.each([
  [SHOP, 'a=1', 'https://www.shop.example:8443/x', 'a=1'],
  [SHOP, 'a=1', 'https://shop.example/', undefined],
  [SHOP, 'a=1; Domain=.shop.example', 'http://api.shop.example/', 'a=1'],
  [SHOP, 'a=1; Domain=other.example', 'https://other.example/', undefined],
  ['https://a.co.uk/', 'a=1; Domain=co.uk', 'https://b.co.uk/', undefined],
  [SHOP, 'a=1; Secure', 'http://www.shop.example/', undefined],
  [SHOP, '__Host-a=1', SHOP, undefined],
  ['http://intranet/', 'a=1; Domain=intranet', 'http://intranet/', 'a=1'],
  ['http://localhost:81/', 'a=1; Domain=localhost', 'http://localhost/', 'a=1'],
  ['http://[::1]/', 'a=1', 'http://[::1]/', 'a=1'],
  ['http://my_host.test./', 'a=1', 'http://my_host.test./', 'a=1'],
  ['http://a.test/', '__proto__=1; Path=/', 'http://a.test/', '__proto__=1'],
])('from %s, %j goes to %s as %j, also after a resume', (from, line, to, sent) => {
  const cookies = new Cookies();
  const changes = cookies.receive(from, head(line));
  expect([sentTo(cookies, to), sentTo(afterResume(changes), to)]).toEqual([sent, sent]);
});

it('keeps order, replacement and deletion across a resume, and reports only what changes', () => {
  const cookies = new Cookies();
  const changes = cookies.receive(SHOP, head('c=1', 'b=1', 'a=1', 'c=2', 'b=; Max-Age=0'));
  expect(cookies.receive(SHOP, head('a=1', 'never=; Max-Age=-1'))).toEqual([]);
  const resumed = afterResume(changes);
  expect(resumed.receive(SHOP, head('a=1', 'd=1'))).toHaveLength(1);
  expect([sentTo(cookies, SHOP), sentTo(resumed, SHOP)]).toEqual(['c=2; a=1', 'c=2; a=1; d=1']);
});

it.each([
  [['sid=good; Domain=shop.test', 'sid=; Max-Age=0'], 'sid=good', 'sid=good'],
  [['sid=host', 'sid=; Max-Age=0; Domain=shop.test'], 'sid=host', undefined],
  [['sid=all; Domain=shop.test', 'x=1', 'sid=host'], 'sid=all; x=1; sid=host', 'sid=all'],
  [['sid=1', 'sid=2; Domain=.shop.test', 'sid=3', 'sid=4; Domain=shop.test'], 'sid=3; sid=4', 'sid=4'],
  [['sid=1', 'sid=2; Domain=shop.test', 'sid=; Max-Age=0; Domain=shop.test'], 'sid=1', undefined],
  [['sid=1', 'sid=2; Domain='], 'sid=2', undefined],
])('tells host-only cookies from domain cookies in %j, with a resume at any point', (lines, toHost, toSubdomain) => {
  for (let resumeAt = 0; resumeAt <= lines.length; resumeAt++) {
    const changes = new Cookies().receive('http://shop.test/', head(...lines.slice(0, resumeAt)));
    const cookies = afterResume(changes);
    changes.push(...cookies.receive('http://shop.test/', head(...lines.slice(resumeAt))));
    for (const jar of [cookies, afterResume(changes)])
      expect([sentTo(jar, 'http://shop.test/'), sentTo(jar, 'http://a.shop.test/')]).toEqual([toHost, toSubdomain]);
  }
});

describe("a request's own Cookie header", () => {
  const renew = (location, ...lines) => redirect(location, 302, { 'set-cookie': lines });
  const crawlWith = (origin, cookies, settings = {}) => {
    const start = () => cookies.map(([path, cookie]) => new Request(origin + path, { headers: { cookie } }));
    return project({ start }, settings);
  };

  it.each([
    [['ticket=second'], 'ticket=second; own=1', 'ticket=second; own=1'],
    [['ticket=; Max-Age=0', 'new=1'], 'own=1; new=1', 'own=1; new=1'],
    [['ticket=second; Path=/end'], 'ticket=first; own=1', 'ticket=second; own=1'],
    [['ticket=second; Domain=other.test'], 'ticket=first; own=1', 'ticket=first; own=1'],
    [['ticket=second', 'ticket=; Max-Age=0; Path=/end'], 'ticket=second; own=1', 'ticket=second; own=1'],
  ])('follows what a redirect sets in %j, across a resume too', async (lines, atStep, atEnd) => {
    const stop = new AbortController();
    const { origin, log } = await site({
      '/': (response) => (stop.abort(), renew('/step', ...lines)(response)),
      '/step': redirect('/end'),
      '/end': 'end',
    });
    const spider = crawlWith(origin, [['/', 'ticket=first; own=1']]);
    await spider.crawl({}, { signal: stop.signal });
    expect(await spider.crawl()).toMatchObject({ isResumed: true, paths: ['/end'] });
    // A chain that has set a cookie may go back to its first URL, and takes the renewal there too.
    const [first, ...later] = log.map(({ headers }) => headers.cookie);
    expect([first, later.pop(), new Set(later)]).toEqual(['ticket=first; own=1', atEnd, new Set([atStep])]);
    expect((await spider.reparse()).paths).toEqual(['/end']);
  });

  it("is not renewed by another request's redirect, or with cookies off", async () => {
    const routes = { '/a': renew('/a/end', 'ticket=a2'), '/b': renew('/b/end', 'ticket=b2'), '*': 'end' };
    for (const [cookies, last] of [
      [true, 2],
      [false, 1],
    ]) {
      const { origin, hits } = await site(routes);
      await crawlWith(
        origin,
        [
          ['/a', 'ticket=a1'],
          ['/b', 'ticket=b1'],
        ],
        { cookies },
      ).crawl();
      const sent = ['/a/end', '/b/end'].map((url) => hits(url)[0].headers.cookie);
      expect(sent).toEqual([`ticket=a${last}`, `ticket=b${last}`]);
    }
  });
});

it('counts Max-Age from when a cookie was set, however often it is used', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const cookies = new Cookies();
  const changes = cookies.receive(SHOP, head('a=1; Max-Age=60'));
  vi.advanceTimersByTime(40_000);
  expect(sentTo(cookies, SHOP)).toBe('a=1');
  vi.advanceTimersByTime(40_000);
  expect([sentTo(cookies, SHOP), sentTo(afterResume(changes), SHOP)]).toEqual([undefined, undefined]);
});

it("lets a request's own cookies win", () => {
  const cookies = new Cookies();
  cookies.receive(SHOP, head('a=jar', 'b=jar'));
  expect(sentTo(cookies, SHOP, { cookie: 'c=own; a=own' })).toBe('c=own; a=own; b=jar');
});

it('keeps a bounded number for a domain, and its session through a flood', () => {
  const cookies = new Cookies();
  const changes = cookies.receive(SHOP, head('session=1'));
  for (let i = 0; i < 500; i++) changes.push(...cookies.receive(`${SHOP}${i}/x`, head(`seen=${i}`)));
  expect(changes.filter(({ value }) => value === null)).toHaveLength(501 - 180);
  expect(sentTo(afterResume(changes), `${SHOP}499/x`)).toBe('seen=499; session=1');
  expect(sentTo(cookies, `${SHOP}0/x`)).toBe('session=1');
});

describeWithChromium('the Cookie header', () => {
  it("is the same as Chromium's", async () => {
    // prettier-ignore
    const lines = [
      'plain=1', 'nameless', 'empty=', ' spaced = a b ', 'quoted="a,b"', 'json={"a":[1]}', 'eq=a=b', '=', 'utf8=voil\xc3\xa0',
      'root=1; Path=/', 'escaped=1; Path=/caf%C3%A9', 'elsewhere=1; Path=/caf', 'ip=1; Domain=127.0.0.1', `big=${'a'.repeat(5000)}`,
      'past=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT', 'odd=1; Expires=never; Max-Age=soon; Unknown', 'huge=1; Max-Age=99999999999999999999',
      'slowClock=1; Expires=Sat, 01 Jan 2000 01:00:00 GMT', 'both=1; Max-Age=99; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
    ];
    const headers = `Date: Sat, 01 Jan 2000 00:00:00 GMT\r\n${lines.map((line) => `Set-Cookie: ${line}\r\n`).join('')}`;
    const { origin, requests } = await rawServer((socket, request) =>
      socket.write(respond('<p>', request.includes('/set ') ? headers : '')),
    );
    const urls = [`${origin}/caf%C3%A9/set`, `${origin}/caf%C3%A9/get`];
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const tab = await browser.newPage();
    const [cookies, { fetch }] = [new Cookies(), client()];
    for (const url of urls) await tab.goto(url);
    for (const url of urls) cookies.receive(url, await fetch(url, cookies.attach({ url, headers: {} })));
    const [browsers, ours] = requests
      .filter((text) => text.includes('/get '))
      .map((text) => /^cookie: (.*)/im.exec(text)[1]);
    expect(ours).toBe(browsers);
  });
});
