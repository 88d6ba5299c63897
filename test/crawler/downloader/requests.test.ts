import { getEventListeners } from 'node:events';
import net from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { resolveLocation } from '../../../src/crawler/downloader/location.js';
import { DOWNLOAD_RULES } from '../../../src/crawler/downloader/settings.js';
import { maskSecrets } from '../../../src/util/masking.js';
import { client, noSuchHost } from './support/client.js';
import { bytes, closed, listen, rawServer, respond, sayOk } from './support/servers.js';

async function sent(path, options = {}, settings = {}, userInfo = '') {
  const { port, requests } = await rawServer(sayOk);
  await client(settings).fetch(`http://${userInfo}shop.test:${port}${path}`, options);
  return requests[0];
}

describe('a request', () => {
  it.each([
    ['/a?b=2&a=%7e+1#part', '/a?b=2&a=%7e+1'],
    ['/a?', '/a?'],
    ['//a//b', '//a//b'],
    ['/é |', '/%C3%A9%20|'],
  ])('for %s asks for %s', async (path, target) => {
    expect((await sent(path)).split('\r\n')[0]).toBe(`GET ${target} HTTP/1.1`);
  });

  it('names weir, and lets the settings and then the request say otherwise', async () => {
    expect(await sent('/')).toMatch(/^host: shop\.test:\d+\r\n[^]*^user-agent: weir\/\d/m);
    const request = await sent('/', { headers: { a: 'own' } }, { userAgent: 'бот', headers: { a: 'all', b: 'all' } });
    expect(Buffer.from(request, 'latin1').toString()).toMatch(/user-agent: бот\r\n[^]*a: own\r\nb: all\r\n/);
  });

  it('works with headers copied from a browser', async () => {
    const headers = {
      'content-length': '99',
      'keep-alive': '1',
      expect: 'x',
      'accept-encoding': 'gzip, dcb, br;q=0.5',
    };
    const request = await sent('/', { method: 'POST', body: 'é', headers });
    expect(request).toMatch(/accept-encoding: gzip, br;q=0.5\r\ncontent-length: 2\r\n\r\n\xc3\xa9$/);
  });

  it('sends a large binary body as it is', async () => {
    const body = Uint8Array.from({ length: 1_000_000 }, (_, i) => i % 251);
    expect(
      bytes(await sent('/', { method: 'PUT', body }))
        .subarray(-body.length)
        .equals(body),
    ).toBe(true);
  });

  it("turns the URL's credentials into a header, unless it has its own", async () => {
    const request = await sent('/', {}, {}, 'jos%C3%A9:p%40ss%@');
    expect(request).toContain(`authorization: Basic ${Buffer.from('josé:p@ss%').toString('base64')}\r\n`);
    expect(await sent('/', { headers: { authorization: 'Bearer t' } }, {}, 'a:b@')).not.toContain('Basic');
  });

  it.each([{ headers: { authorization: 'secret\r\nx: y' } }, { headers: { 'a secret': '1' } }, { method: 'GET /' }])(
    'with %j is refused, and nothing is opened',
    async (options) => {
      const { origin, sockets } = await rawServer(sayOk);
      const fault = await client().fault(origin, options);
      expect(fault).toMatchObject({ code: 'bad-request', retryable: false, sent: false });
      expect([fault.message.includes('secret'), sockets.length]).toEqual([false, 0]);
    },
  );

  it('is known not to have been sent when the name or the port leads nowhere', async () => {
    const { port } = await rawServer(sayOk);
    const onSent = vi.fn<() => unknown>();
    expect(await client({}, { lookup: noSuchHost }).fault('http://me:secret@shop.test/', { onSent })).toMatchObject({
      code: 'dns',
      sent: false,
      message: 'could not look up shop.test: there is no such host (ENOTFOUND)',
    });
    // The server holds this port on 127.0.0.1 alone.
    const lookup = async () => ['127.0.0.2', '127.0.0.3'];
    expect(await client({}, { lookup }).fault(`http://me:secret@shop.test:${port}/`, { onSent })).toMatchObject({
      code: 'connect',
      retryable: true,
      sent: false,
      message: `could not connect to shop.test:${port}: the connection was refused (ECONNREFUSED)`,
    });
    expect(onSent).not.toHaveBeenCalled();
  });

  it("goes to a host's next address when one refuses", async () => {
    const { port } = await rawServer(sayOk);
    const lookup = async () => ['127.0.0.2', '127.0.0.1'];
    expect(await client({}, { lookup }).text(`http://shop.test:${port}/`)).toBe('ok');
  });

  it('reports its sending once, after the connection is made and before the server has it', async () => {
    const events = [];
    const { port } = await rawServer((socket) => events.push('received') && sayOk(socket));
    const { fetch } = client({}, { lookup: async () => events.push('resolved') && ['127.0.0.1'] });
    for (let i = 0; i < 2; i++) await fetch(`http://shop.test:${port}/`, { onSent: () => events.push('sent') });
    expect(events).toEqual(['resolved', 'sent', 'received', 'sent', 'received']);
  });

  it('stops at a signal or when the downloader closes, and leaves no listener', async () => {
    const stop = new AbortController();
    const { origin, sockets, requests } = await rawServer(() => {});
    const { fault, downloader } = client();
    const signalled = Array.from({ length: 20 }, () => fault(origin, { signal: stop.signal }));
    const other = fault(origin);
    await expect.poll(() => requests.length, { timeout: 60_000 }).toBe(21);
    stop.abort();
    for (const each of signalled) expect(await each).toMatchObject({ code: 'aborted', sent: true, retryable: false });
    expect(getEventListeners(stop.signal, 'abort')).toEqual([]);
    expect(await fault(origin, { signal: stop.signal })).toMatchObject({ code: 'aborted', sent: false });
    await downloader.close();
    expect(await other).toMatchObject({ code: 'aborted' });
    await Promise.all(sockets.map(closed));
  });
});

describe('a connection', () => {
  it.each([
    ['a length', respond('ok'), 1],
    ['bare LF and chunks', 'HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\nok\n0\n\n', 1],
    ['HTTP/1.0 and keep-alive', 'HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 2\r\n\r\nok', 1],
    ['HTTP/1.0', 'HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok', 3],
    ['Connection: close', respond('ok', 'Connection: close\r\n'), 3],
    ['a keep-alive too short to trust', respond('ok', 'Keep-Alive: timeout=1, max=9\r\n'), 3],
    ['a second response that nobody asked for', bytes(respond('ok'), respond('stale')), 3],
  ])('after %s is used as the server wishes', async (_, response, connections) => {
    const { origin, sockets } = await rawServer((socket) => socket.write(response));
    const { text } = client();
    expect([await text(origin), await text(origin), await text(origin)]).toEqual(['ok', 'ok', 'ok']);
    expect(sockets).toHaveLength(connections);
  });

  it('that the server closes without a word costs no POST, and one GET at most', async () => {
    const { origin, requests } = await rawServer((socket) => socket.end(respond('ok')));
    const { text } = client();
    // A pause of this process would make a connection look as if it had stayed open.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    onTestFinished(() => clock.mockRestore());
    for (let i = 0; i < 50; i++) expect(await text(origin, { method: 'POST', body: `${i}` })).toBe('ok');
    expect(requests).toHaveLength(50);
    let lost = 0;
    for (let i = 0; i < 50; i++) await text(origin).catch(() => lost++);
    expect(lost).toBeLessThanOrEqual(1);
  });

  it('is kept again after the server has closed one, by POSTs too', async () => {
    const { origin, sockets } = await rawServer((socket, _, i) =>
      i === 2 ? socket.end(respond('ok')) : sayOk(socket),
    );
    const { text } = client();
    // A pause of this process would make a connection look too long idle for a POST.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    onTestFinished(() => clock.mockRestore());
    for (let i = 0; i < 3; i++) await text(origin);
    await closed(sockets[0]);
    for (let i = 0; i < 20; i++) expect(await text(origin, i % 2 ? { method: 'POST', body: 'a' } : {})).toBe('ok');
    expect(sockets).toHaveLength(2);
  });

  it('that has been idle for a second is not risked by a POST', async () => {
    const { origin, sockets } = await rawServer(sayOk);
    const { text } = client();
    await text(origin);
    await text(origin);
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 1000);
    onTestFinished(() => clock.mockRestore());
    expect([await text(origin, { method: 'POST', body: 'a' }), sockets.length]).toEqual(['ok', 2]);
  });

  it('that the server closes late and without a word costs one GET at most', async () => {
    const answered = new Set();
    const { origin } = await rawServer((socket) => {
      if (answered.has(socket)) return socket.destroy();
      answered.add(socket);
      socket.write(respond('ok'), () => setTimeout(() => socket.end(), 10));
    });
    const { text } = client();
    let lost = 0;
    for (let i = 0; i < 10; i++) await text(origin).catch(() => lost++);
    expect(lost).toBeLessThanOrEqual(1);
  });

  it('that breaks under a POST never sends it again', async () => {
    const { origin, requests } = await rawServer((socket, _, i) =>
      i === 2 ? socket.resetAndDestroy() : sayOk(socket),
    );
    const { text, fault } = client();
    await text(origin);
    await text(origin);
    expect(await fault(origin, { method: 'POST', body: 'a' })).toMatchObject({ code: 'reset', sent: true });
    await text(origin);
    expect(requests.map((request) => request.split(' ')[0])).toEqual(['GET', 'GET', 'POST', 'GET']);
  });

  it('that is closed as it opens is tried once', async () => {
    const { port, sockets } = await listen(net.createServer((socket) => socket.destroy()));
    expect(await client().fault(`http://127.0.0.1:${port}/`)).toMatchObject({ retryable: true });
    expect(sockets).toHaveLength(1);
  });

  it('is closed when too many others are idle', async () => {
    const { port, sockets } = await rawServer(sayOk);
    const { text } = client();
    for (let i = 0; i < 600; i++) await text(`http://host${i}.test:${port}/`);
    await closed(sockets[87]);
    expect(sockets.filter((socket) => !socket.destroyed).length).toBeLessThanOrEqual(512);
  });
});

it.each([
  ['../c?d', 'http://a.test/x/y/z', 'http://a.test/x/c?d'],
  ['/caf\xc3\xa9?q=\xc3\xa0', 'http://a.test/', 'http://a.test/caf%C3%A9?q=%C3%A0'],
  ['/caf\xe9 noir', 'http://a.test/', 'http://a.test/caf%E9%20noir'],
  ['//b\xc3\xbccher.test/', 'https://a.test/', 'https://xn--bcher-kva.test/'],
  ['/b', 'http://a.test/#part', 'http://a.test/b#part'],
  ['http://a.test/b', 'http://me:pw@a.test/', 'http://me:pw@a.test/b'],
  ['//a.test:81/b', 'http://me:pw@a.test/', 'http://a.test:81/b'],
  ['http://[', 'http://a.test/', undefined],
])('Location %j from %s leads to %s', (location, base, target) => {
  expect(resolveLocation(location, base)?.href).toBe(target);
});

it.each([
  ['from http://me:p@ss@a.test/x to socks5://token@b.test', 'from http://a.test/x to socks5://b.test'],
  ['https://a.test/@me?to=a@b.test, or ask me@a.test', 'https://a.test/@me?to=a@b.test, or ask me@a.test'],
])('%s is logged without credentials', (text, logged) => {
  expect(maskSecrets(text)).toBe(logged);
});

it.each([
  ['headers', '{"Accept-Language":"de"}', { 'accept-language': 'de' }],
  ['headers', { Authorization: 'x' }, undefined],
  ['headers', new Map([['a', 'b']]), undefined],
  ['userAgent', 'a\nb', undefined],
  ['proxy', 'proxy.test:3128', 'proxy.test:3128'],
  ['proxy', false, 'off'],
  ['proxy', 'true', undefined],
  ['proxy', 'ftp://proxy.test', undefined],
  ['proxy', 'http://me:12/34@proxy.test', undefined],
  ['allowPrivate', 'true', true],
  ['allowPrivate', 'intranet, 10.0.0.0/8', ['intranet', '10.0.0.0/8']],
  ['allowPrivate', '10.0.0.0/33', undefined],
  ['allowPrivate', 'http://intranet/', undefined],
])('the setting %s reads %j as %j', (name, value, read) => {
  expect(DOWNLOAD_RULES[name].read(value)).toEqual(read);
});
