import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Request } from '../../../../src/index.js';
import { project, range, redirect, site, sleep, status } from '../../../support/crawling.js';
import { describeWithChromium } from '../../../support/needs.js';
import { NO_BROWSER, renderer, scripted, send, sharedRenderer } from './support.js';

const json = (value) => send(JSON.stringify(value), { 'content-type': 'application/json' });
const numbers = (count) => range(count, (index) => String(index + 1));
const counter = (response, nth) => json(nth)(response);
const BUTTON = '<button class=more>More</button>';
const onClick = (code) =>
  scripted(`let n = 0; addEventListener('click', async ({ target: button }) => { n++; ${code} });`, BUTTON);

function* tell(page) {
  const captured = page.captured.map((each) => each.source).join();
  yield { url: page.url.replace(/^.*?:\d+/, ''), said: page.getAll('p::text').join(), captured };
}

describeWithChromium('browser actions', () => {
  const browser = sharedRenderer({ delayMs: 0 });
  const act = async (routes, actions, more = {}) => {
    const server = await site(routes);
    return { ...server, ...(await browser.render(`${server.origin}/`, { render: { actions, ...more } })) };
  };

  it.each([
    ['is removed', "say(await get('/api')); if (n === 3) button.remove();"],
    ['is replaced', `button.remove(); say(await get('/api')); if (n < 3) document.body.innerHTML += '${BUTTON}';`],
    ['is disabled, and slow', "button.disabled = true; say(await get('/slow')); button.disabled = n === 3;"],
    ['is hidden, after a timer', 'setTimeout(() => { say(n); button.hidden = n === 3; }, n === 2 ? 2600 : 9);'],
    ['does nothing more', "if (n <= 3) say(await get('/api'));"],
  ])('click until the button %s', async (_, code) => {
    const slow = async (response, nth) => (await sleep(nth === 2 ? 900 : 0), counter(response, nth));
    const routes = { '/': onClick(code), '/api': counter, '/slow': slow };
    const { said, notices } = await act(routes, [{ click: 'button.more', times: 20 }]);
    expect([said, notices]).toEqual([numbers(3), []]);
  });

  it.each([
    ['a 500 at once', 1, status(500), 'HTTP 500'],
    ['a 401 at once', 1, status(401), 'HTTP 401'],
    ['a 403 later', 2, status(403), 'HTTP 403'],
    ['a redirect to the login', 2, redirect('/login'), 'HTTP 302'],
  ])('fail the page if a click for more gets %s', async (_, failing, answer, cause) => {
    const { origin } = await site({
      '/': onClick("say(await get('/api?n=' + n));"),
      '/api': (response, nth, { url }) => (url.endsWith(`=${failing}`) ? answer : json(nth))(response),
      '/login': 'Log in',
    });
    expect(await browser.fault(`${origin}/`, { render: { actions: [{ click: 'button', times: 3 }] } })).toMatchObject({
      message: `an action asked for ${origin}/api?..., which failed: ${cause}`,
      retryable: true,
    });
  });

  it('keep a page that asks again for what failed, or whose list ends with a 404, or that is refused only its user', async () => {
    const answers = [status(503), json(1), status(404)];
    const routes = {
      '/': onClick("await get('/me'); await get('/api'); say(await get('/api')); await get('/api?last');"),
      '/me': status(401),
      '/api': (response) => answers.shift()(response),
    };
    expect((await act(routes, [{ click: 'button' }])).said).toEqual(['1']);
  });

  it("click as often as they are told, under a banner, by weir's own selectors", async () => {
    const page = `<button>No</button>${onClick('say(button.textContent + n);')}<div style="position: fixed; inset: 0">`;
    const { said } = await act({ '/': page }, [{ click: 'button:contains("More")', times: 2 }]);
    expect(said).toEqual(['More1', 'More2']);
  });

  it.each([
    ['the window', '<div id=end style="height: 1px; margin-top: 900px"></div><div style="height: 3000px"></div>'],
    [
      'a part of the page',
      '<div style="height: 300px; overflow: auto"><div id=end style="margin-top: 900px">.</div></div>',
    ],
  ])('scroll %s to its end', async (_, markup) => {
    const code = `let n = 0;
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (!isIntersecting || ++n > 4) return;
        say(await get('/api'));
        end.style.marginTop = 900 + n * 4000 + 'px';
      }).observe(end);`;
    const { said } = await act({ '/': scripted(code, markup), '/api': counter }, [{ scroll: 'end' }]);
    expect(said).toEqual(numbers(4));
  });

  it('fill in fields, press a key and wait, and keep no password in the page', async () => {
    const form =
      '<input id=q value=old><input id=pw type=password><select><option>a<option value=2>b</select><p>stale</p>';
    const code = `q.onkeydown = async ({ key }) => {
      if (key === 'Enter') say(await get('/echo', { method: 'POST', body: [q.value, pw.value.length, document.querySelector('select').value] }));
    };`;
    const text = `l'ämp"\`); //`;
    const actions = [
      { fill: 'select', value: 'b' },
      { fill: '#pw', value: 'hunter2' },
      { fill: '#q', value: text },
      { press: 'Enter' },
      { waitFor: 'p' },
    ];
    const echo = async (response) => (await sleep(700), json('ok')(response));
    const { said, hits, page } = await act({ '/': scripted(code, form), '/echo': echo }, actions);
    expect([said, hits('/echo')[0].body]).toEqual([['stale', '"ok"'], `${text},7,2`]);
    expect(page.source).not.toContain('hunter2');
  });

  it('follow a link and a form in the same tab, with its storage, its cookies and its captures', async () => {
    const routes = {
      '/': scripted("sessionStorage.kept = await get('/api');", '<a href="/form" target=_blank>on</a>'),
      '/form': '<form method=post action=/search><input name=q></form>',
      '/search': redirect('/results?q=lamp', 303, { 'set-cookie': 'id=7' }),
      '/results': scripted("say(sessionStorage.kept + await get('/api') + document.cookie);", '<p>Crème brûlée</p>'),
      '/api': counter,
    };
    const actions = [{ click: 'a' }, { fill: 'input', value: 'lamp' }, { press: 'Enter' }];
    const { said, page, origin, hits } = await act(routes, actions, { capture: '/api' });
    expect([page.url, said, hits('/search')[0].body]).toEqual([
      `${origin}/results?q=lamp`,
      ['Crème brûlée', '12id=7'],
      'q=lamp',
    ]);
    expect(page.captured.map((each) => each.json())).toEqual([1, 2]);
  });

  it('capture responses in the order of their requests, and take a screenshot', async () => {
    const code = `await Promise.all([get('/api/slow', { method: 'POST' }), get('/other'), get('/api/moved'), get('/api/gone')]);`;
    const routes = {
      '/': scripted(code, '<div style="height: 2000px"></div>'),
      '/api/slow': async (response) => (await sleep(200), send('{"id":12345678901234567890}')(response)),
      '/api/moved': redirect('/v2'),
      '/v2': json('moved'),
      '/api/gone': send('null', {}, 404),
    };
    const { page } = await act(routes, undefined, { capture: '/api/', screenshot: true });
    const seen = page.captured.map((each) => [each.status, each.json()]);
    expect(seen).toEqual([
      [200, { id: 12345678901234567890n }],
      [200, 'moved'],
      [404, null],
    ]);
    expect(page.captured.map(({ request }) => request.method)).toEqual(['POST', 'GET', 'GET']);
    const png = Buffer.from(page.screenshot);
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(20) > 2000]).toEqual(['PNG', true]);
  });

  it('say what they could not do', async () => {
    const strict = renderer({ delayMs: 0, timeoutMs: 2500, maxBytes: 3000 });
    onTestFinished(strict.close);
    const { origin } = await site({
      '/': '<button disabled>x</button><select></select><form method=post action="//other.test/"><input></form>',
      '/large': scripted("get('/api'); get('/api');"),
      '/api': 'x'.repeat(2000),
    });
    const fault = async (...actions) => (await strict.fault(`${origin}/`, { render: { actions } })).message;
    expect(await fault({ click: '.more' })).toMatch(/^nothing matched ".more" after 2500 ms .* in actions\[0]/);
    expect(await fault({ fill: 'select', value: 'x' })).toContain('no option with that value');
    expect(await fault({ click: 'input' }, { press: 'Enter' })).toContain(
      'POST to http://other.test/, which was not sent',
    );
    const large = await strict.fault(`${origin}/large`, { render: { capture: '/api' } });
    expect(large).toMatchObject({ retryable: false, message: expect.stringContaining('captured responses') });
    const actions = [
      { click: '#cookies', optional: true },
      { click: 'button', times: 2 },
      { click: '.more', times: 2 },
    ];
    const { notices } = await strict.render(`${origin}/`, { render: { actions } });
    expect(notices).toEqual(['nothing matched ".more", in actions[2]']);
  });

  it('make pages of their own, obey robots.txt, and are re-parsed with no browser', async () => {
    const other = await site({ '/': onClick("say('elsewhere');") });
    const { origin, hits, stop } = await site({
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/': `${onClick("if (button.className) say(await get('/api'));")}<input type=password>
        <a id=away href="${other.origin}/">a</a><a id=private href=/private>p</a><a id=gone href=/gone>g</a>`,
      '/api': (response, nth) => (nth === 1 ? status(503) : json('got'))(response),
    });
    const lists = [
      [{ click: '.more' }],
      [{ click: '.more' }],
      [{ click: '#away' }, { click: '.more' }],
      [{ click: '#private' }],
      [{ click: '#gone' }, { click: '.more' }],
      [{ fill: 'input', value: 'hunter2' }],
    ];
    const start = () => lists.map((actions) => new Request(origin, { render: { actions, capture: '/api' } }));
    const shop = project({ start, parse: tell, checks: false });
    const crawled = await shop.crawl({ robots: true, perHost: 4 });
    expect(crawled.items.map(({ said, captured }) => `${said} ${captured}`).toSorted()).toEqual([
      ' ',
      '"got" "got"',
      'elsewhere ',
    ]);
    expect(crawled.failures.map(({ reason }) => String(reason)).toSorted()).toEqual(['HTTP 404', 'disallowed']);
    expect(hits('/private')).toEqual([]);
    for (const name of ['ledger.mdb', 'pages.mdb'])
      expect(readFileSync(join(shop.dataDir, name)).includes('hunter2')).toBe(false);
    stop();
    expect((await shop.reparse(NO_BROWSER)).items).toEqual(crawled.items);
  });
});
