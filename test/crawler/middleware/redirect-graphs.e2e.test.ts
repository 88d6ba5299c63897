import fc from 'fast-check';
import { expect, it } from 'vitest';
import { project, range, redirect, site, status } from '../../support/crawling.js';

const NODES = 8;
const node = fc.nat(NODES - 1);
const KINDS = ['page', 'page', 'gated', 'gone', 301, 301, 302, 302, 'cookie', 'refresh'];
const CASES = fc.sample(
  fc.record({
    nodes: fc.array(fc.record({ kind: fc.constantFrom(...KINDS), to: node }), { minLength: NODES, maxLength: NODES }),
    asked: fc.array(fc.tuple(node, fc.constantFrom('one', 'two')), { minLength: 6, maxLength: 12 }),
    perHost: fc.constantFrom(1, 3, 8),
    maxPages: fc.constantFrom(1, 2, null),
  }),
  { seed: 6, numRuns: Number(process.env.REDIRECT_GRAPHS ?? 12), unbiased: true },
);

/** Where a person with one tab would end up. */
function endOf(nodes, start) {
  for (let at = start, steps = 0; steps <= NODES; at = nodes[at].to, steps++) {
    const { kind, to } = nodes[at];
    if (kind === 'page' || kind === 'gated' || (kind === 'refresh' && to === at)) return `/${at}`;
    if (kind === 'gone') return 'HTTP 404';
  }
  return 'loop';
}

/** Odd nodes are on one host and even ones on another. A gated page needs a pass of its own from its host's gate. */
async function serveGraph(nodes) {
  const passes = new Set();
  const urlOf = (n) => `${hosts[n % 2].origin}/${n}`;
  const routes = () => {
    let last;
    return {
      '/': '',
      '/gate': (response) => (passes.add(last), redirect(last)(response)),
      '*'(response, _, { url }) {
        const { kind, to } = nodes[Number(url.slice(1))];
        if (kind === 'gated' && !passes.has(url)) return ((last = url), redirect('/gate')(response));
        if (kind === 'page' || kind === 'gated') return '';
        if (kind === 'refresh') return `<meta http-equiv=refresh content="0; url=${urlOf(to)}">`;
        if (kind === 'cookie') return redirect(urlOf(to), 302, { 'set-cookie': `c${url.slice(1)}=1` })(response);
        return (kind === 'gone' ? status(404) : redirect(urlOf(to), kind))(response);
      },
    };
  };
  const hosts = await Promise.all(range(2, () => site(routes())));
  return { home: hosts[0].origin, urlOf };
}

it.each(CASES)(
  'ends where a browser would in random redirects, and replays: %#',
  async ({ nodes, asked, ...settings }) => {
    const { home, urlOf } = await serveGraph(nodes);
    const { crawl, reparse } = project({
      startUrls: [home],
      *parse(page) {
        for (const [n, callback] of asked) yield page.follow(urlOf(n), this[callback], callback);
      },
      *one(page) {
        yield { end: `one ${new URL(page.url).pathname}` };
      },
      *two(page) {
        yield { end: `two ${new URL(page.url).pathname}` };
      },
      *onError({ reason }, callback) {
        yield { failure: `${callback} ${reason.includes('redirect') ? 'loop' : reason}` };
      },
    });
    let crawled;
    do crawled = await crawl(settings);
    while (crawled.stoppedBy !== undefined);
    const ends = crawled.items.flatMap(({ end }) => end ?? []);
    const failures = new Set(crawled.items.flatMap(({ failure }) => failure ?? []));
    const expected = new Set(asked.map(([n, callback]) => `${callback} ${endOf(nodes, n)}`));
    expect([...ends, ...failures].map(String).toSorted()).toEqual([...expected].toSorted());
    expect((await reparse()).items).toEqual(crawled.items);
  },
);
