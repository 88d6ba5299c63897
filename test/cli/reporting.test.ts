import { expect, it } from 'vitest';
import { links, site, sleep } from '../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, weir } from '../support/harness.js';

async function crawlWith(args, env = {}) {
  const host = await site({
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/': `<p>home</p>${links('/slow', '/gone', '/private')}`,
    '/slow': () => sleep(500).then(() => '<script type="application/ld+json">{"a": }}</script>'),
  });
  const spider = spiderSource(`startUrls = ['${host.origin.replace('//', '//ann:hunter2@')}/'];
    *parse(page: Page) {
      yield { found: false, text: page.get('p::text'), data: page.jsonLd() };
      yield* page.followAll(page.css('a'));
    }`);
  const command = ['crawl', 'a.ts', '-s', 'delayMs=0', '-s', 'logEveryMs=50', ...args];
  const result = await weir(scratchFolder({ 'a.ts': spider }), command, env);
  expect(result).toMatchObject({ status: 0, stdout: '', stderr: expect.not.stringContaining('hunter2') });
  return { ...result, origin: host.origin };
}

it('prints lines of progress, then what was given up and why, and how often each field was filled', async () => {
  const { stderr, origin } = await crawlWith([]);
  expect(stderr).toMatch(/^1 page \([\d.]+\/s\), \d queued, 1 item, \d errors?$/m);
  expect(stderr).not.toContain('\x1b');
  expect(stderr.slice(stderr.indexOf('Crawled')).replace(/[\d.]+ s\./, '1 s.'))
    .toBe(`Crawled 2 pages and got 2 items in 1 s.
  1 page with an error status: HTTP 404
    ${origin}/gone
  1 page blocked by robots.txt: disallowed
    ${origin}/private
  1 page with broken JSON-LD: ${new URL(origin).host} (1)
Fields filled:
  found   100%  2 of 2
  text     50%  1 of 2
  data      0%  0 of 2
To write the items to a file: weir reparse a.ts -O items.jsonl
`);
});

it('redraws one line on a terminal', async () => {
  const { stderr } = await crawlWith([], {
    TERM: 'xterm',
    NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=true',
  });
  expect(stderr).toMatch(/\r\x1b\[K\d pages? \(.*errors?\r\x1b\[K/);
});

it('writes nothing but JSON when asked to', async () => {
  const events = parseLines((await crawlWith(['-s', 'logFormat=json'])).stderr);
  expect(new Set(events.map(({ event }) => event))).toEqual(
    new Set(['start', 'progress', 'failure', 'notice', 'summary']),
  );
  expect(events.at(-1)).toMatchObject({ event: 'summary', pages: 2, items: 2, errors: 1, requests: 4, failed: false });
});
