import { appendFileSync, copyFileSync, cpSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LogFiles, LogWriter } from '../../../src/crawler/storage/log-files.js';
import { openPages } from '../../../src/crawler/storage/pages.js';
import { prune } from '../../../src/crawler/storage/prune.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { links, project, range, site } from '../../support/crawling.js';
import { scratchFolder, weir } from '../../support/harness.js';
import { bodiesOf, logsOf, noise } from './upkeep.fixtures.js';

/** 10 KB that all of a site's pages share, and that takes 5 KB when it is packed alone. */
const template = (host) => noise(host, 5000).toString('hex');
const html = (host, text) => Buffer.from(`<p>${template(host)}<h1>${text}</h1>`);
const response = (url, body, status = 200, type = 'text/html') => ({
  url,
  status,
  headers: [['content-type', type]],
  declaredCharset: null,
  fetchedAt: 0,
  body,
});
const logBytes = (folder) => logsOf(folder).reduce((sum, file) => sum + statSync(file).size, 0);

function open(folder = scratchFolder(), access = 'write') {
  const pages = openPages(folder, access);
  let closed;
  const close = () => (closed ??= pages.close());
  onTestFinished(close);
  const put = (name, ...parts) => pages.cache.put(1, `${name}`, response(...parts));
  return { ...pages, folder, close, put, body: (name) => pages.cache.getSync(1, `${name}`)?.body };
}

async function putSite({ put }, amount, from = 0) {
  for (let n = from; n < from + amount; n++) await put(n, `http://a.test/${n}`, html('a', n));
}

describe('bodies', () => {
  it('come back as they went in, with a promise or without', async () => {
    const trained = Buffer.concat([Buffer.of(0x37, 0xa4, 0x30, 0xec), html('a', '')]);
    const bodies = [
      Buffer.alloc(0),
      Buffer.from('x'),
      ...range(4, (n) => Buffer.concat([trained, Buffer.of(n)])),
      ...range(40, (n) => html('a', n % 30)),
      noise('large', 3_000_000),
      Buffer.alloc(5_000_000, 'ab'),
      new Uint8Array(html('a', 'view')).subarray(7),
    ];
    const writer = open();
    await Promise.all(bodies.map((body, n) => writer.put(n, `http://a.test/${n}`, body)));
    await writer.close();
    const { cache, body } = open(writer.folder, 'read');
    const ahead = await Promise.all(bodies.map((_, n) => cache.getAhead(1, `${n}`, () => true)));
    for (const [n, expected] of bodies.entries()) {
      expect(Buffer.compare(ahead[n].body, expected), `${n}`).toBe(0);
      expect(Buffer.compare(body(n), expected), `${n}`).toBe(0);
      expect(Buffer.compare((await cache.get(1, `${n}`)).body, expected), `${n}`).toBe(0);
      expect(Buffer.compare((await cache.getPacked(1, `${n}`)).body, expected), `${n}`).toBe(0);
    }
    expect(logBytes(writer.folder)).toBeLessThan(3_100_000);
  });

  it("share their site's markup, whatever its first pages were", async () => {
    const pages = open();
    for (const n of range(3)) {
      await pages.put(`tiny${n}`, 'http://a.test/', Buffer.from(`<p>${n}`));
      await pages.put(`error${n}`, 'http://a.test/', html('error', n), 404);
      await pages.put(`image${n}`, 'http://a.test/', noise(`${n}`, 5000), 200, 'image/png');
      await pages.put(`stub${n}`, 'http://a.test/', Buffer.from(`${n}`.repeat(1500)));
    }
    const before = logBytes(pages.folder);
    await putSite(pages, 200);
    expect((logBytes(pages.folder) - before) / 200).toBeLessThan(500);
  });

  it('have no dictionary on a site with one page', async () => {
    const pages = open();
    for (const n of range(50)) await pages.put(n, `http://${n}.test/`, html(`${n}`, ''));
    expect(readFileSync(logsOf(pages.folder)[0]).includes('dict:')).toBe(false);
  });
});

it('stores a page as it came, although its callback changes the bytes', async () => {
  const { origin } = await site({ '/': html('a', '').toString() });
  const { crawl, reparse } = project({
    startUrls: [origin],
    *parse({ body }) {
      yield { end: Buffer.from(body.subarray(-5)).toString() };
      body.fill(0);
    },
  });
  await crawl();
  expect((await reparse()).items).toEqual([{ end: '</h1>' }]);
});

it('saves no commit before the pages that came before it are on the disk', async () => {
  const store = new Store(join(scratchFolder(), '.weir'));
  onTestFinished(() => store.close());
  const run = store.beginRun({ spider: 'test', kind: 'crawl', replays: null });
  const jobState = store.openJobState(run);
  const disk = [];
  const { sync } = LogWriter.prototype;
  const spy = vi.spyOn(LogWriter.prototype, 'sync').mockImplementation(async function () {
    await sync.call(this);
    disk.push(['synced', store.tables.meta.doesExist(['counters', run.id])]);
  });
  onTestFinished(() => spy.mockRestore());
  jobState.saveAfter(store.cache.put(run.id, 'page', response('http://a.test/', html('a', ''))));
  await jobState.written();
  disk.push(['saved', store.tables.meta.doesExist(['counters', run.id])]);
  expect(disk).toEqual([
    ['synced', false],
    ['saved', true],
  ]);
});

describe('the page log', () => {
  /** What a kill would leave: the index as it was, and the files as they are now. */
  async function killedAfter(indexed, appended) {
    const first = open();
    await putSite(first, indexed);
    await first.synced();
    await putSite(first, appended, indexed);
    const folder = scratchFolder();
    copyFileSync(join(first.folder, 'pages.mdb'), join(folder, 'pages.mdb'));
    cpSync(join(first.folder, 'pages'), join(folder, 'pages'), { recursive: true });
    return folder;
  }

  it('has the pages that a killed process never indexed', async () => {
    const folder = await killedAfter(3, 5);
    for (const access of ['read', 'write', 'read']) {
      const pages = open(folder, access);
      for (const n of range(8)) expect(pages.body(n)).toEqual(html('a', n));
      if (access === 'write') await pages.synced();
      await pages.close();
    }
  });

  it.each([
    ['cut short', (file) => truncateSync(file, statSync(file).size - 9), 7],
    ['followed by zeros', (file) => appendFileSync(file, Buffer.alloc(5000)), 8],
    ['followed by noise', (file) => appendFileSync(file, noise('tail', 5000)), 8],
  ])('loses nothing else when its last entry is %s', async (_, tear, whole) => {
    const folder = await killedAfter(3, 5);
    tear(logsOf(folder)[0]);
    const pages = open(folder);
    expect(range(8, (n) => pages.body(n) !== undefined)).toEqual(range(8, (n) => n < whole));
    await putSite(pages, 4, 7);
    await pages.close();
    const later = open(folder, 'read');
    for (const n of range(11)) expect(later.body(n)).toEqual(html('a', n));
  });

  it('takes two writers that store the same bodies in opposite orders', async () => {
    const first = open();
    const second = open(first.folder);
    await Promise.all([
      ...range(20, (n) => first.put(`a${n}`, 'http://a.test/', html('a', n))),
      ...range(20, (n) => second.put(`b${19 - n}`, 'http://a.test/', html('a', 19 - n))),
    ]);
    await Promise.all([first.close(), second.close()]);
    const { body } = open(first.folder, 'read');
    for (const n of range(20)) expect([body(`a${n}`), body(`b${n}`)]).toEqual([html('a', n), html('a', n)]);
  });

  it('is not set back by a reader that saw a page before its writer replaced it', async () => {
    const writer = open();
    await writer.put('page', 'http://a.test/', Buffer.from('old'));
    const reader = open(writer.folder);
    await writer.put('page', 'http://a.test/', Buffer.from('new'));
    await writer.close();
    await reader.synced();
    expect(String(open(writer.folder, 'read').body('page'))).toBe('new');
  });
});

describe('a dictionary', () => {
  const SECRET = noise('secret', 300).toString('latin1').replaceAll('<', '');
  const text = (path, nth) => (path === '/1' && nth === 1 ? SECRET : path);

  /** The second page is the first crawl's dictionary, and has a secret only then. */
  async function crawlTwice(settings) {
    const paths = range(12, (n) => `/${n}`);
    const pages = paths.map((path) => [
      path,
      (response, nth) => void response.end(Buffer.from(`${template('a')}${text(path, nth)}`, 'latin1')),
    ]);
    const { origin } = await site({ '/': links(...paths), ...Object.fromEntries(pages) });
    const made = project({ startUrls: [`${origin}/`] }, { concurrency: 1, ...settings });
    await made.crawl();
    await made.crawl();
    return made;
  }

  async function listDictionaries(dataDir, pageStore, keys) {
    const pages = openPages(dataDir, 'read', pageStore);
    const found = [];
    for (const [key] of keys.matchAll(/dict:[\w-]{43}/g))
      found.push(await pages.cache.bodies.unpack((await pages.cache.bytes.get(key)).subarray(0, -4)));
    await pages.close();
    return found.map((content) => content.toString('latin1'));
  }

  it.each([
    ['dataDir', () => null],
    ['a keyv store', () => new Map()],
  ])('in %s goes with its page, and the bodies that needed it stay', async (_, makeStore) => {
    const pageStore = makeStore();
    const { dataDir, reparse } = await crawlTwice({ pageStore });
    const keys = () =>
      (pageStore === null ? logsOf(dataDir).map((file) => readFileSync(file, 'latin1')) : [...pageStore.keys()]).join();
    const hasSecret = async () =>
      (await listDictionaries(dataDir, pageStore, keys())).map((each) => each.includes(SECRET));
    expect(await hasSecret()).toEqual([true]);
    await prune(dataDir, pageStore, (runs) => runs.filter(({ id }) => id === 1));
    expect(await hasSecret()).toEqual([false]);
    const { paths, failures } = await reparse();
    expect([paths.length, failures]).toEqual([13, []]);
    await prune(dataDir, pageStore, (runs) => runs);
    expect(keys()).toBe('');
  });

  it('outlives a prune that is killed at any step, and goes with the next', async () => {
    const { dataDir } = await crawlTwice();
    const copies = [];
    const copyStore = () => {
      copies.push(join(scratchFolder(), '.weir'));
      cpSync(dataDir, copies.at(-1), { recursive: true, filter: (path) => !/users$|-lock$/.test(path) });
    };
    const spies = [
      [LogFiles.prototype, 'truncate'],
      [LogWriter.prototype, 'append'],
      [LogWriter.prototype, 'sync'],
    ].map(([owner, name]) => {
      const original = owner[name];
      return vi.spyOn(owner, name).mockImplementation(function (...args) {
        if (name !== 'append' || /^(?:dict:|body:[A-P])/.test(args[0])) copyStore();
        return original.apply(this, args);
      });
    });
    await prune(dataDir, null, (runs) => runs.filter(({ id }) => id === 1)).finally(() =>
      spies.forEach((spy) => spy.mockRestore()),
    );
    const expected = await bodiesOf(dataDir, 2);
    expect([expected.length, copies.length > 6]).toEqual([13, true]);
    for (const copy of copies) {
      expect(await bodiesOf(copy, 2)).toEqual(expected);
      await prune(copy, null, () => []);
      expect(await bodiesOf(copy, 2)).toEqual(expected);
      const keys = logsOf(copy)
        .map((file) => readFileSync(file, 'latin1'))
        .join();
      expect((await listDictionaries(copy, null, keys)).filter((each) => each.includes(SECRET))).toEqual([]);
    }
  });

  it('is named by verify when it is damaged, and the next crawl mends its pages', async () => {
    const { dataDir, crawl } = await crawlTwice();
    const file = readFileSync(logsOf(dataDir)[0]);
    file[file.indexOf('dict:') + 100] ^= 1;
    writeFileSync(logsOf(dataDir)[0], file);
    const verify = () => weir(join(dataDir, '..'), ['cache', 'verify', '--run', '2']);
    expect(await verify()).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(
        /\/11: the dictionary of its body fails its checksum\nChecked 13 pages: 10 damaged/,
      ),
    });
    await crawl();
    expect(await verify()).toMatchObject({ status: 0, stdout: 'Checked 13 pages: none damaged.\n' });
  });
});
