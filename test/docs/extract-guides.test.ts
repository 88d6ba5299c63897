/** Runs the first example of each guide to the extractors. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { expect, it } from 'vitest';
import * as surface from '../../src/index.js';
import { site } from '../support/crawling.js';
import { CHECKOUT, parseLines, scratchFolder, weir } from '../support/harness.js';

function firstExample(guide: string) {
  return /```ts\n([^]*?)```/.exec(readFileSync(join(CHECKOUT, 'docs/guides', guide), 'utf8'))[1];
}

it.each(['prices-and-dates.md', 'app-data.md'])('gives the values that the comments in %s show', async (guide) => {
  const source = `export const pairs = [];\n${firstExample(guide).replaceAll(/^(.*); \/\/ (.*)$/gm, 'pairs.push([$1, $2]);')}`;
  const jiti = createJiti(import.meta.url, { virtualModules: { 'weir-crawler': surface } });
  const { pairs } = await jiti.import(join(scratchFolder({ 'example.ts': source }), 'example.ts'));
  expect(pairs.length).toBeGreaterThan(1);
  for (const [value, shown] of pairs) expect(value).toEqual(shown);
});

it('turns a docs site into Markdown in ten lines', async () => {
  const { origin } = await site({
    '/robots.txt': '',
    '/docs/': '<main><nav><a href=a>A</a> <a href=/blog>Blog</a><a href=pdf></a></nav><h1>Start</h1></main>',
    '/docs/pdf': (response) => (response.setHeader('content-type', 'application/pdf'), '%PDF-1.4 text'),
    '/docs/a': '<main><pre class=language-sh>npm  i</pre></main>',
  });
  const spider = firstExample('markdown.md').replace('http://127.0.0.1:8123/', `${origin}/docs/`);
  const { stdout } = await weir(scratchFolder({ 'docs.ts': spider }), [
    'crawl',
    'docs.ts',
    '-s',
    'delayMs=0',
    '-o',
    '-',
  ]);
  expect(spider.trim().split('\n').length).toBeLessThanOrEqual(10);
  expect(parseLines(stdout)).toEqual([
    { url: `${origin}/docs/`, markdown: '# Start' },
    { url: `${origin}/docs/a`, markdown: '```sh\nnpm  i\n```' },
  ]);
});
