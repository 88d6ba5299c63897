import { expect, it } from 'vitest';
import { parseLines, scratchFolder, serve, spiderSource, weir, writeFiles } from '../support/harness.js';
import { encodeAs, LANGUAGES } from '../support/languages.js';

const { japanese, russian } = LANGUAGES;

function serveBodies(bodies, contentType) {
  return serve((request, response) => {
    const body = bodies[request.url];
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': contentType }).end(body);
  });
}

function spider(urls, settings = {}) {
  return spiderSource(`startUrls = ${JSON.stringify(urls)};
    settings = ${JSON.stringify({ delayMs: 0, ...settings })};
    *parse(page: Page) { yield { text: page.get('p::text') }; }`);
}

const textsOf = ({ stdout }) =>
  parseLines(stdout)
    .map(({ text }) => text)
    .toSorted((a, b) => (a < b ? -1 : 1));

it('warns of a lying header, audits it, and repairs the items offline with the override', async () => {
  const liar = await serveBodies({ '/': encodeAs('shift_jis', `<p>${japanese.text}`) }, 'text/html; charset=utf-8');
  const honest = await serveBodies({ '/': encodeAs('koi8-r', `<p>${russian.text}`) }, 'text/html; charset=koi8-r');
  const urls = [`${liar.origin}/`, `${honest.origin}/`];
  const { host } = new URL(liar.origin);
  const folder = scratchFolder({ 'test.ts': spider(urls) });

  const crawl = await weir(folder, ['crawl', 'test.ts', '-o', '-']);
  expect(crawl.stderr).toMatch(new RegExp(`${urls[0]}.*the header says utf-8.*look like shift_jis`));
  expect(crawl.stderr).toContain('1 page whose bytes contradict');
  expect(textsOf(crawl)).not.toContain(japanese.text);
  liar.stop();
  honest.stop();

  const audit = await weir(folder, ['encodings', 'test.ts']);
  for (const part of [
    'header utf-8: 1 page',
    'koi8-r (header)',
    '1 conflict',
    urls[0],
    '駅前の本屋',
    `'${host}': 'shift_jis'`,
  ])
    expect(audit.stdout).toContain(part);
  const advised = /weir (reparse .*)/.exec(audit.stdout)[1].split(' ');
  expect(textsOf(await weir(folder, [...advised, '-o', '-']))).toEqual([russian.text, japanese.text]);

  writeFiles(folder, { 'test.ts': spider(urls, { encoding: { [host]: 'shift_jis' } }) });
  const reparse = await weir(folder, ['reparse', 'test.ts', '-o', '-']);
  expect(textsOf(reparse)).toEqual([russian.text, japanese.text]);
  expect(reparse.stderr).not.toContain('contradict');
  expect((await weir(folder, ['encodings', 'test.ts'])).stdout).toContain('No page shows a fault.');
}, 60_000);

it("advises trusting the bytes where an override would spoil a host's other pages", async () => {
  const bodies = { '/old': encodeAs('euc-jp', `<p>${japanese.text}`), '/new': `<p>${russian.text}` };
  const { origin } = await serveBodies(bodies, 'text/html; charset=utf-8');
  const folder = scratchFolder({ 'test.ts': spider([`${origin}/old`, `${origin}/new`]) });
  await weir(folder, ['crawl', 'test.ts']);
  const { hosts } = JSON.parse((await weir(folder, ['encodings', 'test.ts', '--json'])).stdout);
  expect(hosts).toMatchObject([{ pages: 2, conflicts: 1, fix: { trustBytes: true } }]);
  const reparse = await weir(folder, ['reparse', 'test.ts', '-s', 'trustBytes=true', '-o', '-']);
  expect(textsOf(reparse)).toEqual([russian.text, japanese.text]);
}, 60_000);

it("reads a stored page in its crawl's encoding in every command, unless it is given another", async () => {
  const text = 'Привет';
  const body = encodeAs('windows-1251', `<p>${text}</p>`);
  const { origin } = await serve((_, response) => response.setHeader('content-type', 'text/html;charset=l1').end(body));
  const members = `startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false }; *parse() {}`;
  const folder = scratchFolder({ 'spiders/test.ts': spiderSource(members) });
  await weir(folder, ['crawl', 'test', '-s', 'encoding=windows-1251']);
  const [cached, shown, overruled] = [
    await weir(folder, ['fetch', origin, '--cached', '--text']),
    await weir(folder, ['cache', 'show', origin, '--decoded']),
    await weir(folder, ['cache', 'show', origin, '--decoded'], { WEIR_ENCODING: 'latin1', WEIR_TRUST_BYTES: '0' }),
  ];
  expect([cached.stdout, shown.stdout, overruled.stdout]).toEqual([`${text}\n`, `<p>${text}</p>`, '<p>Ïðèâåò</p>']);
});

it("keeps a start URL's password out of the audit, and quotes the spider in its advice", async () => {
  const body = encodeAs('utf-8', '<p>Привет, как у вас дела?</p>');
  const { origin } = await serve((_, response) =>
    response.setHeader('content-type', 'text/html;charset=gbk').end(body),
  );
  const members = `startUrls = ['${origin.replace('//', '//me:PASSWORD@')}/']; *parse(page) { yield { a: page.text() }; }`;
  const folder = scratchFolder({ 'spiders/test.ts': spiderSource(members, 'my shop') });
  const crawled = await weir(folder, ['crawl', 'my shop', '-s', 'robots=false']);
  expect(crawled.stderr).toMatch(/weir encodings 'my shop'[^]*weir reparse 'my shop'/);
  const { stdout } = await weir(folder, ['encodings', 'my shop']);
  expect(stdout).toContain(`${origin}/: the header says`);
  expect(stdout).toContain("weir reparse 'my shop' -s");
  expect(stdout).not.toContain('PASSWORD');
});

it('audits the pages that a reparse downloaded too', async () => {
  const { origin } = await serve((_, response) => response.setHeader('content-type', 'text/html').end('<p>a</p>'));
  const source = (paths) =>
    spiderSource(`startUrls = ${JSON.stringify(paths.map((path) => origin + path))};
      settings = { delayMs: 0, robots: false }; *parse() {}`);
  const folder = scratchFolder({ 'spiders/test.ts': source(['/1']) });
  await weir(folder, ['crawl', 'test']);
  writeFiles(folder, { 'spiders/test.ts': source(['/1', '/2']) });
  await weir(folder, ['reparse', 'test', '--fetch-missing']);
  expect(JSON.parse((await weir(folder, ['encodings', 'test', '--json'])).stdout).hosts).toMatchObject([{ pages: 2 }]);
});
