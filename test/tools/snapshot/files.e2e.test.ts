import { hash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { format } from 'prettier';
import { expect, it } from 'vitest';
import { restoreBody, saveBody } from '../../../src/tools/snapshot/body.js';
import { scratchFolder, weir, writeFiles } from '../../support/harness.js';
import { crawledProject, writeLinks } from './project.js';

const SHOP = `startUrls = [SITE];
  key = 'name';
  *parse(page) { yield* page.followAll(page.css('a'), this.product); }
  *product(page) { yield { name: page.css('h1').text(), price: page.get('.price::text') }; }`;
const serveShop = ({ pathname }) => (pathname === '/' ? writeLinks(['/p/1']) : '<h1>Ladle</h1><b class=price>5</b>');
const PRODUCT = 'test/snapshots/test/product-p-1.snapshot.json';

it('gives back any bytes, whatever their encoding is said to be', () => {
  const encodings = fc.constantFrom(
    'utf-8',
    'utf-16le',
    'utf-16be',
    'shift_jis',
    'gb18030',
    'iso-2022-jp',
    'koi8-r',
    'replacement',
  );
  const texts = fc.string({ unit: 'binary', maxLength: 400, size: 'max' }).map((text) => Buffer.from(text));
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), texts), encodings, (bytes, encoding) => {
      expect(restoreBody(JSON.parse(JSON.stringify(saveBody(bytes, encoding))))).toEqual(Buffer.from(bytes));
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('keeps each kind of page exact and readable, through CRLF, a BOM and prettier', async () => {
  const pages = {
    sjis: ['text/html; charset=shift_jis', Buffer.from('3c703e93fa967b8cea0d0a3c2f703e0a', 'hex')],
    utf16: ['text/xml', Buffer.from('\ufeff<a>Grüße</a>\r', 'utf16le')],
    json: ['application/json', Buffer.from('\ufeff{"id":12345678901234567890}\r\n')],
    broken: ['text/html; charset=utf-8', Buffer.from('<p>caf\xe9 \xc3\xa9</p>', 'latin1')],
    binary: ['application/octet-stream', Buffer.from([0, 1, 13, 10, 255, 254])],
  };
  const project = await crawledProject(
    `startUrls = ${JSON.stringify(Object.keys(pages))}.map((name) => SITE + '/' + name);
    *parse(page) { yield { [page.url.split('/').pop()]: Buffer.from(page.body).toString('hex') }; }`,
    ({ pathname }) => {
      const [type, body] = pages[pathname.slice(1)] ?? [];
      return body && { body, headers: { 'content-type': type } };
    },
  );
  const items = (await project.take()).flatMap((snapshot) => snapshot.items);
  for (const [name, [, body]] of Object.entries(pages)) expect(items).toContainEqual({ [name]: body.toString('hex') });
  const files = Object.entries(project.readFiles());
  for (const text of ['日本語', 'Grüße', '12345678901234567890', '<p>café']) expect(files.join()).toContain(text);
  for (const [path, text] of files)
    writeFiles(project.folder, { [path]: `\ufeff${await format(text, { parser: 'json', endOfLine: 'crlf' })}` });
  const saved = project.readFiles();
  expect(await project.check()).toMatchObject({ status: 0 });
  expect(await project.run()).toMatchObject({ status: 0 });
  expect(project.readFiles()).toEqual(saved);
});

it('shows each kind of difference in a copy of the project with no store', async () => {
  const project = await crawledProject(SHOP, serveShop);
  expect(await project.check()).toMatchObject({ status: 1, stderr: expect.stringContaining('has no snapshots') });
  await project.take();
  const copy = scratchFolder();
  for (const part of ['spiders', 'test']) cpSync(join(project.folder, part), join(copy, part), { recursive: true });
  expect(await weir(join(copy, 'test'), ['snapshot', 'test', '--check'])).toMatchObject({ status: 0 });
  for (const [from, to, message] of [
    ['.price::text', '.cost::text', 'item Ladle, price: "5" -> null'],
    ["page.css('a')", "page.css('a.next')", `request gone: {"url":"${project.origin}/p/1","callback":"product"}`],
    ['*product(', '*item(', 'has no method called "product"'],
    [
      'yield { name',
      'throw new Error("no stock"); yield { name',
      'threw: no stock\n    in Test.product (spiders/test.ts:10)',
    ],
  ]) {
    project.edit(from, to);
    expect(await project.check()).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
    project.edit(to, from);
  }
  writeFiles(project.folder, { [PRODUCT]: '<<<<<<< HEAD\n"weirSnapshot"' });
  expect(await project.check()).toMatchObject({ status: 1, stderr: expect.stringContaining(`Can't read ${PRODUCT}`) });
  await project.take();
  rmSync(join(project.folder, PRODUCT));
  expect(await project.check()).toMatchObject({ status: 1, stderr: expect.stringContaining('it is missing') });
});

it("removes stale snapshots and never a user's file, and keeps good ones from a spider that throws", async () => {
  const project = await crawledProject(SHOP, serveShop);
  const own = { [PRODUCT]: '{}', 'test/snapshots/test/notes.md': 'Mine' };
  writeFiles(project.folder, own);
  await project.take();
  own['test/snapshots/test/copy.snapshot.json'] = project.readFiles()[PRODUCT.replace('1.', '1-2.')];
  writeFiles(project.folder, own);
  const before = project.readFiles();
  project.edit('yield { name', 'null.name; yield { name');
  expect(await project.run()).toMatchObject({ status: 1, stderr: expect.stringContaining('The spider now throws') });
  expect(project.readFiles()).toEqual(before);
  project.edit("page.css('a')", "page.css('a.next')");
  expect((await project.run()).stdout).toContain('removed    product-p-1-2.snapshot.json');
  expect(project.readFiles()).toMatchObject(own);
  expect(Object.keys(project.readFiles())).toHaveLength(5);
});

it("lets neither a spider's name nor a URL choose a path", async () => {
  const name = '../../CON';
  const long = `/..%2F..%2F${'x'.repeat(400)}`;
  const project = await crawledProject(SHOP, (url) => (url.pathname === '/' ? writeLinks([long]) : serveShop(url)), {
    name,
  });
  await project.take();
  const folder = `test/snapshots/con-${hash('sha256', name).slice(0, 8)}`;
  expect(Object.keys(project.readFiles()).toSorted()).toEqual(
    ['index.json', 'parse.snapshot.json', `product-2f-2f${'x'.repeat(37)}.snapshot.json`].map(
      (file) => `${folder}/${file}`,
    ),
  );
});

it('checks every spider of a project through checkSnapshots()', async () => {
  const { checkSnapshots } = await import('../../../dist/index.js');
  const project = await crawledProject(SHOP, serveShop);
  const options = { project: project.folder };
  await expect(checkSnapshots(options)).rejects.toThrow('has no snapshots');
  await project.take();
  expect(await checkSnapshots(options)).toBe(2);
  project.edit('.price::text', '.cost::text');
  await expect(checkSnapshots({ ...options, spider: 'test' })).rejects.toThrow('price: "5" -> null');
  await expect(checkSnapshots('test')).rejects.toThrow('takes the options spider and project');
});
