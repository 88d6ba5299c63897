import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Request } from '../../../src/index.js';
import { UsageError } from '../../../src/util/errors.js';
import { links, range, redirect, site, sleep, status } from '../../support/crawling.js';
import { membersSite } from '../../support/members-site.js';
import { failed, file, filesOf, gallery, kept, pictures } from './support.js';

const LARGE = randomBytes(1_500_000).fill(0, 0, 16);
const PNG = Buffer.from('\x89PNG\r\n\x1a\npixels', 'latin1');

describe('a download', () => {
  it('is kept under its hash, and equal files once', async () => {
    const { origin } = await site({
      '/': pictures('a.png', 'b.jpeg', 'big.zip', 'copy', 'empty.txt', 'data:text/csv;base64,YSxi'),
      '/a.png': file(PNG),
      '/b.jpeg': file(PNG, { 'content-type': 'image/jpeg' }),
      '/big.zip': file(LARGE),
      '/copy': async (response) => (await sleep(100), file(LARGE)(response)),
      '/empty.txt': file(''),
    });
    const shop = gallery(origin);
    const crawled = await shop.crawl({ maxBytes: 1000, perHost: 1 });
    expect(filesOf(crawled)).toEqual([
      kept(`${origin}/a.png`, PNG, 'png'),
      kept(`${origin}/b.jpeg`, PNG, 'png'),
      kept(`${origin}/big.zip`, LARGE, 'zip'),
      kept(`${origin}/copy`, LARGE, 'zip'),
      kept(`${origin}/empty.txt`, '', 'txt'),
      kept('data:text/csv;base64,YSxi', 'a,b', 'csv'),
    ]);
    expect(shop.files()).toHaveLength(4);
    expect(shop.read(filesOf(crawled)[2]).equals(LARGE)).toBe(true);
    expect(crawled.summary).toMatchObject({ pages: 1, errors: 0, files: { downloaded: 6 } });
  });

  it('is fetched once for a thousand items', async () => {
    const { origin, hits } = await site({
      '/': links(...range(10, (n) => `/p${n}`)),
      '/logo.png': file(PNG),
      '*': pictures(...range(100, () => '/logo.png')),
    });
    const { items } = await gallery(origin).crawl();
    expect(items).toEqual(range(1000, () => ({ file: kept(`${origin}/logo.png`, PNG, 'png') })));
    expect(hits('/logo.png')).toHaveLength(1);
  });

  it('takes no path and no executable extension from the site', async () => {
    const named = (body, name) => file(body, { 'content-disposition': `attachment; ${name}` });
    const { origin } = await site({
      '/': pictures('/..%2f..%2fx.sh', '/1', '/2', '/3.php', '/4.exe'),
      '/..%2f..%2fx.sh': file('0'),
      '/1': named('1', 'filename="../../weir.config.ts"'),
      '/2': named('2', "filename*=UTF-8''..%2F..%2Freport.XLSX"),
      '/3.php': named('3', 'filename=a.pdf/../../b'),
      '/4.exe': file('4', { 'content-type': 'image/../../x' }),
    });
    const shop = gallery(origin);
    const paths = filesOf(await shop.crawl()).map(({ path }) => path.replace(/[\da-f]{64}/, '#'));
    expect(paths).toEqual(['bin', 'bin', 'xlsx', 'bin', 'bin'].map((extension) => `files/#.${extension}`));
    expect(readdirSync(shop.root).toSorted()).toEqual(['.weir', '0.jsonl', 'files']);
  });

  it('follows redirects, also to a host outside allowedDomains, and obeys each robots.txt', async () => {
    const cdn = await site({ '/robots.txt': 'User-agent: *\nDisallow: /private', '*': file('on the CDN') });
    const { origin } = await site({
      '/': pictures(`${cdn.origin}/a.txt`, '/moved', '/hidden', '/loop', '/ftp'),
      '/moved': redirect(`${cdn.origin}/b.txt`),
      '/hidden': redirect(`${cdn.origin}/private`),
      '/loop': redirect('/loop'),
      '/ftp': redirect('file:///etc/passwd'),
    });
    const crawled = await gallery(origin, { allowedDomains: [new URL(origin).host] }).crawl({ robots: true });
    expect(filesOf(crawled)).toEqual([
      kept(`${cdn.origin}/a.txt`, 'on the CDN', 'txt'),
      kept(`${origin}/moved`, 'on the CDN', 'txt'),
      failed(`${origin}/hidden`, 'robots.txt disallows it'),
      failed(`${origin}/loop`, expect.stringContaining('a redirect loop')),
      failed(`${origin}/ftp`, expect.stringContaining('only http and https')),
    ]);
    expect(cdn.urls().toSorted()).toEqual(['/a.txt', '/b.txt', '/robots.txt']);
  });

  it('that fails leaves its item with the cause, and no file', async () => {
    const gzip = { 'content-encoding': 'gzip' };
    const cases = {
      '/gone': [status(404), 'HTTP 404'],
      '/busy': [status(503), 'HTTP 503, after 2 tries'],
      '/nothing': [status(204), 'HTTP 204'],
      '/cut': [(res) => void res.writeHead(200, { 'content-length': 99 }).write('x', () => res.destroy()), 'cut short'],
      '/cut-gzip': [file(gzipSync(randomBytes(999)).subarray(0, 500), gzip), 'stops before its end'],
      '/part': [(res) => void res.writeHead(206, { 'content-range': 'bytes 0-0/9' }).end('x'), 'only a part'],
      '/bomb': [file(gzipSync(Buffer.alloc(5_000_000)), gzip), 'expands past maxFileBytes (1200000)'],
      '/stated': [file(LARGE, { 'content-length': LARGE.length }), 'of 1500000 bytes passes maxFileBytes'],
      '/unstated': [file(LARGE), 'passes maxFileBytes'],
      '/soft.jpg': ['<!DOCTYPE html><h1>Not found</h1>', 'a web page in its place'],
      'mailto:a@shop.example': [undefined, 'not an http, https or data URL'],
      'file:///etc/passwd': [undefined, 'not an http, https or data URL'],
      'http://[bad': [undefined, 'not an http, https or data URL'],
      'data:;base64,%': [undefined, 'not a valid data: URL'],
    };
    const routes = Object.fromEntries(Object.entries(cases).map(([path, [route]]) => [path, route]));
    const { origin } = await site({ ...routes, '/': pictures(...Object.keys(cases)) });
    const shop = gallery(origin);
    const crawled = await shop.crawl({ retries: 1, maxFileBytes: 1_200_000 });
    const expected = Object.entries(cases).map(([path, [, error]]) =>
      failed(path.replace(/^\//, `${origin}/`), expect.stringContaining(error)),
    );
    expect(filesOf(crawled)).toEqual(expected);
    expect([crawled.hasFailed, crawled.failures.length, shop.files()]).toEqual([false, expected.length, []]);
    expect((await shop.reparse()).items).toEqual(crawled.items);
  });

  it('is decompressed, unless it is an archive that only says so', async () => {
    const archive = gzipSync('inside');
    const { origin } = await site({
      '/': pictures('gzip', 'br', 'raw', 'plain', 'a.tar.gz'),
      '/gzip': file(gzipSync(LARGE), { 'content-encoding': 'gzip' }),
      '/br': file(brotliCompressSync('br'), { 'content-encoding': 'br' }),
      '/raw': file(deflateRawSync('raw'), { 'content-encoding': 'deflate' }),
      '/plain': file('plain', { 'content-encoding': 'gzip' }),
      '/a.tar.gz': file(archive, { 'content-encoding': 'gzip' }),
    });
    const hashes = filesOf(await gallery(origin).crawl()).map(({ sha256 }) => sha256);
    expect(hashes).toEqual([LARGE, 'br', 'raw', 'plain', archive].map((body) => kept('', body, '').sha256));
  });

  it('may take longer than timeoutMs while it keeps coming', async () => {
    const slowly = (size) => async (response) => {
      for (let piece = 0; piece < 14; piece++) await sleep(50, response.write(Buffer.alloc(size)));
      response.end();
    };
    const { origin } = await site({
      '/': pictures('steady', 'trickle'),
      '/steady': slowly(1000),
      '/trickle': slowly(1),
    });
    const [steady, trickle] = filesOf(await gallery(origin).crawl({ timeoutMs: 500, retries: 0 }));
    expect([steady.bytes, trickle.error]).toEqual([14_000, expect.stringContaining('timed out')]);
  });

  it("has its page's cookies, Referer and credentials, and gives another origin none of the last", async () => {
    const cdn = await site({ '*': file('b') });
    const { origin, hits } = await site({
      '/p': (response) => (response.setHeader('set-cookie', 'id=7'), pictures('/a', `${cdn.origin}/b`, '/away')),
      '/a': file('a'),
      '/away': redirect(`${cdn.origin}/c`),
    });
    const start = () => [
      new Request(`${origin.replace('//', '//ann:secret@')}/p?q`, { headers: { 'x-api-key': 'k' } }),
    ];
    await gallery(origin, { start }).crawl();
    const basic = `Basic ${btoa('ann:secret')}`;
    const own = { cookie: 'id=7', referer: `${origin}/p?q`, 'x-api-key': 'k', authorization: basic, accept: '*/*' };
    expect(hits('/a')[0].headers).toMatchObject(own);
    const seen = cdn.log.map(({ headers }) => [headers.referer, headers['x-api-key'], headers.authorization]);
    expect(seen).toEqual(range(2, () => [`${origin}/`, undefined, undefined]));
  });

  it('logs in again, and takes neither a mislabelled file nor a missing one for a logout', async () => {
    const members = await membersSite({
      lifetime: 2,
      routes: {
        '/': (...asked) =>
          members.member(() => `<b></b>${pictures('a.pdf', 'b.pdf', 'large', 'gone', 'key')}`)(...asked),
        '/large': (...asked) => members.member((_, __, response) => void response.end(LARGE))(...asked),
        '/gone': status(404),
        '/key': (response) => void response.writeHead(403).end('<?xml version="1.0"?><Error></Error>'),
        '*': (...asked) => members.member((_, { url }) => `%PDF-${url}`)(...asked),
      },
    });
    const shop = gallery(members.origin, {
      isLoggedOut: (page) => page.css('b').length === 0,
      *login(page) {
        yield page.form().submit({ user: 'ann', password: 'secret' });
      },
    });
    const outcomes = filesOf(await shop.crawl()).map(({ bytes, error }) => bytes ?? error);
    expect(outcomes).toEqual([11, 11, LARGE.length, 'HTTP 404', 'HTTP 403']);
    expect(members.logins.length).toBeGreaterThan(1);
  });

  it("passes the spider's middleware, and keeps its host's pace", async () => {
    const { origin, log, load } = await site({ '/': pictures(1, 2, 3, 'made'), '/1': file(LARGE), '*': file('x') });
    const sign = (request, next) =>
      request.url.endsWith('made') ? { status: 200, body: 'made up' } : next({ ...request, headers: { 'x-id': '1' } });
    const crawled = await gallery(origin, { middleware: [sign] }).crawl({ delayMs: 60, perHost: 1 });
    expect(filesOf(crawled).map(({ bytes }) => bytes)).toEqual([LARGE.length, 1, 1, 7]);
    expect([log.map(({ headers }) => headers['x-id']).join(''), load.most]).toEqual(['1111', 1]);
    expect(log[3].at - log[0].at).toBeGreaterThan(120);
  });

  it('stops the run if it cannot be kept, and a resume fetches it', async () => {
    const { origin, log } = await site({ '/': pictures('a.png'), '*': file(PNG) });
    const shop = gallery(origin);
    writeFileSync(join(shop.root, 'files'), 'not a folder');
    for (const filesStore of ['files/below', 'gs://bucket/files']) {
      const error = await shop.crawl({ filesStore }).catch((thrown) => thrown);
      expect([error instanceof UsageError, error.message, log]).toEqual([
        true,
        expect.stringContaining('filesStore'),
        [],
      ]);
    }
    await expect(shop.crawl()).rejects.toThrow('filesStore');
    const [{ path }] = filesOf(await shop.crawl({ filesStore: 'media/pictures' }));
    expect(path).toMatch(/^media\/pictures\/\w+\.png$/);
    expect(shop.read({ path })).toEqual(PNG);
  });
});

describe('the next crawl', () => {
  it('fetches only what has changed or was deleted', async () => {
    const bodies = { tag: 'one', date: 'two', changed: 'three', deleted: 'four', signed: 'five' };
    const date = 'Tue, 01 Sep 2020 00:00:00 GMT';
    const sent = [];
    const { origin, log } = await site({
      '/': pictures('tag', 'date', 'changed', 'deleted', 'sign'),
      '/sign': (response, nth) => redirect(`/signed?${nth}`)(response),
      '*': (response, _, { url, headers }) => {
        const name = /\w+/.exec(url)[0];
        const etag = `"${bodies[name]}"`;
        if (headers['if-none-match'] === etag || headers['if-modified-since'] === date) return status(304)(response);
        sent.push(name);
        return file(bodies[name], name === 'date' ? { 'last-modified': date } : { etag })(response);
      },
    });
    const shop = gallery(origin);
    const first = filesOf(await shop.crawl());
    rmSync(join(shop.root, first[3].path));
    [bodies.changed, sent.length] = ['new', 0];
    const second = await shop.crawl();
    expect(sent.map(String).toSorted()).toEqual(['changed', 'deleted']);
    expect(filesOf(second)).toEqual(first.with(2, kept(`${origin}/changed`, 'new', 'bin')));
    expect(second.summary.files).toMatchObject({ downloaded: 2, unchanged: 3 });
    expect(String(shop.read(first[3]))).toBe('four');
    log.length = 0;
    expect((await shop.crawl({ cache: 'prefer' })).items).toEqual(second.items);
    expect(log).toEqual([]);
  });
});
