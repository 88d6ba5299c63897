import { describe, expect, it } from 'vitest';
import { CrawlSpider, Request } from '../../../src/index.js';
import { links, redirect, site } from '../../support/crawling.js';
import { collect, pathOf, quickSettings, sorted } from '../../support/spiders.js';

class Rules extends CrawlSpider {
  name = 'rules';
  rules = [];

  *product(page) {
    yield { product: pathOf(page) };
  }

  *other(page) {
    yield { other: pathOf(page) };
  }
}

function spiderOf(origin, rulesOf, members = {}) {
  const spider = Object.assign(new Rules(), { startUrls: [`${origin}/`] }, members);
  spider.rules = rulesOf(spider);
  return spider;
}

const SHOP = {
  '/': `<nav>${links('/list/1')}</nav>${links('/about')}`,
  '/list/1': `${links('/p/1', '/p/2')}<nav>${links('/list/2')}</nav>`,
  '/list/2': links('/p/2', '/p/3'),
  '/p/3': links('/p/related'),
  '*': '',
};
const productsOf = ({ items }) => sorted(items.flatMap(({ product }) => product ?? []));

describe('link rules', () => {
  it('apply to a page that sends its Content-Type twice, after a meta refresh from another', async () => {
    const twice = (body) => (response) => response.setHeader('content-type', ['text/html', 'text/html']).end(body);
    const refresh = '<meta http-equiv=refresh content="0; url=/list">';
    const server = await site({ '/': twice(refresh), '/list': twice(links('/p/1')), '*': '' });
    const run = await collect(spiderOf(server.origin, (s) => [{ callback: s.product }]));
    expect(productsOf(run)).toEqual(['/p/1']);
  });

  const FRAMED = {
    '/': '<frameset><frame src="menu.html"><frameset><frame src="/ads"><frame src="/p/1"></frameset></frameset>',
    '/menu.html': `${links('/p/2')}<iframe src="/p/3"></iframe><iframe src="/p/no" srcdoc=x></iframe><iframe src=/map>`,
    '*': '',
  };

  it("follow frames, and search a frameset's whatever they allow", async () => {
    const server = await site(FRAMED);
    const run = await collect(spiderOf(server.origin, (s) => [{ allow: '/p/', deny: 'ads', callback: s.product }]));
    expect(productsOf(run)).toEqual(['/p/1', '/p/2', '/p/3']);
    expect(sorted(server.urls())).toEqual(['/', '/menu.html', '/p/1', '/p/2', '/p/3']);
  });

  it('leave frames alone when told to', async () => {
    const server = await site(FRAMED);
    await collect(spiderOf(server.origin, () => [{ frames: false }]));
    expect(server.urls()).toEqual(['/']);
  });

  it('heed an X-Robots-Tag that is meant for every robot, with skipNofollow', async () => {
    const refusals = [
      ['noindex, NOFOLLOW'],
      ['none'],
      ['googlebot: noindex', 'nofollow'],
      ['max-snippet: 20, nofollow'],
    ];
    const others = [['googlebot: noindex, nofollow'], ['max-image-preview: none'], ['noindex, bingbot: none']];
    const pages = [...refusals, ...others].map((lines, n) => [
      `/${n}`,
      (response) => void response.setHeader('x-robots-tag', lines).end(links(`/p/${n}`)),
    ]);
    const { origin } = await site({ ...Object.fromEntries(pages), '*': '' });
    const startUrls = pages.map((_, n) => `${origin}/${n}`);
    const crawled = (skipNofollow) =>
      collect(spiderOf(origin, (s) => [{ skipNofollow, callback: s.product }], { startUrls }));
    expect(productsOf(await crawled(true))).toEqual(['/p/4', '/p/5', '/p/6']);
    expect(productsOf(await crawled(false))).toHaveLength(7);
  });

  it('lead through listings to products, and on from a page that has a callback', async () => {
    const server = await site(SHOP);
    const run = await collect(
      spiderOf(server.origin, (s) => [{ within: 'nav' }, { allow: '/p/', callback: s.product }]),
    );
    expect(productsOf(run)).toEqual(['/p/1', '/p/2', '/p/3', '/p/related']);
    expect(sorted(server.urls())).toEqual(['/', '/list/1', '/list/2', '/p/1', '/p/2', '/p/3', '/p/related']);
  });

  it('stop at the pages of a rule with follow: false', async () => {
    const { origin } = await site(SHOP);
    const rules = (s) => [{ allow: /\/p\//g, deny: '/1$', callback: s.product, follow: false }, { allow: '/list/' }];
    expect(productsOf(await collect(spiderOf(origin, rules)))).toEqual(['/p/2', '/p/3']);
  });

  it('still apply when parse() is overridden, which gets the start pages alone', async () => {
    const { origin } = await site(SHOP);
    function* parse(page) {
      yield { start: pathOf(page) };
    }
    const run = await collect(
      spiderOf(origin, (s) => [{ within: 'nav' }, { allow: '/p/\\d', callback: s.product }], { parse }),
    );
    expect(productsOf(run)).toEqual(['/p/1', '/p/2', '/p/3']);
    expect(run.items.filter(({ start }) => start)).toEqual([{ start: '/' }]);
  });

  it('may name parse() as their callback', async () => {
    const { origin } = await site(SHOP);
    function* parse(page) {
      yield { product: pathOf(page) };
    }
    const run = await collect(spiderOf(origin, (s) => [{ callback: s.parse, follow: false }], { parse }));
    expect(productsOf(run)).toEqual(['/', '/about', '/list/1']);
  });

  it('give a link to the first rule with a callback, whatever rule before it only follows', async () => {
    const { origin } = await site({ '/': links('/p/1', '/about'), '*': '' });
    const run = await collect(
      spiderOf(origin, (s) => [{}, { allow: '/p/', callback: s.product }, { callback: s.other }]),
    );
    expect(sorted(run.items)).toEqual([{ other: '/about' }, { product: '/p/1' }]);
    expect(run.summary.pages).toBe(3);
  });

  it('run a callback on a page that was first reached by a rule without one', async () => {
    const server = await site({ '/': `<nav>${links('/x')}</nav>`, '/x': `<main>${links('/x')}</main>` });
    const run = await collect(
      spiderOf(server.origin, (s) => [{ within: 'nav' }, { within: 'main', callback: s.product }]),
    );
    expect(productsOf(run)).toEqual(['/x']);
    expect(server.hits('/x')).toHaveLength(1);
  });

  it('skip images and archives, but for those that a pattern asks for by their extension', async () => {
    const server = await site({
      '/': links('/p/a.JPG', '/p/b.zip?v=1', '/c.pdf', '/p/d.html', '/p/e?as=.png'),
      '*': '',
    });
    const run = await collect(spiderOf(server.origin, (s) => [{ allow: ['/p/', /\.pdf$/], callback: s.product }]));
    expect(productsOf(run)).toEqual(['/c.pdf', '/p/d.html', '/p/e?as=.png']);
  });

  it('stay on the host without allowedDomains, also after a redirect away from it', async () => {
    const away = await site({ '*': links('/deeper') });
    const elsewhere = away.origin.replace('127.0.0.1', 'localhost');
    const { origin } = await site({
      '/': links(`${elsewhere}/linked`, '/out'),
      '/out': redirect(`${elsewhere}/landed`),
    });
    await collect(
      spiderOf(origin, () => [{}]),
      { settings: quickSettings({ allowPrivate: true }) },
    );
    expect(away.urls()).toEqual(['/landed']);
    await collect(spiderOf(origin, () => [{}], { allowedDomains: ['127.0.0.1', 'localhost'] }));
    expect(sorted(away.urls().slice(1))).toEqual(['/deeper', '/landed', '/linked']);
  });

  it('wait for a login, and begin where followRules is the callback', async () => {
    const server = await site({
      '/login': `<form method=post action=/in></form>${links('/p/public')}`,
      '/in': links('/p/1'),
      '*': '',
    });
    const members = {
      *start() {
        yield new Request(`${server.origin}/login`, { callback: this.login });
      },
      *login(page) {
        yield page.form().submit({}, this.followRules);
      },
    };
    const run = await collect(spiderOf(server.origin, (s) => [{ callback: s.product }], members));
    expect(productsOf(run)).toEqual(['/p/1']);
  });

  it('order requests by their priority', async () => {
    const server = await site({ '/': links('/a', '/b', '/p/1'), '*': '' });
    const spider = spiderOf(server.origin, (s) => [
      { callback: s.other, deny: '/p/' },
      { callback: s.product, priority: 1 },
    ]);
    await collect(spider, { settings: quickSettings({ concurrency: 1 }) });
    expect(server.urls()).toEqual(['/', '/p/1', '/a', '/b']);
  });

  it.each([
    [() => [], 'rules is empty'],
    [() => undefined, 'rules must be a list'],
    [() => [{}, { alow: 'x' }], 'rules[1]: a rule has no option "alow". Did you mean "allow"?'],
    [() => [{ callback: 'product' }], 'such as this.product'],
    [(s) => [{ callback: s.prodcut }], 'Its callback is undefined'],
    [() => [{ callback: function* () {} }], 'must be a method of the spider'],
    [() => [{ allow: '(' }], 'rules[0]: Invalid regular expression'],
    [() => [{ within: 'a[' }], 'rules[0]: Invalid CSS selector'],
    [() => [{ follow: false }], 'it does nothing'],
    [(s) => [{ callback: s.product }, { callback: s.product, follow: false }], 'must agree on follow'],
  ])('are refused before any request when they are wrong (%#)', async (rules, message) => {
    const server = await site({ '*': '' });
    await expect(collect(spiderOf(server.origin, rules))).rejects.toMatchObject({
      name: 'UsageError',
      message: expect.stringContaining(message),
    });
    expect(server.log).toEqual([]);
  });
});
