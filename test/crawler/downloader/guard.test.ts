/** Only loopback addresses are ever fetched here, so even a broken guard sends nothing anywhere else. */
import { describe, expect, it, vi } from 'vitest';
import { kindOfAddress } from '../../../src/crawler/downloader/connect/addresses.js';
import { HostList } from '../../../src/crawler/downloader/connect/host-list.js';
import { client, noSuchHost } from './support/client.js';
import { httpProxy, socksProxy } from './support/proxies.js';
import { rawServer, respond, sayOk } from './support/servers.js';

const FOUND = { named: false };
const BLOCKED = { code: 'blocked', retryable: false, sent: false };

/** Stands in for a public address, as far as the guard is concerned. */
const PERMITTED = '127.0.0.2';

it.each(
  Object.entries({
    loopback: '127.0.0.1 127.255.255.255 0.0.0.0 0.1.2.3 ::1 :: ::ffff:127.0.0.1 ::FFFF:7f00:1 0:0:0:0:0:0:0:1',
    private:
      '10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.0 100.127.255.255 fc00:: fdff::1 ' +
      'fec0::1 ::ffff:10.0.0.1 ::ffff:0:a00:1 64:ff9b::192.168.0.1 2002:c0a8:101::1',
    'link-local': '169.254.0.0 169.254.255.255 fe80::1 fe80::1%eth0 febf::1 ::ffff:a9fe:1 64:ff9b::a9fe:1',
    reserved:
      '224.0.0.1 240.0.0.1 255.255.255.255 192.0.0.1 198.18.0.1 ff02::1 ::10.0.0.1 64:ff9b:1::1 2001::1 nonsense',
    public:
      '9.255.255.255 11.0.0.0 126.255.255.255 128.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 ' +
      '169.253.255.255 192.169.0.0 223.255.255.255 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1::',
  }),
)('tells %s addresses', (kind, addresses) => {
  expect(addresses.split(' ').filter((address) => kindOfAddress(address) !== kind)).toEqual([]);
});

it.each([
  ['shop.test', 'www.shop.test.', 80, true],
  ['shop.test', 'myshop.test', 80, false],
  ['.SHOP.test', 'shop.test', 80, true],
  ['*.bücher.test', 'a.xn--bcher-kva.test', 80, true],
  ['shop.test:80', 'shop.test', 80, true],
  ['shop.test:80', 'shop.test', 81, false],
  ['10.0.0.0/8', '10.9.8.7', 80, true],
  ['10.0.0.0/8', '10.shop.test', 80, false],
  ['10.0.0.1', '110.0.0.1', 80, false],
  ['0:0::1', '::1', 80, true],
  ['[::1]:81', '::1', 80, false],
  ['fd00::/8', 'fd12::1', 80, true],
  ['', 'shop.test', 80, false],
])('the pattern %j holds %s on port %d: %s', (pattern, host, port, holds) => {
  expect(new HostList([pattern]).has({ host, port })).toBe(holds);
});

describe('a host that the user did not name', () => {
  // prettier-ignore
  const SPELLINGS = [
    '127.0.0.1', '127.1', '2130706433', '0x7f000001', '0177.0.0.01', '127.0.0.1.', '%31%32%37.0.0.1', '①②⑦。0。0。1',
    '[::ffff:127.0.0.1]', '[0:0:0:0:0:ffff:7f00:1]', 'shop.test@127.0.0.1', 'localhost', 'LOCALHOST.', 'inside.test',
  ];

  it.each(SPELLINGS)('is blocked as %s, directly and behind a proxy', async (host) => {
    const { port, sockets } = await rawServer(sayOk);
    const [http, socks] = [await httpProxy(), await socksProxy()];
    for (const proxy of ['off', http.address, `socks5h://${socks.address}`]) {
      for (const scheme of ['http', 'https'])
        expect(await client({ proxy }).fault(`${scheme}://${host}:${port}/`, FOUND)).toMatchObject(BLOCKED);
    }
    expect([sockets, http.asked, socks.asked]).toEqual([[], [], []]);
  });

  it('is blocked at an IPv6 address, or if any one of its addresses is private', async () => {
    const { port, sockets } = await rawServer(sayOk, { host: PERMITTED });
    const { fault } = client({ allowPrivate: [PERMITTED] }, { lookup: async () => [PERMITTED, '::1'] });
    expect(await fault(`http://[::1]:${port}/`, FOUND)).toMatchObject(BLOCKED);
    expect((await fault(`http://shop.test:${port}/`, FOUND)).message).toBe(
      'shop.test is at ::1, a loopback address. To crawl it, add it to the allowPrivate setting',
    );
    expect(sockets).toEqual([]);
  });

  it('is reached at the address that was checked, and checked again when its answer changes', async () => {
    const { port, requests } = await rawServer((socket) => socket.end(respond('ok', 'Connection: close\r\n')), {
      host: PERMITTED,
    });
    const lookup = vi.fn<() => unknown>().mockResolvedValueOnce([PERMITTED]).mockResolvedValue(['127.0.0.1']);
    const { text, fault } = client({ allowPrivate: [PERMITTED] }, { lookup });
    expect(await text(`http://shop.test:${port}/`, FOUND)).toBe('ok');
    const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);
    expect(await fault(`http://shop.test:${port}/`, FOUND).finally(() => later.mockRestore())).toMatchObject(BLOCKED);
    expect([lookup.mock.calls.length, requests.length]).toEqual([2, 1]);
  });

  it('is given to a socks5 proxy as the address that was checked', async () => {
    const [{ port }, { address, asked }] = [await rawServer(sayOk), await socksProxy()];
    const { text } = client(
      { proxy: `socks5://${address}`, allowPrivate: [PERMITTED] },
      { lookup: async () => [PERMITTED] },
    );
    expect([await text(`http://shop.test:${port}/`, FOUND), asked]).toEqual(['ok', [PERMITTED]]);
  });

  it('is left to the proxy if only that can know it, unless no public host can have its name', async () => {
    const [{ port }, { address }] = [await rawServer(sayOk), await httpProxy()];
    const lookup = vi.fn<() => unknown>(noSuchHost);
    const { text, fault } = client({ proxy: address }, { lookup });
    expect(await text(`http://shop.test:${port}/`, FOUND)).toBe('ok');
    expect(await text(`http://shop.onion:${port}/`, FOUND)).toBe('ok');
    expect(lookup.mock.calls).toEqual([['shop.test']]);
    for (const host of ['admin.localhost', 'intranet.', 'wiki.internal'])
      expect(await fault(`http://${host}:${port}/`, FOUND)).toMatchObject(BLOCKED);
  });

  it('does not inherit an open connection', async () => {
    const { origin } = await rawServer(sayOk);
    const { text, fault } = client();
    expect(await text(origin)).toBe('ok');
    expect(await fault(origin, FOUND)).toMatchObject(BLOCKED);
  });

  it.each([[true], [['inside.test']], [['127.0.0.0/8']]])('passes with allowPrivate %j', async (allowPrivate) => {
    const { port } = await rawServer(sayOk);
    expect(await client({ allowPrivate }).text(`http://inside.test:${port}/`, FOUND)).toBe('ok');
  });
});

it.each(['file:///nothing', 'ftp://127.0.0.1/', 'data:,a', 'nonsense'])('blocks %s', async (url) => {
  expect(await client({ allowPrivate: true }).fault(url)).toMatchObject(BLOCKED);
});
