/** A thread of the pool, with its own copy of the spider. piscina calls what this module exports. */
import { BroadcastChannel, parentPort, threadId, workerData } from 'node:worker_threads';
import { isSuccess } from '../../document/request/statuses.js';
import { messageOf, UsageError } from '../../util/errors.js';
import type { CallbackOutput, MetaRefresh } from '../model/executor.js';
import type { LogRecord } from '../model/log.js';
import { packedResponse } from '../storage/packed-response.js';
import { firstStored } from '../storage/page-cache.js';
import { openPages, type Pages } from '../storage/pages.js';
import { callHook } from './explain.js';
import { BEAT_MS, createSharedInts } from './heartbeat.js';
import { InlineExecutor } from './inline-executor.js';
import { AnnouncedLinks, buildLinkTest } from './known-links.js';
import { checkManifest } from './manifest.js';
import { encodeOutput } from './output-codec.js';
import { Project, spidersIn } from './project.js';
import { SpiderRecorder } from './recorder.js';
import { FieldWatch } from './state/fields.js';
import {
  TASK_NUMBER,
  THREAD_ID,
  type ThreadBatch,
  type ThreadMessage,
  type ThreadReply,
  type ThreadResult,
  type ThreadSetup,
  type ThreadTask,
} from './thread-messages.js';
import { Watchdog } from './watchdog.js';

interface OpenSpider {
  run(batch: ThreadBatch): Promise<ThreadResult[]>;
  close(): Promise<string[]>;
}

let opened: Promise<OpenSpider> | undefined;

function post(message: ThreadMessage): void {
  parentPort?.postMessage(message);
}

/** Gives a function that beats at once, for a batch that keeps the timer waiting. */
function startBeats(): () => void {
  const beats = createSharedInts();
  const beat = (): void => void Atomics.add(beats, 0, 1);
  setInterval(beat, BEAT_MS).unref();
  post({ threadId, beats });
  return beat;
}

function adoptEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, env);
}

function listenForLinks(name: string): AnnouncedLinks {
  const links = new AnnouncedLinks();
  new BroadcastChannel(name).unref().onmessage = (event): void => links.hear((event as { data: string }).data);
  return links;
}

async function openSpider(setup: ThreadSetup): Promise<OpenSpider> {
  const { file, name, kind, overlaps, closing } = setup;
  adoptEnvironment(setup.env);
  if (setup.manifest !== undefined) await checkManifest(file, name, setup.manifest);
  const loaded = (await spidersIn(file)).find(({ spider }) => spider.name === name);
  if (loaded === undefined) throw new Error(`${file} no longer has a spider called "${name}".`);
  const own = setup.hasPageStore ? await Project.around(process.cwd()).settingsFor(loaded.spider, {}) : undefined;
  const settings = { ...setup.settings, pageStore: own?.pageStore ?? null };
  const beat = startBeats();
  const onNote = (note: string, entry?: LogRecord): void => post({ note, entry });
  const watchdog = new Watchdog({ loaded, timeoutMs: settings.callbackTimeoutMs, onNote });
  const start = { kind, isResumed: false, isWorker: true };
  loaded.spider.args = setup.args;
  const recorder = new SpiderRecorder(loaded.spider, { logLevel: settings.logLevel, onNote });
  await callHook(loaded, 'open', start);
  recorder.begin();
  const executor = new InlineExecutor(loaded, settings, { stopsAtTimeout: !overlaps });
  const fields = new FieldWatch(loaded.spider);
  const isKnown = buildLinkTest(listenForLinks(setup.linkChannel), settings.maxDepth);
  let pages: Pages | undefined;
  let lastBatch: Promise<unknown> = Promise.resolve();

  async function runTask(task: ThreadTask): Promise<CallbackOutput | MetaRefresh | null> {
    const { request } = task;
    if ('failure' in task) return executor.recover(request, task.failure);
    if ('response' in task) return executor.run(request, task.response, isKnown);
    if ('packed' in task) return executor.run(request, packedResponse(task.head, task.packed), isKnown);
    pages ??= openPages(settings.dataDir, 'read', settings.pageStore);
    const { runs, fingerprint } = task;
    // Most pages are the crawl's own.
    const response =
      pages.cache.getSync(runs[0] ?? -1, fingerprint) ?? (await firstStored(pages.cache, runs, fingerprint));
    return response !== undefined && isSuccess(response.status) ? executor.run(request, response, isKnown) : null;
  }

  async function runBatch({ tasks, progress }: ThreadBatch): Promise<ThreadResult[]> {
    const results: ThreadResult[] = [];
    Atomics.store(progress, THREAD_ID, threadId);
    for (const task of tasks) {
      if (Atomics.load(closing, 0) !== 0) break;
      beat();
      Atomics.store(progress, TASK_NUMBER, results.length + 1);
      const result = await runTask(task);
      Atomics.store(progress, TASK_NUMBER, 0);
      results.push(result === null || 'refreshTo' in result ? result : encodeOutput(result));
      fields.count();
    }
    return results;
  }

  return {
    run(batch) {
      if (overlaps) return runBatch(batch);
      const results = lastBatch.then(() => runBatch(batch));
      lastBatch = results.catch(() => {});
      return results;
    },
    async close() {
      await lastBatch;
      const changed = fields.look();
      await callHook(loaded, 'close', start).finally(() => (watchdog.close(), pages?.close()));
      return changed;
    },
  };
}

function reply<Value>(result: Promise<Value>): Promise<ThreadReply<Value>> {
  return result.then(
    (value) => ({ value }),
    (error: unknown) => ({ fault: messageOf(error), isUsage: error instanceof UsageError }),
  );
}

export function open(setup: ThreadSetup): Promise<ThreadReply<null>> {
  return reply((opened ??= openSpider(setup)).then(() => null));
}

/** A thread that replaces a dead one opens its spider for its first batch. */
export function run(batch: ThreadBatch): Promise<ThreadReply<ThreadResult[]>> {
  return reply((opened ??= openSpider(workerData as ThreadSetup)).then((spider) => spider.run(batch)));
}

/** Gives the names of the state that callbacks have changed. */
export async function close(): Promise<ThreadReply<string[]>> {
  const spider = await opened?.catch(() => undefined);
  const changed = await reply(spider?.close() ?? Promise.resolve([]));
  // The thread is ended next, and what the spider has printed would be lost.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  return changed;
}
