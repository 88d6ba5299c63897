import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseLines, scratchFolder, serve, spiderSource, weir } from '../support/harness.js';

it('names the parser, the scan path, Node and the store format', async () => {
  const { stdout } = await weir(scratchFolder(), ['version', '-v']);
  expect(stdout).toMatch(/^weir \d.*\nparser: .*\nscan path: WebAssembly SIMD kernel\nnode: v\d.*\nstore format: 2\n$/);
});

it('falls back to the TypeScript tokenizer where WebAssembly is missing', async () => {
  const { stdout } = await weir(scratchFolder(), ['version', '-v'], { NODE_OPTIONS: '--jitless' });
  expect(stdout).toContain('scan path: TypeScript tokenizer');
});

it('lists spiders from a subfolder, past a broken file', async () => {
  const folder = scratchFolder({ 'spiders/a.ts': 'class {', 'spiders/b.ts': spiderSource('', 'books'), 'notes/x': '' });
  const result = await weir(join(folder, 'notes'), ['list']);
  expect(result).toMatchObject({
    status: 0,
    stdout: 'books\n',
    stderr: expect.stringContaining('a.ts could not be loaded'),
  });
});

it.each([
  [['crawl', 'bokos'], 'The spiders are: books.'],
  [['crawl', 'books', '-s', 'delay=0'], 'Did you mean "delayMs"?'],
  [['crawl', 'books', '-s', 'DOWNLOAD_DELAY=0'], 'Did you mean "delayMs"?'],
  [['crawl', 'books', '-s', 'perHost=many'], 'perHost in -s must be a whole number'],
  [['crawl', 'books', '-a', 'lonely'], '-a takes name=value'],
  [['crawl'], 'Not enough'],
])('answers %j with a sentence and status 2', async (args, sentence) => {
  const result = await weir(scratchFolder({ 'spiders/b.ts': spiderSource('', 'books') }), args);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(sentence) });
  expect(result.stderr).not.toContain('    at ');
});

it('refuses to re-parse without a crawl, and keeps the old output', async () => {
  const folder = scratchFolder({ 'spiders/a.ts': spiderSource(''), 'out.jsonl': '{"old":1}\n' });
  const result = await weir(folder, ['reparse', 'test', '-O', 'out.jsonl']);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('There is no crawl of "test"') });
  expect(readFileSync(join(folder, 'out.jsonl'), 'utf8')).toBe('{"old":1}\n');
});

it('refuses a store of a newer format', async () => {
  const folder = scratchFolder({ 'spiders/a.ts': spiderSource(''), '.weir/format': '99\n' });
  expect(await weir(folder, ['crawl', 'test'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has format 99'),
  });
});

it("loses only the output of a callback that throws, and names the spider's line and the URL", async () => {
  const { origin } = await serve((request, response) => response.end(`<p>${request.url}`));
  const spider = spiderSource(`startUrls = ['${origin}/good', '${origin}/bad'];
    *parse(page: Page) {
      yield { text: page.get('p::text') };
      if (page.url.endsWith('bad')) page.css('a[href');
    }`);
  const result = await weir(scratchFolder({ 'a.ts': spider }), ['crawl', 'a.ts', '-o', '-', '-s', 'delayMs=0']);
  expect(result.status).toBe(1);
  expect(parseLines(result.stdout)).toEqual([{ text: '/good' }]);
  expect(result.stderr).toContain(`in Test.parse (a.ts:7), on ${origin}/bad`);
});
