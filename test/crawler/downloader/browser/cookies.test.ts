import { expect, it } from 'vitest';
import { Cookies } from '../../../../src/crawler/downloader/cookies.js';
import { site } from '../../../support/crawling.js';
import { describeWithChromium } from '../../../support/needs.js';
import { scripted, send, sharedRenderer } from './support.js';

describeWithChromium("a rendered page's cookies", () => {
  const { render } = sharedRenderer();
  const serve = async (routes) => (await site(routes)).origin.replace('127.0.0.1', 'shop.test');

  it('are two where one is host-only and one is for the domain', async () => {
    const code = `say(document.cookie); document.cookie = 'sid=; max-age=0'; say(document.cookie)`;
    const url = await serve({ '/': send(scripted(code), { 'set-cookie': 'sid=host' }) });
    const cookies = new Cookies();
    cookies.receive(url, { status: 200, headers: [['set-cookie', 'sid=good; Domain=shop.test']] });
    const { said, response } = await render(url, { jar: cookies.savedFor(url) });
    cookies.receive(url, response);
    expect([said[0].split('; ').sort(), said[1]]).toEqual([['sid=good', 'sid=host'], 'sid=good']);
    expect(cookies.attach({ url, headers: {} }).headers.cookie).toBe('sid=good');
  });

  it("have the request's own as the page's response renewed them", async () => {
    const url = await serve({
      '/': send(scripted(`say(await get('/echo'))`), { 'set-cookie': 'ticket=second; Domain=shop.test' }),
      '/echo': (_, nth, { headers }) => headers.cookie,
    });
    expect((await render(url, { headers: { cookie: 'ticket=first' } })).said).toEqual(['ticket=second']);
  });
});
