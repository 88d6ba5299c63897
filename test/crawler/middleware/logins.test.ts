import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { UsageError } from '../../../src/util/errors.js';
import { links, project, range, redirect, site, sleep, status } from '../../support/crawling.js';
import { membersSite } from '../../support/members-site.js';

const byText = (a, b) => a.localeCompare(b);
const spiderFor = ({ origin }, members = {}) => ({
  startUrls: [`${origin}/list`],
  isLoggedOut: (page) => page.css('#login').length > 0,
  *login(page) {
    yield page.form().submit({ user: page.request.session ?? 'ann', password: 'secret' });
  },
  *parse(page) {
    const title = page.get('h1::text');
    if (title !== null || page.css('a').length === 0) yield { title };
    yield* page.followAll(page.css('a'));
  },
  ...members,
});
const titles = ({ items }) => items.map(({ title }) => String(title)).toSorted(byText);
const expected = (user = 'ann', count = 12) => range(count, (index) => `/item/${index} for ${user}`).toSorted(byText);

describe('a login that expires', () => {
  it.each(['redirect', 'refresh', 200, 401, 403])(
    'is renewed as often as it takes, when shown by %s',
    async (refusal) => {
      const members = await membersSite({ refusal, delayMs: 4 });
      const { crawl, reparse } = project(spiderFor(members));
      const crawled = await crawl({ perHost: 8 });
      expect(titles(crawled)).toEqual(expected());
      expect(crawled.failures).toEqual([]);
      // Thirteen pages, at five to a login.
      expect(members.logins).toHaveLength(3);
      expect(crawled.summary).toMatchObject({ logins: 3, pages: 13 });

      members.stop();
      expect((await reparse()).items).toEqual(crawled.items);
      expect(titles(await crawl({ cache: 'prefer' }))).toEqual(expected());
    },
  );

  it('logs two sessions in at once, each with its own cookies', async () => {
    const members = await membersSite({ delayMs: 4 });
    const start = () => ['north', 'south'].map((session) => new Request(`${members.origin}/list`, { session }));
    const { crawl, reparse } = project(spiderFor(members, { start }));
    const crawled = await crawl({ perHost: 8 });
    expect(titles(crawled)).toEqual([...expected('north'), ...expected('south')].toSorted(byText));
    expect(members.logins.toSorted(byText)).toEqual(['north', 'north', 'north', 'south', 'south', 'south']);
    expect((await reparse()).items).toEqual(crawled.items);
  });

  it('takes several steps, in order, at a concurrency of one', async () => {
    const members = await membersSite({ refusal: 401, routes: { '/sso': redirect('/login') } });
    const spider = spiderFor(members, {
      isLoggedOut: async (page) => page.status === 401,
      *login(page) {
        yield page.follow('/sso', this.submit, { user: 'bo' });
        yield page.follow('/welcome');
      },
      *submit(page, { user }) {
        yield page.form().submit({ user, password: 'secret' });
      },
    });
    expect(titles(await project(spider).crawl({ concurrency: 1 }))).toEqual(expected('bo'));
    expect(members.urls().slice(0, 7)).toEqual(['/list', '/sso', '/login', '/login', '/welcome', '/welcome', '/list']);
    expect(members.log[3].headers.referer).toBe(`${members.origin}/login`);
  });

  it.each(['redirect', 307, 200, 403])(
    'sends a refused POST again, and no other, when shown by %s',
    async (refusal) => {
      const members = await membersSite({ refusal, lifetime: 3 });
      const start = () => range(5, (index) => new Request(`${members.origin}/order?n=${index}`, { form: { index } }));
      const { crawl, reparse } = project(spiderFor(members, { start }));
      const crawled = await crawl({ concurrency: 1 });
      expect(members.orders.toSorted(byText)).toEqual(range(5, (index) => `/order?n=${index}`));
      expect(titles(crawled)).toEqual(range(5, (index) => `/item/order?n=${index} for ann`));
      expect((await reparse()).items).toEqual(crawled.items);
    },
  );

  it('stops the run after one wrong password, and loses nothing', async () => {
    const members = await membersSite();
    members.password = 'changed';
    const { crawl } = project(spiderFor(members, { startUrls: range(6, (at) => `${members.origin}/item/${at}`) }));
    await expect(crawl({ perHost: 6 })).rejects.toThrow(/login did not help.*POST to .*\/login ended at .*HTTP 200/);
    expect(members.logins).toHaveLength(1);
    members.password = 'secret';
    expect(titles(await crawl())).toEqual(expected('ann', 6));
  });

  it('goes by a redirect, or by a URL that robots.txt keeps out of reach', async () => {
    const members = await membersSite();
    const byRedirect = { isLoggedOut: (page) => page.headers.location?.startsWith('/login') === true };
    expect(titles(await project(spiderFor(members, byRedirect)).crawl())).toEqual(expected());

    const closed = await membersSite({ routes: { '/robots.txt': 'User-agent: *\nDisallow: /login' } });
    const crawling = project(spiderFor(closed, { isLoggedOut: (page) => page.url.includes('/login') }));
    await expect(crawling.crawl({ robots: true })).rejects.toThrow(/login failed[^]*robots.txt disallows it/);
    expect(closed.urls()).toEqual(['/robots.txt', '/list']);
  });

  it('downloads an ordinary redirect once, and gives the login page to a spider that asks for it', async () => {
    const routes = { '/': links('/old', '/login'), '/old': redirect('/older', 301), '/older': redirect('/item/1') };
    const members = await membersSite({ lifetime: 99, routes });
    const crawled = await project(spiderFor(members, { startUrls: [`${members.origin}/`] })).crawl({ concurrency: 1 });
    expect(titles(crawled)).toEqual(['/item/1 for ann', 'null']);
    // Once refused, and once let in.
    expect(['/old', '/older', '/item/1'].map((url) => members.hits(url).length)).toEqual([2, 2, 2]);
  });

  it('fails on a wrong password when it starts at the login page too, and else logs in once', async () => {
    const members = await membersSite();
    const { crawl } = project(spiderFor(members, { startUrls: range(3, (at) => `${members.origin}/login?n=${at}`) }));
    members.password = 'changed';
    await expect(crawl({ concurrency: 1 })).rejects.toThrow('did not help');
    members.password = 'secret';
    expect((await crawl({ concurrency: 1 })).summary.pages).toBe(3);
    expect(members.logins).toHaveLength(2);
  });

  it('takes a 404 that stays after a good login for a broken link', async () => {
    const members = await membersSite({ routes: { '/welcome': '<h1>Welcome</h1>', '/gone': status(404) } });
    const spider = spiderFor(members, {
      startUrls: ['/item/1', '/gone', '/item/2'].map((path) => members.origin + path),
      isLoggedOut: (page) => page.css('h1').length === 0,
      *login(page) {
        yield page.follow('/login', this.submit);
      },
      *submit(page) {
        yield page.form().submit({ user: 'ann', password: 'secret' });
      },
    });
    const crawled = await project(spider).crawl({ concurrency: 1 });
    expect(titles(crawled)).toEqual(['/item/1 for ann', '/item/2 for ann']);
    expect(crawled.failures).toMatchObject([{ kind: 'status', status: 404 }]);
  });

  it('fails only the page that stays 403 while another is open, and stops if that one is closed too', async () => {
    const members = await membersSite({ refusal: 403, routes: { '/admin': status(403) } });
    const spider = spiderFor(members, {
      startUrls: ['/item/1', '/admin', '/item/2'].map((path) => members.origin + path),
      isLoggedOut: (page) => page.status === 403,
      *login(page) {
        yield page.follow('/login', this.submit);
      },
      *submit(page) {
        yield page.form().submit({ user: 'ann', password: members.logins.length < goodLogins ? 'secret' : 'old' });
      },
    });
    let goodLogins = 3;
    const { crawl, reparse } = project(spider, { concurrency: 1 });
    const crawled = await crawl();
    expect(titles(crawled)).toEqual(['/item/1 for ann', '/item/2 for ann']);
    expect(crawled.failures).toMatchObject([{ kind: 'status', status: 403 }]);
    expect((await reparse()).items).toEqual(crawled.items);
    goodLogins = members.logins.length + 1;
    await expect(crawl()).rejects.toThrow(/did not help.*admin/);
  });

  it.each([
    [
      'the page at which it ends',
      1,
      (members) => ({ '/welcome': (...given) => members().member(() => 'Hi')(...given) }),
    ],
    ['another that was refused', 2, () => ({})],
  ])('fails only a first page that stays 403, if the login opens %s', async (_, concurrency, routes) => {
    // Where two are sent at once, the closed page's refusal comes first.
    const slow = (...given) => sleep(50).then(() => members.member(() => '<h1>open</h1>')(...given));
    const members = await membersSite({
      refusal: 403,
      routes: { '/admin': status(403), '/slow': slow, ...routes(() => members) },
    });
    const spider = spiderFor(members, {
      startUrls: ['/admin', '/slow'].map((path) => members.origin + path),
      isLoggedOut: (page) => page.status === 403,
      *login(page) {
        yield page.follow('/login', this.submit);
      },
      *submit(page) {
        yield page.form().submit({ user: 'ann', password: 'secret' });
      },
    });
    const { crawl } = project(spider, { concurrency, perHost: 2 });
    members.password = 'changed';
    await expect(crawl()).rejects.toThrow(/did not help.*admin/);
    members.password = 'secret';
    const crawled = await crawl();
    expect([titles(crawled), members.logins.length]).toEqual([['open'], 2]);
    expect(crawled.failures).toMatchObject([{ kind: 'status', status: 403 }]);
  });

  it('does not follow a redirect that the callback accepts', async () => {
    const members = await membersSite();
    await project(spiderFor(members, { acceptStatuses: [302] })).crawl();
    expect(members.urls()).toEqual(['/list']);
  });

  it('does not reuse the login pages that a crawl without isLoggedOut has stored', async () => {
    for (const refusal of ['redirect', 200]) {
      const members = await membersSite({ refusal });
      const spider = spiderFor(members, { isLoggedOut: undefined });
      const { crawl } = project(spider);
      expect(titles(await crawl())).toEqual(['null']);
      spider.isLoggedOut = spiderFor(members).isLoggedOut;
      expect(titles(await crawl({ cache: 'prefer' }))).toEqual(expected());
    }
  });

  it.each([
    [
      /yield only requests/,
      function* () {
        yield { item: 1 };
      },
    ],
    [
      /30 requests at most/,
      function* (page) {
        for (;;) yield page.follow('/welcome');
      },
    ],
    [
      /login failed: no password\n.*TestSpider.login/,
      function* () {
        yield* [];
        throw new Error('no password');
      },
    ],
    [/It yielded no request/, function* () {}],
  ])('names a mistake in login(): %s', async (message, login) => {
    await expect(project(spiderFor(await membersSite(), { login })).crawl()).rejects.toThrow(message);
  });
});

describe('a wrong declaration', () => {
  it.each([
    [{ isLoggedOut: () => true }, /isLoggedOut\(\) and no login\(\)/],
    [{ isLoggedOut: () => true, login() {} }, /login that is not a generator/],
    [{ isLoggedOut: '#login', *login() {} }, /isLoggedOut must be a method/],
    [{ isBlocked: false }, /isBlocked must be a method/],
    [{ *onRequest() {} }, /onRequest must be a method .* not a generator/],
    [{ is_blocked: () => true }, /has is_blocked\(\).*Call it isBlocked/],
    [{ start: () => [new Request('http://127.0.0.1:1/', { session: 1 })] }, /session must be a name/],
    [{ start: () => [new Request('http://127.0.0.1:1/', { timeoutMs: '5s' })] }, /timeoutMs must be a whole number/],
    [{ start: () => [new Request('http://127.0.0.1:1/', { proxy: 'ftp://u:pw@host' })] }, /proxy must be off, a URL/],
  ])('is refused before the first request: %o', async (members, message) => {
    const server = await site({ '/': status(200) });
    const error = await project({ startUrls: [server.origin], ...members })
      .crawl()
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(message);
    expect(server.log).toEqual([]);
  });
});
