import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { links, redirect, site, status } from '../support/crawling.js';
import { parseLines, readItems, scratchFolder, spiderSource, weir, writeFiles } from '../support/harness.js';

const ARGS = ['-a', 'token=hush-argument', '-a', 'from=/?api_key=hush-start'];

async function shop() {
  const { origin } = await site({
    '/': `<h1>home</h1><form action=/in><input name=u><input type=password name=p></form>
      ${links('/gone?access_token=hush-link', '/bad?sig=hush-thrown', '/c?key=red&p=2', '/c?key=blue&p=2', '/pick')}`,
    '/in': (response, _, { url }) => {
      const location = `/account?next=${encodeURIComponent(url)}`;
      response.writeHead(302, { location }).end(`Redirecting to ${location}`);
    },
    '/account': `<h1>account</h1>`,
    '/c': (_response, _, { url }) => `<h1>${url.length}</h1>`,
    '/pick': redirect('/c?key=green&p=2'),
    '/gone': status(404),
    '/bad': '<h1>bad</h1>',
  });
  const source = (title) =>
    spiderSource(`settings = { delayMs: 0, robots: false }; parallel = true; key = 'url'; checks = false;
      *start() { yield new Request('${origin}' + this.args.from + '&t=' + this.args.token); }
      *parse(page) {
        if (page.url.includes('/bad')) throw new Error('No price at ' + page.url);
        yield { url: page.url, title: ${title} };
        if (page.css('form').length > 0) yield page.form().submit({ u: 'ada', p: 'hush me.' });
        yield* page.followAll(page.css('a'));
      }`);
  const files = { 'spiders/test.ts': source("page.get('h1::text')") };
  return { origin, files, changed: { 'spiders/test.ts': source("'new'") }, folder: scratchFolder(files) };
}

it('shows no secret of a URL or an argument in any command, and leaves them in the items', async () => {
  const { origin, folder, changed } = await shop();
  const output = {};
  const run = async (...args) => {
    const { stdout, stderr } = await weir(folder, args);
    output[args.join(' ').replaceAll('hush', '')] = stdout + stderr;
  };
  await run('crawl', 'test', ...ARGS, '-O', 'o.jsonl');
  expect(readItems(folder, 'o.jsonl')[0].url).toBe(`${origin}/?api_key=hush-start&t=hush-argument`);
  writeFiles(folder, changed);
  await run('reparse', 'test', ...ARGS, '--report', 'report.html', '-s', 'logFormat=json');
  await run('runs');
  await run('diff', '1', '2', '--json');
  await run('cache', 'ls');
  await run('cache', 'show', `${origin}/in?u=ada&p=***`);
  await run('why', 'h2', '--spider', 'test', '--all');
  await run('fetch', `${origin}/in?password=hush`, '--headers', '-s', 'delayMs=0');
  output.report = readFileSync(join(folder, 'report.html'), 'utf8');
  for (const [name, text] of Object.entries(output)) {
    expect(text, name).toContain('***');
    expect(text, name).not.toContain('hush');
  }
  expect(output['cache ls']).toContain(`/account?next=%2Fin%3Fu%3Dada%26p%3D***`);
  expect(output[`cache show ${origin}/in?u=ada&p=***`]).toContain('location: /account?next=');
  expect(output['cache ls']).toContain(`/c?key=***&p=2`);
  expect((await weir(folder, ['cache', 'show', `${origin}/c?key=***&p=2`])).stderr).toContain('stands for several');
});

it('exports no secret of a URL, and the archive still replays each page in another store', async () => {
  const { folder, files } = await shop();
  const titlesOf = ({ stdout }) =>
    parseLines(stdout)
      .map(({ title }) => String(title))
      .toSorted();
  const crawled = titlesOf(await weir(folder, ['crawl', 'test', ...ARGS, '-o', '-']));
  await weir(folder, ['cache', 'export', 'shop.warc']);
  const archive = readFileSync(join(folder, 'shop.warc'), 'latin1');
  // A page's own links are part of its body.
  expect(archive.replaceAll(/<a href.*/g, '')).not.toMatch(/hush|=(?:red|green|blue)/);

  const elsewhere = scratchFolder(files);
  await weir(elsewhere, ['cache', 'import', join(folder, 'shop.warc'), '--spider', 'test']);
  expect(crawled).toEqual(['14', '15', '16', 'account', 'home']);
  expect(titlesOf(await weir(elsewhere, ['reparse', 'test', ...ARGS, '-o', '-']))).toEqual(crawled);
});

it('prints what a query finds in a page as it is', async () => {
  const folder = scratchFolder({ 'a.html': links('/?token=abc') });
  const { stdout } = await weir(folder, ['fetch', 'a.html', '--css', 'a::attr(href)', '--json']);
  expect(stdout).toBe('["/?token=abc"]\n');
});
