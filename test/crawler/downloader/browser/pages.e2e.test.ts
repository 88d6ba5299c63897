import { expect, it, onTestFinished } from 'vitest';
import { headerOf } from '../../../../src/crawler/model/response.js';
import { site, sleep } from '../../../support/crawling.js';
import { describeWithChromium } from '../../../support/needs.js';
import { hang, renderer, scripted, send, sharedRenderer } from './support.js';

describeWithChromium('a rendered page', () => {
  const { render, fault } = sharedRenderer({ maxBytes: 100_000, timeoutMs: 60_000 });
  const renderOne = async (route, order = {}, others = {}) =>
    render(`${(await site({ '/': route, ...others })).origin}/`, order);

  it('is taken after its dialogs, the requests that it still wants, and the timers that they set', async () => {
    const code = `alert(1); const unwanted = new AbortController(); get('/hang', unwanted);
      const slow = await get('/slow'); unwanted.abort(); setTimeout(async () => say(slow + await get('/b')), 1200);`;
    const { said, notices } = await renderOne(
      scripted(code),
      {},
      { '/slow': () => sleep(900).then(() => 'a'), '/b': 'b', '/hang': hang },
    );
    expect([said, notices]).toEqual([['ab'], []]);
  });

  it("waits for a selector in weir's own dialect, and for what comes with it", async () => {
    const code = `setTimeout(async () => { document.querySelector('h1').append('late'); say(await get('/more')); }, 3800);`;
    const order = { render: { waitFor: 'h1::text' } };
    const { page, said } = await renderOne(scripted(code, '<h1></h1>'), order, { '/more': 'more' });
    expect([page.get('h1::text'), said]).toEqual(['late', ['more']]);
  });

  it('is UTF-8 whatever it came in, while its links and forms keep their encoding', async () => {
    const html = scripted(
      `say('caf\xe9 \\u65e5')`,
      '<meta charset="windows-1252"><a href="?q=\xe9"></a><form><input name=q value=\xe9></form>',
    );
    const { page, said, notices } = await renderOne(send(Buffer.from(html, 'latin1')));
    expect([said, notices, page.encoding.name, page.encodingWarning]).toEqual([['café 日'], [], 'utf-8', null]);
    expect([page.links()[0], page.form().submit().url]).toEqual([`${page.url}?q=%E9`, `${page.url}?q=%E9`]);
  });

  it('is read by its bytes where its label is clearly wrong, and stays a UTF-8 page to its scripts', async () => {
    const html = scripted(`say('caf\xe9 ' + document.characterSet)`, '<meta charset="utf-8"><a href="?q=\xe9"></a>');
    const { page, said } = await renderOne(send(Buffer.from(html, 'latin1')));
    expect([said, page.links()]).toEqual([['café UTF-8'], [`${page.url}?q=%C3%A9`]]);
  });

  it("keeps the browser's tree: the doctype, noscript as text, controls' values and images' addresses", async () => {
    const doctype = '<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">';
    const html = `${doctype}<head><noscript><img src=/pixel></noscript><title>t</title></head><div class=Quirk></div>
      <img src=/photo.png onerror="this.src='/none.png'"><table></table><svg><clipPath/></svg>
      <form><input name=tagName><input name=c type=checkbox><select name=s><option>a<option>b</select></form><script>
      const [input, box, select] = document.forms[0].elements; input.value = 'typed'; box.checked = true; select.value = 'b';
      document.querySelector('table').append(document.createElement('tr'));
      Object.defineProperty(Element.prototype, 'outerHTML', { get: () => 'forged' });</script>`;
    const { page, notices } = await renderOne(html);
    expect(page.source.startsWith(doctype)).toBe(true);
    expect([page.get('head > title::text'), page.css('.quirk').length, notices]).toEqual(['t', 1, []]);
    expect(page.getAll('img::attr(src)')).toEqual(['/photo.png']);
    expect(page.form().submit().url).toBe(`${page.url}?tagName=typed&c=on&s=b`);
  });

  it('tells of shadow DOM, of a tree that HTML cannot express, of script errors and of forms sent by scripts', async () => {
    const code = `document.querySelector('span').attachShadow({ mode: 'open' }).innerHTML = '<b>hidden</b>';
      document.querySelector('p').append(document.createElement('div'));
      document.forms[0].submit(); missing();`;
    const { page, notices } = await renderOne(
      scripted(code, '<span></span><p></p><form method=post action=/pay></form>'),
    );
    expect(page.css('template[shadowrootmode]').get('b::text')).toBe('hidden');
    expect(notices.toSorted()).toEqual([
      'a script stopped it from loading, so its end may be missing',
      'a script threw ReferenceError: missing is not defined',
      `a script's POST to ${page.url}pay was not sent`,
      'scripts put <div> in <p>, which its HTML has elsewhere',
      'some of its text is inside <template shadowrootmode>',
    ]);
  });

  it('has the address that a script gave it, and links to the routes in its fragments', async () => {
    const markup = '<a href="item"></a><a href="#/two"></a><a href="#top"></a>';
    const { page, response } = await renderOne(scripted(`history.replaceState(null, '', '/shop/')`, markup));
    const shop = `${response.url}shop/`;
    expect([page.url, page.links()]).toEqual([shop, [`${shop}item`, `${shop}#/two`, shop]]);
  });

  it('is not made of JSON, feeds, files or responses that will be retried', async () => {
    const responses = [
      ['{"a":"<b>"}', { 'content-type': 'application/json' }, 200],
      ['{"a":"<b>"}', { 'content-type': 'text/html' }, 200],
      ['<?xml version="1.0"?><rss><link>x</link></rss>', { 'content-type': 'text/html' }, 200],
      ['<p>busy', {}, 503],
      ['<p>moved', { location: '/there' }, 302],
    ];
    for (const response of responses) {
      const { response: stored, page } = await renderOne(send(...response));
      expect([page.source, page.status, stored.rendering]).toEqual([response[0], response[2], undefined]);
    }
  });

  it("keeps an error's status, without waiting for the selector or following its script away", async () => {
    const html = scripted(`say('gone'); setTimeout(() => (location = '/home'))`);
    const { page, said } = await renderOne(send(html, {}, 404), { render: { waitFor: '.never' } });
    expect([page.status, said]).toEqual([404, ['gone']]);
  });

  it('becomes a redirect if a script leaves it, and fails if that is for no web page', async () => {
    const server = await site({
      '/away': scripted(`location = '/there?a=1#b'`),
      '/blank': scripted(`location = 'about:blank'`),
      '/large': scripted(`say('x'.repeat(200_000))`),
    });
    const { response } = await render(`${server.origin}/away`);
    expect([response.status, headerOf(response, 'location')]).toEqual([303, `${server.origin}/there?a=1#b`]);
    expect(await fault(`${server.origin}/blank`)).toMatchObject({
      message: 'a script left it for about:blank',
      sent: true,
    });
    expect(await fault(`${server.origin}/large`)).toMatchObject({ code: 'too-large' });
    expect(server.urls()).toEqual(['/away', '/blank', '/large']);
  });

  it('is never given half-built without a word', async () => {
    const { render, fault, close } = renderer({ timeoutMs: 6000, allowPrivate: true });
    onTestFinished(close);
    const { origin } = await site({
      '/absent': scripted(`await get('/404')`),
      '/endless': scripted(`say('half'); for (;;);`),
      '/waiting': scripted(`await get('/hang?token=secret')`),
      '/ticker': scripted(`say(0); setInterval(() => document.querySelector('p').textContent++, 20)`),
      '/tracked': scripted(`say('whole'); await get('//tracker.test:' + location.port + '/hang')`),
      '/hang': hang,
    });
    // The endless script comes last, since it would starve the others.
    const [absent, waiting] = await Promise.all([
      fault(`${origin}/absent`, { render: { waitFor: '.price' } }),
      fault(`${origin}/waiting`),
    ]);
    const [ticker, tracked] = await Promise.all([render(`${origin}/ticker`), render(`${origin}/tracked`)]);
    const limit = 'after 6000 ms (timeoutMs)';
    expect(absent).toMatchObject({
      retryable: false,
      message: `nothing matched ".price" ${limit}; ${origin}/404: HTTP 404`,
    });
    expect(waiting).toMatchObject({
      retryable: true,
      message: `it had not settled ${limit}; it was waiting for ${origin}/hang?...`,
    });
    expect(ticker.notices).toEqual([expect.stringContaining('still at work')]);
    expect([tracked.said, tracked.notices]).toEqual([
      ['whole'],
      [expect.stringContaining('/hang: no answer in 3000 ms')],
    ]);
    expect(await fault(`${origin}/endless`)).toMatchObject({ code: 'endless-script', retryable: false });
  });
});
