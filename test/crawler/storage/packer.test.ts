import { readFileSync, statSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { hashOfBody } from '../../../src/crawler/storage/body-codec.js';
import { LogWriter } from '../../../src/crawler/storage/log-files.js';
import { openPages } from '../../../src/crawler/storage/pages.js';
import { range } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';
import { logsOf, noise } from './upkeep.fixtures.js';

const TEMPLATE = noise('site', 5000).toString('hex');
const HEADERS = [
  ['content-type', 'text/html'],
  ['x-count', '3'],
  ['server', 'date'],
];
const response = (body, name = '') => ({
  url: `http://a.test/${name}`,
  status: 200,
  headers: HEADERS,
  declaredCharset: null,
  fetchedAt: 7,
  body,
});

/** A page cache whose thread has started. */
async function openBusy(folder = scratchFolder()) {
  const pages = openPages(folder, 'write');
  let closed;
  const close = () => (closed ??= pages.close());
  onTestFinished(close);
  expect(pages.packer.put(1, 'large', response(Buffer.alloc(3_000_000)))).toBeUndefined();
  await vi.waitUntil(() => pages.packer.put(1, 'first', response(Buffer.from('x')))?.then(() => true), 20_000);
  return { ...pages, folder, close };
}

it('stores pages as they were when they were put, and each body once', async () => {
  const { packer, cache, folder, close } = await openBusy();
  const build = (n) =>
    n === 0 ? Buffer.alloc(0) : Buffer.from(`<p>${TEMPLATE}${noise(`${n % 100}`, 500).toString('hex')}`);
  const puts = range(300, (n) => {
    const body = build(n);
    const stored = packer.put(1, `${n}`, response(body, n), { reader: 'parse' });
    body.fill('!');
    return stored;
  });
  expect(puts).not.toContain(undefined);
  await Promise.all(puts);
  expect((await cache.get(1, '299')).body).toEqual(build(299));
  await close();

  const reader = openPages(folder);
  onTestFinished(() => reader.close());
  for (const n of range(300)) {
    const { body, ...head } = reader.cache.getSync(1, `${n}`);
    expect([body.equals(build(n)), head]).toEqual([true, { ...response(undefined, n), request: { reader: 'parse' } }]);
    expect(await reader.cache.damageOf(1, `${n}`)).toBeUndefined();
  }
  // Each body has 500 bytes of its own, and would take 5,500 with no dictionary.
  expect(statSync(logsOf(folder)[0]).size).toBeLessThan(170_000);
});

it('stores a body again that another process has written and not yet synced', async () => {
  const [folder, body] = [scratchFolder(), Buffer.from(TEMPLATE)];
  const other = openPages(folder, 'write');
  onTestFinished(() => other.close());
  await other.cache.put(1, 'theirs', response(body));
  const { packer } = await openBusy(folder);
  await packer.put(2, 'ours', response(body));
  expect(logsOf(folder).map((file) => readFileSync(file).includes(`body:${hashOfBody(body)}`))).toEqual([true, true]);
});

it('leaves pages to its caller while its memory is full', async () => {
  const { packer } = await openBusy();
  const put = (n) => packer.put(1, `${n}`, response(Buffer.alloc(400_000, `${n}`)));
  const puts = range(20, put);
  expect(puts.map((each) => each !== undefined)).toEqual(range(20, (n) => n < 16));
  await Promise.all(puts);
  await expect(put(20)).resolves.toBeUndefined();
});

it('fails the pages that it could not write, and all later ones', async () => {
  const { packer } = await openBusy();
  const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  const spy = vi.spyOn(LogWriter.prototype, 'appendAll').mockImplementationOnce(() => {
    throw full;
  });
  onTestFinished(() => spy.mockRestore());
  for (const name of ['a', 'b'])
    await expect(packer.put(1, name, response(Buffer.from(name)))).rejects.toThrow(/full|space/);
});
