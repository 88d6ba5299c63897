/** What keeps a late or repeated job from sending, at moments that a whole process can't be stopped at. */
import { expect, it, onTestFinished, vi } from 'vitest';
import { parseAddress } from '../../../src/crawler/cluster/address.js';
import { RedisConnection } from '../../../src/crawler/cluster/connection.js';
import { RemoteDownloader } from '../../../src/crawler/cluster/coordinator/remote-downloader.js';
import { TaskQueue } from '../../../src/crawler/cluster/coordinator/task-queue.js';
import { encodePage, QUEUE_NAME } from '../../../src/crawler/cluster/protocol.js';
import { TaskProcessor } from '../../../src/crawler/cluster/worker/task-processor.js';
import { DownloadSlot } from '../../../src/crawler/scheduler/download-slot.js';
import { SlotLease } from '../../../src/crawler/scheduler/slot-lease.js';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { SYSTEM_CLOCK } from '../../../src/util/clock.js';
import { range, site } from '../../support/crawling.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { until } from './support.js';

const PREFIX = 'weir:test:session';
const EVENTS = `${PREFIX}:${QUEUE_NAME}:events`;
const POST = { url: 'http://127.0.0.1/', method: 'POST', headers: {}, body: 'hunter2' };
const PAGE = encodePage({ url: POST.url, status: 200, headers: {}, body: Buffer.from('page'), fetchedAt: 0 });

/** A coordinator's queue and downloader, and workers whose every step the test takes. */
async function queueWith(grantMs = 60_000) {
  const server = await startRedis();
  const connection = await RedisConnection.open(parseAddress(server.url), null, () => {});
  connection.keepAlive();
  const { redis, bullmq } = connection;
  const tasks = new TaskQueue(connection, PREFIX, () => {});
  const downloader = new RemoteDownloader(tasks, {}, () => grantMs);
  const worker = new bullmq.Worker(QUEUE_NAME, null, connection.queueOptions(PREFIX)).on('error', () => {});
  onTestFinished(async () => {
    tasks.abandon();
    await Promise.all([worker.close(true), tasks.close()]);
    connection.close();
  });
  tasks.setSlots([2]);
  const slot = new DownloadSlot(resolveSettings([]), -Infinity);
  const take = async (token) => {
    const job = await until(() => worker.getNextJob(token, { block: false }));
    const ask = async () => {
      await redis.xadd(EVENTS, '*', ...progress(job, { kind: 'ready', token }, token));
      return JSON.parse(await until(() => redis.lpop(`${PREFIX}:${token}`)))[0].isGranted;
    };
    const giveBack = async () => {
      await redis.xadd(EVENTS, '*', ...progress(job, { kind: 'returned', token, wasSent: false }));
      await job.moveToCompleted(null, token, false);
    };
    return { job, ask, giveBack };
  };
  const post = () =>
    downloader.fetch(POST, {}, new SlotLease('host', slot, SYSTEM_CLOCK, () => {})).catch((why) => why);
  return { server, redis, tasks, slot, take, post };
}

const progress = (job, step, worker = '') => [
  'event',
  'messages',
  'worker',
  worker,
  'json',
  JSON.stringify([[job.id, step]]),
];
const page = (job) => progress(job, { kind: 'page', page: PAGE, runsCallback: false });

describeWithRedis('a coordinator', () => {
  it('refuses a download whose host has asked for a pause while it was in Redis', async () => {
    const { slot, take, post } = await queueWith();
    const posted = post();
    const worker = await take('a');
    slot.pausedUntil = SYSTEM_CLOCK.now() + 60_000;
    expect(await worker.ask()).toBe(false);
    await worker.giveBack();
    expect(await posted).toMatchObject({ mayBeSent: false });
  });

  it('grants a job that Redis repeats only once, and keeps its lease until the first worker can no longer send', async () => {
    const { take, post } = await queueWith(500);
    const posted = post();
    const first = await take('a');
    const askedAt = performance.now();
    expect(await first.ask()).toBe(true);
    await first.job.moveToWait('a');
    const second = await take('b');
    expect(await second.ask()).toBe(false);
    await second.giveBack();
    expect(await posted).toMatchObject({ mayBeSent: true });
    expect(performance.now() - askedAt).toBeGreaterThan(495);
  });

  it('knows that a lost job was not sent if nobody had asked, and then grants it to nobody', async () => {
    const { redis, tasks, take, post } = await queueWith();
    const posted = post();
    const worker = await take('a');
    await redis.flushall();
    await tasks.findLostJobs();
    expect(await posted).toMatchObject({ mayBeSent: false });
    expect(await worker.ask()).toBe(false);
  });

  it("takes the page of a lost job, from a new Redis whose clock is behind the old one's", async () => {
    const { server, redis, tasks, take, post } = await queueWith();
    const posted = post();
    const worker = await take('a');
    await redis.xadd(EVENTS, `${Date.now() + 3_600_000}-0`, 'event', 'drained');
    expect(await worker.ask()).toBe(true);
    await server.kill();
    await server.start();
    await tasks.findLostJobs();
    await redis.xadd(EVENTS, '*', ...page(worker.job));
    expect(Buffer.from((await posted).body).toString()).toBe('page');
  });

  it('has no more jobs in Redis than the workers have slots, and keeps nothing of those that have ended', async () => {
    const { server, redis, tasks, take, post } = await queueWith();
    const posted = range(6, post);
    for (let left = 6; left > 0; left--) {
      const worker = await take(`w${left}`);
      expect(server.keys(`${PREFIX}:${QUEUE_NAME}:t*[0-9]`).length).toBeLessThanOrEqual(2);
      await worker.ask();
      await redis.xadd(EVENTS, '*', ...page(worker.job));
      await worker.giveBack();
    }
    expect(await Promise.all(posted)).toMatchObject(range(6, () => ({ status: 200 })));
    const heard = new Promise((resolve) => tasks.once('report', resolve));
    await redis.xadd(EVENTS, '*', 'event', 'report', 'json', '{}');
    await heard;
    await tasks.trimEvents();
    expect([await redis.xlen(EVENTS), server.keys(`${PREFIX}:${QUEUE_NAME}:t*`)]).toEqual([1, []]);
  });
});

it('sends nothing that was refused, or once the grant or the coordinator has expired while it connected', async () => {
  const { origin, urls } = await site({ '*': 'page' });
  const perform = (path, changes = {}) => {
    const channel = { askToSend: async () => Date.now(), coordinatorUntil: Infinity, send() {}, ...changes };
    const processor = new TaskProcessor({ ...resolveSettings([]), timeoutMs: 60_000 }, {}, channel);
    onTestFinished(() => processor.close());
    const download = { url: origin + path, method: 'GET', headers: {}, body: null };
    return processor.process({ download, options: { named: true } });
  };
  const unsent = { kind: 'returned', wasSent: false };
  expect(await perform('/refused', { askToSend: async () => undefined })).toEqual(unsent);
  expect(await perform('/orphaned', { coordinatorUntil: performance.now() })).toEqual(unsent);

  // With its timer held back, as when the connection is ready first on waking.
  const frozen = perform('/frozen');
  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 62_000);
  expect(await frozen.finally(() => now.mockRestore())).toEqual(unsent);
  expect(await perform('/timely')).toEqual({ kind: 'returned', wasSent: true });
  expect(urls()).toEqual(['/timely']);
});
