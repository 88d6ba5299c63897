import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { redisFolder } from '../../crawler/storage/redis.fixtures.js';
import { SPIDER } from '../../crawler/storage/release-0452c00/shop.mjs';
import { links, redirect, site, sleep } from '../../support/crawling.js';
import { CHECKOUT, scratchFolder, WEIR, weir } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { crawlIn, digestStore, inspect, projectWith } from './support.js';

async function statusOf(url, options) {
  const [response] = await once(request(url, options).end(), 'response');
  response.resume();
  return response.statusCode;
}

it('answers only its own host and origin, only reads, and makes no store', async () => {
  const folder = scratchFolder();
  const { url, ask, lastLine } = await inspect(folder);
  const { port, origin } = new URL(url);
  for (const path of ['', 'api/runs', 'app.js', 'frame']) {
    const refused = [
      { host: `rebound.test:${port}` },
      { host: `127.0.0.1.rebound.test:${port}` },
      { host: '127.0.0.1' },
      { origin: 'http://elsewhere.test' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { 'sec-fetch-site': 'cross-site' },
      { 'sec-fetch-site': 'same-site' },
    ];
    for (const headers of refused) expect(await statusOf(url + path, { headers }), JSON.stringify(headers)).toBe(403);
    for (const method of ['POST', 'PUT', 'DELETE', 'PATCH', 'OPTIONS'])
      expect(await statusOf(url + path, { method })).toBe(405);
    for (const headers of [{}, { host: `localhost:${port}` }, { origin, 'sec-fetch-site': 'same-origin' }])
      expect(await statusOf(url + path, { headers })).toBe(200);
  }
  expect(await statusOf(url, { path: '/../package.json' })).toBe(404);
  expect((await ask('runs')).runs).toEqual([]);
  expect((await lastLine('run', { run: 1 })).message).toContain('Run weir crawl first');
  expect((await lastLine('run', { run: '1; x' })).message).toContain('"run" as a whole number');
  expect((await lastLine('constructor')).message).toContain('no question');
  expect(readdirSync(folder)).toEqual([]);
});

it('refuses another user of the machine', async () => {
  const { url } = await inspect(scratchFolder());
  // Only root can become another user. For anyone else, it is the server that takes itself for another.
  const isRoot = process.getuid() === 0;
  if (!isRoot) vi.spyOn(process, 'getuid').mockReturnValue(65_534);
  const script = `const http = require('http'); if (${isRoot}) process.setuid(65534); http.get('${url}', (answer) => process.exit(answer.statusCode - 400))`;
  expect(await once(spawn(process.execPath, ['-e', script]), 'exit')).toEqual([3, null]);
});

it("shows all of the last release's store, and changes no byte of it", async () => {
  const folder = scratchFolder({ 'spiders/shop.ts': SPIDER });
  cpSync(join(CHECKOUT, 'test/crawler/storage/release-0452c00/store'), join(folder, '.weir'), { recursive: true });
  const before = digestStore(folder);
  const { ask, close } = await inspect(folder);
  const { runs } = await ask('runs');
  expect(runs.map(({ id, status, items }) => [id, status, items])).toEqual([
    [3, 'paused', 2],
    [2, 'good', 7],
    [1, 'good', 7],
  ]);
  const { rows, total } = await ask('items', { run: 2 });
  expect([rows.length, total]).toEqual([7, 7]);
  const [position] = rows[0].place;
  const { response, callback } = await ask('page', { run: 2, position });
  expect(response.status).toBe(200);
  expect((await ask('coverage', { run: 2, callback, query: 'html' })).pages).toBeGreaterThan(1);
  expect((await ask('origins', { run: 2, item: `${position}.0` })).map(({ evidence }) => evidence)).toContain('proven');
  expect(await ask('changes', { run: 2, from: 1 })).toMatchObject({ unchanged: 7, changed: 0 });
  await close();
  expect(digestStore(folder)).toEqual(before);
});

it('shows no secret of a URL, a header or an -a value', async () => {
  const secrets = ['hunter2hunter2', 'k3y-in-the-url', 'c00kie-value', 'hdr-t0ken-value', 'basic-passw0rd'];
  const { origin } = await site({
    '/': links('/go?api_key=k3y-in-the-url', '/gone?token=k3y-in-the-url', '/hunter2hunter2/p', '/bin'),
    '/bin': (response) => void response.setHeader('content-type', 'image/png').end('\0/?token=k3y-in-the-url\0'),
    '/go': redirect('/p?api_key=k3y-in-the-url'),
    '/gone': (response) => response.writeHead(404).end(),
    '*': (response, _, { url }) => {
      response.setHeader('set-cookie', 'id=c00kie-value; Path=/').setHeader('x-auth-token', 'hdr-t0ken-value');
      return `<p title="${url}">${url} and hunter2hunter2</p>`;
    },
  });
  const folder = projectWith(`
    *start() { yield new Request(this.args.url); }
    *parse(page) { if (page.url.endsWith('/bin')) return; yield { url: page.url, text: page.get('p::text'), run: Math.random(), [page.url]: Math.random() }; yield* page.followAll(page.css('a')); }`);
  const args = [
    '-a',
    `url=${origin.replace('//', '//me:basic-passw0rd@')}/?api_key=k3y-in-the-url`,
    '-a',
    'password=hunter2hunter2',
  ];
  for (let day = 0; day < 2; day++) await crawlIn(folder, args);
  const { ask } = await inspect(folder);
  const requests = await ask('requests', { run: 2 });
  const answers = [requests, await ask('runs')];
  for (const question of ['run', 'items', 'changes']) answers.push(await ask(question, { run: 2, from: 1 }));
  for (const query of ['a::attr(href)', 'p']) answers.push(await ask('coverage', { run: 2, callback: 'parse', query }));
  for (const { place, items } of requests.rows) {
    const given = { run: 2, position: place[0], item: place.join('.'), query: '*', node: 4 };
    for (const question of items > 0 ? ['page', 'source', 'matches', 'item', 'origins', 'suggestions'] : ['page'])
      answers.push(await ask(question, given));
  }
  // The commonest values are cut, here within the secret.
  const query = `concat("${'x '.repeat(95)}", substring-after(//p, " and "))`;
  const cut = await ask('coverage', { run: 2, callback: 'parse', query, language: 'xpath' });
  expect(cut.values.map(({ value }) => value)).toContain(`${'x '.repeat(95)}…`);
  const all = JSON.stringify(answers);
  expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
  for (const masked of ['/p?api_key=***', 'id=***; Path=/', '"password":"***"', '/***/p', '3d 2a 2a 2a 00'])
    expect(all).toContain(masked);
  const { columns } = await ask('items', { run: 2 });
  const empty = columns.find((name) => name.includes('/p?api_key=***'));
  expect((await ask('items', { run: 2, empty })).total).toBe(2);
});

/** Its callback does what the file `mood` says, and writes its process's id to `pid`. */
async function moodyProject() {
  const { origin } = await site({ '/': '<h1>Pan</h1>' });
  const folder = projectWith(`
    startUrls = ['${origin}/'];
    *parse(page) {
      const fs = process.getBuiltinModule('fs');
      const mood = fs.existsSync('mood') ? fs.readFileSync('mood', 'utf8') : '';
      if (mood !== '') fs.writeFileSync('pid', String(process.pid));
      while (mood === 'spin');
      if (mood === 'exit') process.exit(3);
      if (mood === 'throw') throw new Error('no price');
      yield { name: page.get('h1::text') };
    }`);
  await crawlIn(folder);
  const setMood = (mood) => {
    rmSync(join(folder, 'pid'), { force: true });
    writeFileSync(join(folder, 'mood'), mood);
  };
  const readPid = () => (existsSync(join(folder, 'pid')) ? Number(readFileSync(join(folder, 'pid'), 'utf8')) : 0);
  const spinning = async () => (await expect.poll(readPid).toBeGreaterThan(0), readPid());
  return { folder, setMood, spinning };
}

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

const FIELD = { run: 1, item: '0.0' };

it('goes on answering while a callback spins, and gives way to a prune', async () => {
  const { folder, setMood, spinning } = await moodyProject();
  const { ask, lastLine, send } = await inspect(folder, { patienceMs: 100_000 });
  setMood('throw');
  expect((await lastLine('origins', FIELD)).message).toContain('parse() throws on this page: no price');
  setMood('exit');
  expect((await lastLine('origins', FIELD)).message).toBe(
    "The spider's code ended the process that ran it (status 3).",
  );

  setMood('spin');
  const leaving = new AbortController();
  send('origins', FIELD, { signal: leaving.signal }).catch(() => {});
  const pid = await spinning();
  expect((await ask('runs')).runs).toHaveLength(1);
  leaving.abort();
  await expect.poll(() => isRunning(pid)).toBe(false);

  setMood('spin');
  const pending = lastLine('origins', FIELD);
  await spinning();
  expect(await weir(folder, ['cache', 'prune', '--run', '1'])).toMatchObject({ status: 0 });
  expect(await pending).toEqual({ kind: 'error', message: 'The store is being pruned.', isTransient: true });
  expect((await ask('runs')).runs).toEqual([]);
});

it('stops a reader that says nothing', async () => {
  const { folder, setMood } = await moodyProject();
  const { lastLine } = await inspect(folder, { patienceMs: 300 });
  setMood('spin');
  expect((await lastLine('origins', FIELD)).message).toBe(
    "The spider's code gave no answer in 0.3 seconds, and was stopped.",
  );
});

it.each([
  ['SIGTERM', [0, null]],
  ['SIGKILL', [null, 'SIGKILL']],
])('prints its address, and leaves no reader behind after %s', async (signal, ending) => {
  const { folder, setMood, spinning } = await moodyProject();
  const child = spawn(process.execPath, [WEIR, 'ui', '--port', '0'], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  const url = String((await once(child.stdout, 'data'))[0]).trim();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const second = await weir(folder, ['ui', '--port', new URL(url).port]);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('Choose another with --port') });
  setMood('spin');
  fetch(`${url}api/origins?run=1&item=0.0`).catch(() => {});
  const pid = await spinning();
  child.kill(signal);
  expect(await once(child, 'exit')).toEqual(ending);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

it('tells which query gave each field, and claims no more than it knows', async () => {
  const card = (name, stock) => `<li><b>${name}</b><s>$5</s><i>$5</i><em>${stock}</em></li>`;
  const { origin } = await site({
    '/': `<h1>Pots</h1>${links('/list')}`,
    '/list': `<ul>${card('Pan', 'In')}${card('Wok', 'In')}${card('Jug', 'Out')}</ul>`,
  });
  const folder = projectWith(`
    startUrls = ['${origin}/'];
    *parse(page) { yield page.follow('/list', this.list, { shelf: page.get('h1::text') }); }
    *list(page, { shelf }) {
      for (const card of page.css('li')) {
        const listPrice = card.get('s::text');
        yield {
          name: card.css('b').text().toUpperCase(),
          price: Number(card.xpath('./i/text()').get()?.slice(1)), listPrice,
          inStock: card.get('em::text') === 'In',
          brand: card.get('.brand::text'),
          shelf, currency: 'USD', seen: Math.random(),
        };
      }
    }`);
  await crawlIn(folder);
  const { ask } = await inspect(folder);
  async function describe(index) {
    const origins = await ask('origins', { run: 1, item: `1.${index}` });
    const spell = ({ chain }) => chain.map(({ query }) => query).join(' | ');
    return {
      origins,
      lines: origins.map(({ name, evidence, queries }) => `${name} ${evidence} ${queries.map(spell).join()}`.trim()),
    };
  }
  const { origins, lines } = await describe(1);
  expect(lines).toEqual([
    'name proven li | b',
    'price proven li | ./i/text()',
    'listPrice proven li | s::text',
    'inStock proven li | em::text',
    'brand proven li | .brand::text',
    'shelf data',
    'currency none',
    'seen none',
  ]);
  const second = async (query) => [(await ask('matches', { run: 1, position: 1, query })).nodes[1]];
  expect(origins.slice(0, 5).map(({ nodes }) => nodes)).toEqual([
    await second('b'),
    await second('i'),
    await second('s'),
    await second('em'),
    [],
  ]);
  expect(origins[0].queries[0].source).toMatchObject({
    file: join('spiders', 'shop.ts'),
    code: expect.stringMatching(/^name: /),
  });
  expect((await describe(2)).lines[3]).toBe('inStock likely li | em::text');
});

describeWithRedis('pages that are not in the usual place', () => {
  it('are read from a pageStore, and from an imported WARC file', async () => {
    const { origin } = await site({
      '/': `<h1>Pots</h1>${links('/old')}`,
      '/old': redirect('/new'),
      '/new': '<h1>Pan</h1>',
    });
    const folder = redisFolder(
      await startRedis(),
      `startUrls = ['${origin}/'];
       *parse(page) { yield { name: page.get('h1::text') }; yield* page.followAll(page.css('a')); }`,
    );
    for (const command of ['crawl test', 'cache export pages.warc', 'cache import pages.warc --spider test']) {
      const { status, stderr } = await weir(folder, command.split(' '));
      expect(status, stderr).toBe(0);
    }
    const { ask } = await inspect(folder);
    expect((await ask('runs')).runs.map(({ status }) => status)).toEqual(['imported', 'good']);
    for (const run of [1, 2]) {
      const [{ name: callback }] = await ask('callbacks', { run });
      const { pages, values } = await ask('coverage', { run, callback, query: 'h1' });
      expect([pages, values.map(({ value }) => value)], `run ${run}`).toEqual([2, ['Pots', 'Pan']]);
    }
  });
});

it("stops a query that doesn't end, and then answers the next", async () => {
  const { origin } = await site({ '/': `<p>${'a'.repeat(64)}!</p>${'<i>x</i>'.repeat(3000)}` });
  const folder = projectWith(`startUrls = ['${origin}/']; *parse() { yield { n: 1 }; }`);
  await crawlIn(folder);
  const { send, ask } = await inspect(folder);
  await ask('page', { run: 1, position: 0 });
  const leaving = new AbortController();
  const query = '//p[re:test(., "^(a+)+$")]';
  // More than there may be readers, so the last question is answered only if those are stopped.
  const slow = Array.from({ length: 6 }, () =>
    send('matches', { run: 1, position: 0, query }, { signal: leaving.signal }).then((answer) => answer.text()),
  );
  expect(await Promise.race([...slow, sleep(2000)])).toBeUndefined();
  leaving.abort();
  await Promise.allSettled(slow);
  expect((await ask('matches', { run: 1, position: 0, query: 'i' })).count).toBe(3000);
});
