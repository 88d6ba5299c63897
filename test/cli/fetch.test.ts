import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { scratchFolder, serve, spiderSource, weir } from '../support/harness.js';
import { describeWithTerminal, weirInPipe, weirOnTerminal } from '../support/terminal.js';

const HOSTILE = '<title>a\x1b]0;owned\x07b\x9b2Jc</title>';

it("goes through a crawl's redirects, cookies, refresh, decompression and settings, and leaves no files", async () => {
  const { origin } = await serve(({ url, headers }, response) => {
    if (url === '/') response.writeHead(302, { location: '/wait', 'set-cookie': 'a=1' }).end();
    else if (url === '/wait') response.end('<meta http-equiv=refresh content="0;url=/end">');
    else
      response
        .writeHead(200, { 'content-encoding': 'gzip' })
        .end(gzipSync(`<p>${headers.cookie}<p>${headers['user-agent']}`));
  });
  const [folder, temporary] = [
    scratchFolder({ 'weir.config.ts': "export default { userAgent: 'mine' };" }),
    scratchFolder(),
  ];
  const result = await weir(folder, ['fetch', origin, '--css', 'p::text'], { TMPDIR: temporary });
  // With its new cookie, the first URL is asked for once more.
  const stderr = `${`302 ${origin}/\n200 ${origin}/wait\n`.repeat(2)}200 ${origin}/end (downloaded)\n`;
  expect(result).toEqual({ status: 0, stdout: 'a=1\nmine\n', stderr });
  expect(readdirSync(folder)).toEqual(['weir.config.ts']);
  expect(readdirSync(temporary).filter((name) => name.startsWith('weir'))).toEqual([]);
});

it("uses a spider's middleware, and prints headers", async () => {
  const { origin } = await serve(({ headers }, response) => response.setHeader('x-got', headers['x-key'] ?? '').end());
  const spider = spiderSource(`middleware = [(request, next) => next({ ...request, headers: { 'x-key': 'k' } })];`);
  const result = await weir(scratchFolder({ 'a.ts': spider }), ['fetch', origin, '--spider', 'a.ts', '--headers']);
  expect(result.stdout).toContain(`200 ${origin}/\nx-got: k\n`);
});

it.each([404, 503])('shows the body of a %i, and exits 1', async (status) => {
  const { origin } = await serve(({ url }, response) => response.writeHead(url === '/' ? status : 404).end('<h1>No'));
  const result = await weir(scratchFolder(), ['fetch', origin]);
  expect(result).toEqual({ status: 1, stdout: '<h1>No', stderr: `${status} ${origin}/ (downloaded)\n` });
});

it.each([
  [200, 0],
  [403, 1],
])('shows a challenge page that comes with a %i, and asks for it once', async (status, exit) => {
  const challenge = '<title>Just a moment...</title>Checking your browser';
  const asked = [];
  const { origin } = await serve(({ url }, response) => {
    asked.push(url);
    if (url === '/') response.writeHead(302, { location: '/captcha' }).end();
    else response.writeHead(url === '/captcha' ? status : 404, { 'content-type': 'text/html' }).end(challenge);
  });
  const stderr = `302 ${origin}/\n${status} ${origin}/captcha (downloaded)\n`;
  expect(await weir(scratchFolder(), ['fetch', origin])).toEqual({ status: exit, stdout: challenge, stderr });
  expect(asked).toEqual(['/robots.txt', '/', '/captcha']);
});

it('obeys robots.txt, says how not to, and prints no password', async () => {
  const asked = [];
  const { origin } = await serve(({ url }, response) => response.end((asked.push(url), 'User-agent: *\nDisallow: /')));
  const result = await weir(scratchFolder(), ['fetch', origin.replace('//', '//me:hunter2@')]);
  expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('-s robots=false') });
  expect(result.stderr).not.toContain('hunter2');
  expect(asked).toEqual(['/robots.txt']);
});

it('gives a pipe the very bytes, or on request their text', async () => {
  const body = Buffer.from('<p>\xcc\xe8\xf0\r\n\x1b[2J', 'latin1');
  const { origin } = await serve((_, response) =>
    response.setHeader('content-type', 'text/html; charset=cp1251').end(body),
  );
  const folder = scratchFolder();
  expect(await weirInPipe(folder, ['fetch', origin])).toMatchObject({
    bytes: body,
    stderr: expect.stringContaining('--decoded'),
  });
  expect((await weir(folder, ['fetch', origin, '--decoded'])).stdout).toBe('<p>Мир\r\n\x1b[2J');
});

it.each([
  [['page.html', '--xpath', 'count(//p)'], '2\n'],
  [['-', '--css', 'p', '--text'], 'é one\ntwo\n'],
  [['--css', 'p::text', '--json'], '["é\\n one","two"]\n'],
  [['1.50', '--css', 'p + p'], '<p>two</p>\n'],
])('reads files and standard input: %j', async (args, stdout) => {
  const page = Buffer.from('\ufeff<p>é\r\n one<p>two', 'utf16le');
  const folder = scratchFolder({ 'page.html': page, '1.50': page });
  expect(await weirInPipe(folder, ['fetch', ...args], page)).toMatchObject({ status: 0, stdout, stderr: '' });
});

it('warns of text that a crawl would warn of', async () => {
  const folder = scratchFolder({ 'a.html': '<meta charset=windows-1252><p>Crème brûlée, déjà vu à Noël' });
  const result = await weir(folder, ['fetch', 'a.html', '--css', 'p::text', '-s', 'trustBytes=false']);
  expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/a\.html: .*utf-8/i) });
});

it('points to weir why when nothing matches', async () => {
  const result = await weir(scratchFolder({ 'a.html': '<p>' }), ['fetch', 'a.html', '--css', 'div > b']);
  expect(result).toEqual({ status: 0, stdout: '', stderr: "Nothing matches. To see why: weir why 'div > b' a.html\n" });
});

it.each([
  [['gone.html'], 'There is no file called gone.html.\n'],
  [['example.com/a'], 'start it with https://'],
  [['.'], 'is a folder'],
  [['ftp://127.0.0.1/'], 'http, https and file URLs'],
  [['http://'], 'is not an http or https URL'],
  [['a.html', '--css', 'a['], 'Invalid CSS selector'],
  [['a.html', '--css', 'a', '--xpath', '//a'], 'mutually exclusive'],
])('answers %j with a sentence and status 2', async (args, sentence) => {
  const result = await weir(join(scratchFolder({ 'a.html': '' })), ['fetch', ...args]);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(sentence) });
  expect(result.stderr).not.toContain('    at ');
});

describeWithTerminal('on a terminal', () => {
  it.each([[[]], [['--css', 'title::text']], [['--css', 'title::text', '--json']]])(
    "spells out a page's control characters: %j",
    async (args) => {
      const { screen } = await weirOnTerminal(scratchFolder({ 'a.html': HOSTILE }), ['fetch', 'a.html', ...args]).ended;
      expect(screen).toContain('owned');
      expect(screen).not.toMatch(/[\x07\x1b\x9b]/);
    },
  );
});

it('reads repeated Content-Type headers alike, with middleware or without', async () => {
  const { origin } = await serve((_, response) => {
    response.setHeader('content-type', ['text/html; charset=windows-1251', 'text/html', '*/*']);
    response.end('<p>page');
  });
  const folder = scratchFolder({
    'typed.ts': spiderSource(`startUrls = ['${origin}']; settings = { robots: false };
      middleware = [(request, next) => next(request)]; *parse() {}`),
  });
  await weir(folder, ['crawl', 'typed.ts']);
  expect((await weir(folder, ['cache', 'show', origin])).stdout).toMatch(/declared charset +windows-1251/);
  expect((await weir(folder, ['why', 'p', '--spider', 'typed.ts'])).stderr).not.toContain('no stored pages');
});

it('makes no Markdown of what is not markup', async () => {
  const { origin } = await serve((_, response) => response.setHeader('content-type', 'application/pdf').end('%PDF'));
  const { stdout, stderr } = await weir(scratchFolder(), ['fetch', origin, '--markdown']);
  expect(stdout).toBe('');
  expect(stderr).toContain('The response is application/pdf');
});

it('prints Markdown, of the page or of what a query finds', async () => {
  const html = '<title>T</title><nav><a href=/a>a</a></nav><h1>One</h1><ul><li>*b*<li>c</ul>';
  const { origin } = await serve(({ url }, response) => response.writeHead(url === '/' ? 200 : 404).end(html));
  const fetch = async (...flags) => (await weir(scratchFolder(), ['fetch', origin, '--markdown', ...flags])).stdout;
  expect(await fetch()).toBe(`[a](${origin}/a)\n\n# One\n\n- \\*b\\*\n- c\n`);
  expect(await fetch('--css', 'h1, li')).toBe('# One\n\n- \\*b\\*\n- c\n');
  expect(JSON.parse(await fetch('--css', 'h1, nav', '--json'))).toEqual([`[a](${origin}/a)`, '# One']);
});
