import { join } from 'node:path';
import { expect, it } from 'vitest';
import { servePracticeSite } from '../../src/tools/practice/server.js';
import { CHECKOUT, scratchFolder, serve, spiderSource, weir } from '../support/harness.js';
import { describeWithTerminal, weirInPipe, weirOnTerminal } from '../support/terminal.js';

it('runs piped lines in order, waits for fetch, and stops at an error', async () => {
  const { origin } = await serve(({ url }, response) => response.end(`<h1>${url}</h1><a href=two>Next</a>`));
  const lines = ["page.get('h1::text')", "fetch(response.css('a'))", 'const both = [', 'page.status, page.url]'];
  const script = [...lines, 'await Promise.resolve(both[1])', "page.css('a[')", "'not run'"].join('\r\n');
  const result = await weirInPipe(scratchFolder(), ['shell', `${origin}/one`], script);
  expect(result).toMatchObject({ status: 1, stdout: `/one\n${origin}/two\n` });
  expect(result.stderr).toContain('Invalid CSS selector');
  expect(result.stderr).not.toContain('    at ');
});

it('takes a page on standard input, with a URL for its links', async () => {
  const args = ['shell', '-', '--url', 'http://127.0.0.1/a/', '-c', 'page.links()[0]'];
  const result = await weirInPipe(scratchFolder(), args, '<a href=b>');
  expect(result).toMatchObject({ status: 0, stdout: 'http://127.0.0.1/a/b\n' });
});

it.each([
  ['parse(', 'in the middle of a statement'],
  ["fetch('gone.html')", 'There is no file called gone.html'],
  ['throw null', 'null'],
])('fails on %s', async (code, sentence) => {
  const result = await weir(scratchFolder(), ['shell', '-c', code]);
  expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(sentence) });
});

it("prefers a crawl's copy, through its redirect, where fetch and --fresh download", async () => {
  let edition = 'old';
  const { origin } = await serve(({ url }, response) =>
    url === '/' ? response.writeHead(301, { location: '/page' }).end() : response.end(`<p>${edition}`),
  );
  const folder = scratchFolder({ 'a.ts': spiderSource(`startUrls = ['${origin}']; *parse() {}`) });
  await weir(folder, ['crawl', 'a.ts', '-s', 'delayMs=0']);
  edition = 'new';
  const code = ['-c', "page.get('p::text')"];
  const [cached, ...others] = [
    await weir(folder, ['shell', origin, ...code]),
    await weir(folder, ['shell', origin, '--fresh', ...code]),
    await weir(folder, ['shell', `${origin}/other`, ...code]),
    await weir(folder, ['fetch', origin, '--css', 'p::text']),
    await weir(folder, ['fetch', origin, '--css', 'p::text', '--cached']),
  ];
  expect(cached).toMatchObject({ stdout: 'old\n', stderr: expect.stringContaining('from the cache: crawl 1 of test') });
  expect(others.map(({ stdout }) => stdout)).toEqual(['new\n', 'new\n', 'new\n', 'old\n']);
});

it('finds the page behind a login, with the site down', async () => {
  const site = await servePracticeSite({ port: 0, products: 20 });
  const folder = scratchFolder();
  await weir(folder, ['crawl', join(CHECKOUT, 'templates/login/spiders/shop.ts'), '-a', `url=${site.url}account`]);
  await site.close();
  const result = await weir(folder, ['shell', `${site.url}account`, '-c', "page.css('h1').text()"]);
  expect(result).toMatchObject({ status: 0, stdout: 'Your orders\n' });
});

describeWithTerminal('on a terminal', () => {
  it("keeps a page's control characters off it, however they are shown", async () => {
    const folder = scratchFolder({ 'a.html': '<title>\x1b]0;owned\x07\x1b[35m\x9b</title>' });
    const shell = weirOnTerminal(folder, ['shell', 'a.html']);
    const lines = ['page.source', 'console.log(page.source)', 'throw new Error(page.source)', '[Symbol(page.source)]'];
    await shell.type('weir> ', `${lines.join('\r')}\r6 * 7\r`);
    await shell.type('\x1b[33m42', '\x04');
    const { screen, status } = await shell.ended;
    expect(status).toBe(0);
    expect(screen.match(/owned/g)).toHaveLength(lines.length);
    expect(screen).not.toMatch(/\x1b\]|\x1b\[35m|[\x07\x9b]/);
  });

  it('uses no colour under NO_COLOR, and reads the keyboard when the page was piped', async () => {
    const shell = weirOnTerminal(scratchFolder(), ['shell', '-'], { NO_COLOR: '1' }, "printf '<p>a<p>b' | ");
    await shell.type('weir> ', "page.css('p').length * 21\r");
    await shell.type('42', '\x04');
    const { screen, status } = await shell.ended;
    expect(status).toBe(0);
    expect(screen).not.toMatch(/\x1b\[\d+m/);
  });
});
