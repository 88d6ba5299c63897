import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { redirect, site, sleep } from '../../../support/crawling.js';
import { scratchFolder, serve } from '../../../support/harness.js';
import { describeWithChromium } from '../../../support/needs.js';
import { renderer, scripted, send, sharedRenderer } from './support.js';

const SCRIPT = { 'content-type': 'text/javascript' };
const as = (name, { origin }) => origin.replace('127.0.0.1', name);

describeWithChromium("a rendered page's sub-requests", () => {
  const settings = { allowPrivate: ['cdn.test'], maxBytes: 1_000_000, headers: { 'x-team': 'a' }, timeoutMs: 60_000 };
  const { render } = sharedRenderer(settings);

  it('are served with bodies, redirects and compression, for frames and workers too, but not for images', async () => {
    const code = `say(await get('/hop')); say(await get('/echo', { method: 'POST', body: new Blob(['é'.repeat(100_000)]) }));
      const heard = (target) => new Promise((resolve) => (target.onmessage = ({ data }) => resolve(data)));
      say(await heard(new Worker('/worker.js')));
      document.body.append(Object.assign(document.createElement('iframe'), { src: '//cdn.test:' + location.port + '/frame' }));
      say(await heard(window));`;
    const markup = `<link rel=stylesheet href=/style.css><link rel=prefetch href=/next><img src=/a.png><video src=/a.mp4></video>text`;
    const server = await site({
      '/': scripted(code, markup),
      '/style.css': send('@font-face { font-family: f; src: url(/a.woff) } body { font-family: f }', {
        'content-type': 'text/css',
      }),
      '/hop': redirect('/zipped'),
      '/zipped': send(gzipSync('unzipped'), { 'content-encoding': 'gzip' }),
      '/echo': 'posted',
      '/worker.js': send(`fetch('/data').then((response) => response.text()).then(postMessage)`, SCRIPT),
      '/frame': scripted(`parent.postMessage('framed ' + (await get('/data')), '*')`),
      '/data': 'data',
    });
    const { said, notices } = await render(`${as('shop.test', server)}/`, {
      render: { waitFor: 'p:contains(framed)' },
    });
    expect([said, notices]).toEqual([['unzipped', 'posted', 'data', 'framed data'], []]);
    expect(server.hits('/echo')[0].body).toBe('é'.repeat(100_000));
    expect(server.urls().join(' ')).toBe('/ /style.css /hop /zipped /echo /worker.js /data /frame /data');
    expect(server.log.filter(({ headers }) => !headers['user-agent'].startsWith('weir/'))).toEqual([]);
  });

  it("carry the spider's headers and credentials to the page's origin alone", async () => {
    const other = await site({ '*': send('', { 'access-control-allow-origin': '*' }) });
    const server = await site({
      '/': scripted(
        `await get('/api'); await get('${as('cdn.test', other)}/direct'); await get('/hop'); say(location.href)`,
      ),
      '/api': '',
      '/hop': redirect(`${as('cdn.test', other)}/hopped`),
    });
    const { said } = await render(`${as('me:pw@shop.test', server)}/`, {
      // The engine puts a credential of the headers setting on the request, as x-key is here.
      headers: { 'x-key': 'k', 'x-token': 't', cookie: 'own=1' },
    });
    const secrets = {
      'x-team': 'a',
      'x-key': 'k',
      'x-token': 't',
      cookie: 'own=1',
      authorization: `Basic ${btoa('me:pw')}`,
    };
    expect(server.hits('/api')[0].headers).toMatchObject(secrets);
    expect([said, other.urls()]).toEqual([[`${as('shop.test', server)}/`], ['/direct', '/hopped']]);
    expect(other.log.flatMap(({ headers }) => Object.keys(secrets).filter((name) => name in headers))).toEqual([]);
  });

  it('have no way to a private address or a file', async () => {
    let contacts = 0;
    const tcp = createServer((socket) => (contacts++, socket.destroy()));
    const udp = createSocket('udp4').on('message', () => contacts++);
    await Promise.all([once(tcp.listen(0, '127.0.0.1'), 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')]);
    for (const each of [tcp, udp]) onTestFinished(() => void each.close());
    const [host, udpHost] = [tcp, udp].map((each) => `127.0.0.1:${each.address().port}`);
    const file = `file://${scratchFolder({ 'secret.js': 'say("secret")' })}/secret.js`;
    const url = `http://${host}/`;
    const code = `say(await get('${url}', { mode: 'no-cors' })); say(await get('/hop', { mode: 'no-cors' })); say(await get('/file'));
      new WebSocket('ws://${host}/'); new EventSource('${url}'); navigator.sendBeacon('${url}'); open('${url}');
      for (const Kind of [Worker, SharedWorker]) new Kind('/worker.js');
      navigator.serviceWorker.register('/worker.js'); document.querySelector('a').click();
      new WebTransport('https://${udpHost}/').ready.catch(() => {});
      const iceServers = [{ urls: ['stun:${udpHost}', 'turn:${host}?transport=tcp'], username: 'a', credential: 'b' }];
      const peer = new RTCPeerConnection({ iceServers }); peer.createDataChannel('x'); await peer.setLocalDescription();
      setTimeout(() => say('tried all'), 1000);`;
    const markup = `${['preconnect', 'dns-prefetch', 'prefetch', 'stylesheet'].map((rel) => `<link rel=${rel} href=${url}>`).join('')}
      <iframe src=${url}></iframe><iframe sandbox=allow-scripts srcdoc="<script>fetch('${url}')</script>"></iframe>
      <object data=${url}></object><a download href=/hop></a><script src=${file}></script>
      <script type=speculationrules>{"prefetch":[{"urls":["${url}"]}],"prerender":[{"urls":["/hop"]}]}</script>`;
    const server = await site({
      '/': scripted(code, markup),
      '/once': scripted(`say(await get('${url}', { mode: 'no-cors' }))`),
      '/hop': redirect(url),
      '/file': redirect(file),
      '/worker.js': send(`fetch('${url}'); new WebSocket('ws://${host}/')`, SCRIPT),
    });
    // "localhost" is a secure context, which has every way out.
    const { said } = await render(`${as('localhost', server)}/`, { render: { waitFor: 'p:contains(tried)' } });
    // A notice names only the first failure, and on that page they race.
    const { notices } = await render(`${as('localhost', server)}/once`);
    expect([said, contacts]).toEqual([['failed', 'failed', 'failed', 'tried all'], 0]);
    expect(notices).toContainEqual(expect.stringContaining('127.0.0.1 is a loopback address'));
  });

  it.each([
    ['/large', 'maxBytes'],
    ['//cdn.test:PORT/data', 'the browser refused it (CORS)'],
  ])('are told of when %s fails', async (path, cause) => {
    const code = `say(await get('${path}'.replace('PORT', location.port)))`;
    const server = await site({ '/': scripted(code), '/large': 'x'.repeat(1_000_001), '/data': 'data' });
    const { said, notices } = await render(`${as('shop.test', server)}/`);
    expect([said, notices]).toEqual([['failed'], [expect.stringContaining(cause)]]);
  });

  it('are refused if they are streams, and are six at most to a host', async () => {
    const code = `new EventSource('/events'); say((await Promise.all([...Array(14).keys()].map((n) => get('/slow?' + n)))).join(''))`;
    const server = await site({ '/': scripted(code), '/slow': () => sleep(150).then(() => 'x') });
    const { said, notices } = await render(`${server.origin}/`);
    expect([said, notices]).toEqual([['x'.repeat(14)], [`${server.origin}/events: event streams are off`]]);
    expect(server.load.most).toBeLessThanOrEqual(6);
  });

  it('go through the proxy, and load images when the setting lets them', async () => {
    const asked = [];
    const proxy = await serve(({ url }, response) => {
      asked.push(url);
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(url.endsWith('/') ? scripted(`say(await get('/api'))`, '<img src=/a.png>') : 'proxied');
    });
    const { render, close } = renderer({ proxy: proxy.origin, renderBlock: '' });
    onTestFinished(close);
    expect((await render('http://shop.test/')).said).toEqual(['proxied']);
    expect(asked).toEqual(expect.arrayContaining(['http://shop.test/a.png', 'http://shop.test/api']));
  });
});
