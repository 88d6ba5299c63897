// Workers that cost next to nothing. They take jobs, ask before they send and leave out announced links, as real
// ones do. They make no request and run no callback: each page and output of the shop was made beforehand. With a page
// store they write no body.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAddress } from '../../build/crawler/cluster/address.js';
import { RedisConnection } from '../../build/crawler/cluster/connection.js';
import { CoordinatorLock } from '../../build/crawler/cluster/coordinator-lock.js';
import { encodePage, encodeStoredPage, HEARTBEAT_MS } from '../../build/crawler/cluster/protocol.js';
import { WorkerChannel } from '../../build/crawler/cluster/worker/channel.js';
import { JobRunner } from '../../build/crawler/cluster/worker/job-runner.js';
import { hashOfBody } from '../../build/crawler/storage/body-codec.js';
import { productOf } from '../../build/tools/practice/catalog.js';
import { productPage } from '../../build/tools/practice/pages.js';

const { url, origin, products, workers, concurrency, hasPageStore = false } = JSON.parse(process.argv[2]);
const LOCK_MS = 10_000;

/** As bench/crawl/server.mjs has it, and as bench/crawl/spiders/shop.ts reads it. */
function prepare(id) {
  const product = productOf(id);
  const html = productPage({ ...product, declaredIn: 'header' }, products)
    .replace('href="/login"', `href="/product/${(id % products) + 1}"`)
    .replaceAll(/href="\/(?!product\/)[^"]*"/g, 'href="/product/1"');
  const body = Buffer.from(html);
  const headers = [
    ['content-type', 'text/html; charset=utf-8'],
    ['content-length', `${body.length}`],
    ['date', new Date().toUTCString()],
  ];
  const head = {
    url: `${origin}/product/${id}`,
    status: 200,
    headers,
    declaredCharset: 'utf-8',
    fetchedAt: Date.now(),
  };
  return {
    page: hasPageStore
      ? encodeStoredPage({ ...head, body }, hashOfBody(body))
      : { ...encodePage({ ...head, body }), isCleared: true },
    items: [JSON.stringify({ sku: product.sku, name: product.name, price: product.price })],
    links: [...new Set(Array.from(html.matchAll(/href="(\/product\/\d+)"/g), ([, path]) => origin + path))],
  };
}

const prepared = Array.from({ length: products }, (_, index) => prepare(index + 1));

async function perform(channel, { id, download, request }, token) {
  if ((await channel.askToSend(id, token)) === undefined) return { kind: 'returned', token, wasSent: false };
  const { page, items, links } = prepared[download.url.split('/').at(-1) - 1];
  await channel.send(id, { kind: 'sent' });
  await channel.send(id, { kind: 'page', page, runsCallback: true });
  const [url, ...others] = links.filter((link) => !channel.links.hasRecentLink(link, request.callback));
  const groups = url === undefined ? [] : [[{ ...request, url, depth: request.depth + 1 }, ...others]];
  return { kind: 'output', output: [items, groups, links.length - (groups[0]?.length ?? 0), null] };
}

async function serve() {
  const connection = await RedisConnection.open(parseAddress(url), null, console.error);
  const lock = new CoordinatorLock(connection.redis, 'shop');
  const readSession = () =>
    lock.readHolder().then((holder) => (holder?.hasEnded === false ? holder.session : undefined));
  for (; ; await sleep(HEARTBEAT_MS)) {
    const session = await readSession();
    if (session === undefined) continue;
    const prefix = lock.prefix(session);
    const channel = new WorkerChannel(connection, prefix, LOCK_MS);
    const process = (task, token) => perform(channel, task, token);
    const runner = new JobRunner({ connection, prefix, channel, concurrency, lockDuration: LOCK_MS, process });
    void runner.run();
    for (; (await readSession()) === session; await sleep(HEARTBEAT_MS))
      await channel.report({ kind: 'heartbeat', slots: runner.slots });
    await runner.close();
    await channel.report({ kind: 'left', changedFields: [] });
    await channel.close();
  }
}

console.log('Waiting for a coordinator');
await Promise.all(Array.from({ length: workers }, serve));
