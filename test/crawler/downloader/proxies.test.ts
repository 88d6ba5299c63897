import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { client, noSuchHost } from './support/client.js';
import { httpProxy, socksProxy } from './support/proxies.js';
import { certificate, describeWithOpenssl, rawServer, sayOk } from './support/servers.js';

describe.each([
  ['http', httpProxy],
  ['socks5', socksProxy],
])('a proxy at %s://', (scheme, start) => {
  it('gets its password', async () => {
    const [{ origin }, { address }] = [await rawServer(sayOk), await start({ login: 'me:p@ss/' })];
    expect(await client({ proxy: `${scheme}://me:p%40ss%2F@${address}` }).text(origin)).toBe('ok');
  });

  it.each(['http', 'https'])('that refuses a password for %s is not asked again, nor is it shown', async (target) => {
    const [{ port }, { address }] = [await rawServer(sayOk), await start({ login: 'me:other' })];
    const { fetch } = client({ proxy: `${scheme}://me:secret@${address}` });
    const error = await fetch(`${target}://shop.test:${port}/`).catch((thrown) => thrown);
    expect(error).toMatchObject({
      retryable: false,
      message: `the proxy at ${address} refused the user name and password`,
    });
    expect(inspect(error, { depth: 9, showHidden: true })).not.toContain('secret');
  });

  it('that is down is named, and never bypassed', async () => {
    const { origin, port, sockets } = await rawServer(sayOk);
    const fault = await client({ proxy: `${scheme}://me:secret@127.0.0.2:${port}` }).fault(origin);
    expect(fault).toMatchObject({
      code: 'proxy',
      sent: false,
      message: `could not connect to the proxy at 127.0.0.2:${port}: the connection was refused (ECONNREFUSED)`,
    });
    expect(sockets).toEqual([]);
  });
});

it.each(['socks4', 'socks4a', 'socks5', 'socks5h'])('%s is given a name that only it knows', async (scheme) => {
  const [{ port }, { address, asked }] = [await rawServer(sayOk), await socksProxy()];
  const { text } = client({ proxy: `${scheme}://${address}` }, { lookup: noSuchHost });
  expect([await text(`http://shop.test:${port}/`), asked]).toEqual(['ok', ['shop.test']]);
});

it('plain HTTP goes to a proxy as a whole URL, without its credentials or fragment', async () => {
  const [{ port }, { address, asked }] = [await rawServer(sayOk), await httpProxy()];
  await client({ proxy: address }).text(`http://me:pw@shop.test:${port}/a?b#c`);
  expect(asked).toEqual([`GET http://shop.test:${port}/a?b`]);
});

it.each([
  ['HTTP/1.1 403 No\r\n\r\n', 'HTTP 403', false],
  ['HTTP/1.1 502 Bad Gateway\r\n\r\n', 'HTTP 502', true],
  ['', 'it closed the connection', true],
])('a tunnel that is answered with %j fails with its cause', async (refusal, cause, retryable) => {
  const { address } = await httpProxy({ refusal });
  expect(await client({ proxy: address }).fault('https://shop.test/')).toMatchObject({
    retryable,
    sent: false,
    message: `the proxy at ${address} did not connect to shop.test:443: ${cause}`,
  });
});

describeWithOpenssl('https', () => {
  it.each(['http', 'https', 'socks5'])(
    'passes a proxy at %s://, whose password the server never sees',
    async (scheme) => {
      const { port, requests } = await rawServer(sayOk, { secure: certificate() });
      const options = { login: 'me:pw', secure: scheme === 'https' ? certificate() : undefined };
      const { address, asked } = await (scheme === 'socks5' ? socksProxy : httpProxy)(options);
      const { text } = client({ proxy: `${scheme}://me:pw@${address}`, ca: certificate().cert });
      const url = `https://shop.test:${port}/`;
      expect([await text(url), await text(url), asked.length]).toEqual(['ok', 'ok', 1]);
      expect(requests.join('')).not.toContain('authorization');
    },
  );
});

describe('the usual variables', () => {
  it.each([
    [{ HTTP_PROXY: 'PROXY' }, 'env', true],
    [{ http_proxy: 'http://PROXY/', HTTP_PROXY: 'ignored' }, 'env', true],
    [{ http_proxy: '', ALL_PROXY: 'http://PROXY' }, 'env', true],
    [{ HTTPS_PROXY: 'PROXY' }, 'env', false],
    [{ HTTP_PROXY: 'PROXY', NO_PROXY: 'a.test, .shop.test' }, 'env', false],
    [{ HTTP_PROXY: 'PROXY', no_proxy: '*' }, 'env', false],
    [{ HTTP_PROXY: 'PROXY', NO_PROXY: 'hop.test,shop.test:1,<local>' }, 'env', true],
    [{ HTTP_PROXY: 'PROXY' }, 'off', false],
    [{ NO_PROXY: '*' }, 'PROXY', true],
  ])('%j with proxy=%s use the proxy: %s', async (variables, setting, isUsed) => {
    const [{ port }, { address, asked }] = [await rawServer(sayOk), await httpProxy()];
    const environment = JSON.parse(JSON.stringify(variables).replaceAll(/(?<!_)PROXY/g, address));
    const { text } = client({ proxy: setting.replace('PROXY', address) }, { environment });
    expect([await text(`http://shop.test:${port}/`), asked.length]).toEqual(['ok', Number(isUsed)]);
  });

  it('send https to HTTPS_PROXY', async () => {
    const { address, asked } = await httpProxy({ refusal: '' });
    const { port } = await rawServer(sayOk);
    await client({}, { environment: { HTTPS_PROXY: address } }).fault(`https://shop.test:${port}/`);
    expect(asked).toEqual([`CONNECT shop.test:${port}`]);
  });

  it('are refused by name when they hold no URL', () => {
    const environment = { https_proxy: 'http://me:sec#ret@127.0.0.1' };
    expect(() => client({}, { environment })).toThrow(/^https_proxy must be a URL(?!.*sec#ret)/);
  });
});
