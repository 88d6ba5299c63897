import { execFile, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { responsesIn } from '../../support/archives.js';
import { links, redirect, site } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, WEIR, weir } from '../../support/harness.js';
import { describeNeeding } from '../../support/needs.js';

const LATIN1 = Buffer.from('<h1>café</h1>', 'latin1');
const NAME = Buffer.from('naïve à').toString('latin1');
const ROUTES = {
  '/': `<h1>home</h1>${links('/chunked', '/gzip', '/latin1', '/moved', '/gone')}`,
  '/chunked': (response) => void response.write('<h1>chun', () => response.end('ked</h1>')),
  '/gzip': (response) => void response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('<h1>gzip</h1>')),
  '/latin1': (response) => {
    const headers = {
      'content-type': 'text/html; charset=Latin1',
      'x-name': NAME,
      'x-raw': '\xe9\xff',
      'set-cookie': 'id=SESSION',
    };
    response.writeHead(200, headers).end(LATIN1);
  },
  '/moved': redirect('/target'),
  '/target': '<h1>target</h1>',
};
const TITLES = ['café', 'chunked', 'gzip', 'home', 'target'];

const projectFor = (start) =>
  scratchFolder({
    'spiders/test.ts': spiderSource(`startUrls = ['${start}']; settings = { delayMs: 0 };
      *parse(page) { yield* this.title(page); yield* page.followAll(page.css('a')); }
      *title(page) { yield { title: page.get('h1::text') }; }`),
  });

async function titlesOf(folder, ...args) {
  const { stdout } = await weir(folder, ['reparse', 'test', '-o', '-', ...args]);
  return parseLines(stdout)
    .map(({ title }) => String(title))
    .toSorted();
}

it('lists, shows, exports and imports a crawl, byte for byte and without its credentials', async () => {
  const { origin, stop } = await site(ROUTES);
  const folder = projectFor(origin.replace('//', '//user:PASSWORD@'));
  await weir(folder, ['crawl', 'test']);
  stop();
  const cache = (...args) => weir(folder, ['cache', ...args]);
  const url = `${origin}/latin1`;
  const [ls, stats, shown, decoded, exported] = [
    await cache('ls'),
    await cache('stats', '--json'),
    await cache('show', url),
    await cache('show', url, '--decoded'),
    await cache('export', 'out.warc.gz'),
  ];
  expect(ls.stdout).toMatch(new RegExp(`^1  200 +13 B  text/html +${url}$`, 'm'));
  expect(JSON.parse(stats.stdout)).toMatchObject({ pages: 7, runs: [{ statuses: { 200: 5, 302: 1, 404: 1 } }] });
  expect(shown.stdout).toMatch(/x-name: naïve à\n[^]*declared charset  Latin1\ndecoded as +windows-1252/);
  expect(decoded.stdout).toBe('<h1>café</h1>');
  expect(spawnSync(process.execPath, [WEIR, 'cache', 'show', url, '--raw'], { cwd: folder }).stdout).toEqual(LATIN1);
  expect(exported).toMatchObject({ status: 0, stderr: 'Exported 7 pages of run 1 to out.warc.gz.\n' });

  const archive = readFileSync(join(folder, 'out.warc.gz'));
  const text = gunzipSync(archive).toString('latin1');
  expect(text.match(/^WARC\/1\.1\r$/gm)).toHaveLength(8);
  expect(archive.toString('latin1').match(/\x1f\x8b\x08\0{5}/g)).toHaveLength(8);
  expect(text).toContain(`x-name: ${NAME}\r\nx-raw: \xe9\xff\r\n`);
  expect(text + ls.stdout).not.toMatch(/PASSWORD|SESSION|^(?:content|transfer)-encoding/m);

  const other = projectFor(`${origin}/`);
  await cache('export', join(other, 'in.warc'), '--keep-cookies');
  expect(await weir(other, ['cache', 'import', 'in.warc'])).toMatchObject({ status: 0 });
  const [before, after] = await Promise.all([folder, other].map((each) => responsesIn(join(each, '.weir'))));
  // The digests of a request's cookies and headers are keyed to their own store, and must not leave it.
  expect(after).toEqual(before.map((response) => ({ ...response, request: undefined })));
  expect(await titlesOf(other)).toEqual(TITLES);
});

describeNeeding('wget', spawnSync('wget', ['--version']).status === 0, 'archives made by wget', () => {
  async function wget(...args) {
    const { origin, stop } = await site(ROUTES);
    const folder = projectFor(`${origin}/`);
    const options = ['--no-config', '--no-proxy', '-q', '-r', '--header=Accept-Encoding: gzip', '--warc-file=site'];
    // It ends with status 8 because of the 404.
    await promisify(execFile)('wget', [...options, ...args, `${origin}/`], { cwd: folder }).catch(() => {});
    stop();
    return folder;
  }

  it.each([
    ['site.warc.gz', []],
    ['site.warc', ['--no-warc-compression']],
  ])('imports %s, and runs a callback on every page', async (file, args) => {
    const folder = await wget(...args);
    const imported = await weir(folder, ['cache', 'import', file]);
    expect(imported).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Imported 8 pages as run 1 of "test".'),
    });
    expect(await titlesOf(folder, '--every-page', 'title')).toEqual(TITLES);
    expect(await titlesOf(folder)).toEqual(TITLES);
  });

  it('keeps the good records of a truncated one, and says where it broke', async () => {
    const folder = await wget('--no-warc-compression');
    const archive = readFileSync(join(folder, 'site.warc'));
    const cut = archive.indexOf('<h1>caf');
    writeFileSync(join(folder, 'cut.warc'), archive.subarray(0, cut));
    const { status, stderr } = await weir(folder, ['cache', 'import', 'cut.warc']);
    expect(status).toBe(1);
    expect(stderr).toMatch(
      new RegExp(`breaks off in record \\d+, at byte ${archive.lastIndexOf('WARC/1.0', cut)} \\(http.*/latin1\\)`),
    );
    expect(await titlesOf(folder, '--every-page', 'title')).toEqual(['chunked', 'gzip', 'home']);
  });
});
