import { describe, expect, it } from 'vitest';
import { requestsFor } from '../../../src/crawler/spider/start-urls.js';
import { range, site } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, weir } from '../../support/harness.js';

async function urlsOf(lines) {
  const urls = [];
  for await (const { url } of requestsFor(lines)) urls.push(url);
  return urls;
}

describe('start URLs', () => {
  it('may have a byte order mark, blanks and any white space around them', async () => {
    const lines = ['\ufeffhttp://a.test/1\r', '', ' \t', 'http://a.test/2\u00a0', new URL('http://a.test/3')];
    expect(await urlsOf(lines)).toEqual(['http://a.test/1', 'http://a.test/2', 'http://a.test/3']);
  });

  it.each([
    ['http://a.test/1\nhttp://a.test/2\n', 'has several lines'],
    [Buffer.from('http://a.test/1\rhttp://a.test/2'), 'has several lines'],
    ['http://a.test/1\tLamps', 'has a tab'],
    [Buffer.from('\ufeffhttp://a.test/', 'utf16le').toString(), 'has NUL characters'],
    [Buffer.from('http://a.test/café', 'latin1').toString(), 'has bytes that are not UTF-8'],
  ])('are refused where a file was misread: %j', async (line, problem) => {
    await expect(urlsOf(['http://a.test/', line])).rejects.toThrow(`Start URL 2 ${problem}`);
  });

  it.each([
    ['a field', 'startUrls = LINES;'],
    ['open()', 'open() { this.startUrls = LINES; }'],
  ])('lose no line of a readline interface that is made in %s', async (_, member) => {
    const { origin } = await site({ '*': '' });
    const urls = range(3, (n) => `${origin}/${n}`);
    const source = spiderSource(`settings = { delayMs: 0, concurrency: 1 };
      ${member.replace('LINES', "createInterface({ input: createReadStream('urls.txt') })")}
      *parse(page: Page) { yield { url: page.url }; }`);
    const imports = "import { createReadStream } from 'node:fs';\nimport { createInterface } from 'node:readline';\n";
    const folder = scratchFolder({ 'a.ts': imports + source, 'urls.txt': urls.join('\r\n') });
    const { status, stdout } = await weir(folder, ['crawl', 'a.ts', '-o', '-']);
    expect([status, parseLines(stdout)]).toEqual([0, urls.map((url) => ({ url }))]);
  });
});
