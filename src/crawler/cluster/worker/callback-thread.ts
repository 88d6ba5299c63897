/** The thread that holds a worker's copy of the spider. Async callbacks overlap here, as in a crawl on one machine. */
import { parentPort, workerData } from 'node:worker_threads';
import { openOnWorker } from '../../engine/lifecycle.js';
import { startHeartbeat } from '../../executor/heartbeat.js';
import { InlineExecutor } from '../../executor/inline-executor.js';
import { manifestOf } from '../../executor/manifest.js';
import { spidersIn } from '../../executor/project.js';
import { FieldWatch } from '../../executor/thread-fields.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import { type CallbackTask, portableResult, restored, restoredPage } from '../protocol.js';
import type { FromSpider, Opening, SpiderThreadData, ToSpider } from './spider-thread.js';

interface Opened {
  call(id: number, call: CallbackTask): Promise<void>;
  close(): Promise<void>;
}

const post = (message: FromSpider): void => parentPort?.postMessage(message);
const { file, name, pulse } = workerData as SpiderThreadData;
startHeartbeat(pulse);
const manifest = await manifestOf(file);
const loaded = (await spidersIn(file)).find(({ spider }) => spider.name === name);

async function open({ args, kind, settings }: Opening): Promise<Opened> {
  if (loaded === undefined) throw new Error(`${file} no longer has a spider called "${name}"`);
  const ids = new WeakMap<QueuedRequest, number>();
  const closeSpider = await openOnWorker({ loaded, args, settings }, kind, {
    onNote: (line) => post({ kind: 'note', line }),
    onSpin: ({ description, call }) =>
      post({ kind: 'spin', cause: `${description} (callbackTimeoutMs)`, id: call && ids.get(call.request) }),
  });
  const executor = new InlineExecutor(loaded, settings);
  const fields = new FieldWatch(loaded.spider);
  post({ kind: 'opened' });
  return {
    async call(id, call) {
      post({ kind: 'begun', id });
      const request = restored<QueuedRequest>(call.request);
      ids.set(request, id);
      const result = await ('page' in call
        ? executor.run(request, restoredPage(call.page))
        : executor.recover(request, call.failure));
      fields.count();
      post({ kind: 'result', id, result: portableResult(result) });
    },
    async close() {
      post({ kind: 'fields', changed: fields.look() });
      await closeSpider();
      post({ kind: 'closed' });
    },
  };
}

let opened: Opened | undefined;

// A rejection ends the thread, and `SpiderThread` tells why.
parentPort?.on('message', (message: ToSpider) => {
  if (message.kind === 'open') void open(message.opening).then((spider) => (opened = spider));
  else if (message.kind === 'call') void opened?.call(message.id, message.call);
  else void opened?.close();
});
post({ kind: 'loaded', manifest });
