import type { Failure } from '../../../document/request/request.js';
import { errorCallbackOf } from '../../executor/inline-executor.js';
import { LinkAnnouncer } from '../../executor/known-links.js';
import { CrashCount } from '../../executor/quarantine.js';
import { FetchError, Postponed } from '../../model/errors.js';
import type { CallbackOutput, Executor, LinkTest, MetaRefresh } from '../../model/executor.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import type { Spider } from '../../spider/spider.js';
import type { BodyStore } from '../../storage/body-store.js';
import { headOf, packedBodyOf } from '../../storage/packed-response.js';
import { type CallbackTask, unpackOutput, encodePage, encodeRequest } from '../protocol.js';
import type { TaskEnd, TaskQueue } from './task-queue.js';

/** Throws once the page is to be given up. */
export function countCrash(crashes: CrashCount, cause: string, isToBlame: boolean): void {
  crashes.add(isToBlame);
  if (!crashes.isGivenUp) return;
  const message = `workers failed ${crashes.total} times on this page. The last time, ${cause}`;
  throw new FetchError('crash', message, 'a worker died');
}

/** Runs callbacks on workers. One that is lost runs again: its output counts only once the engine has committed it. */
export class RemoteExecutor implements Executor {
  /** Pages whose callback is already running where they were downloaded. */
  readonly begun: WeakMap<StoredResponse, { readonly request: QueuedRequest; readonly end: Promise<TaskEnd> }> =
    new WeakMap();
  private readonly links: LinkAnnouncer = new LinkAnnouncer((json) => this.tasks.announce(json));

  constructor(
    private readonly tasks: TaskQueue,
    private readonly spider: Spider,
    private readonly bodies: BodyStore,
  ) {}

  run(request: QueuedRequest, response: StoredResponse, isKnown?: LinkTest): Promise<CallbackOutput | MetaRefresh> {
    const begun = this.begun.get(response);
    const end = begun?.request === request ? begun.end : undefined;
    if (end !== undefined) this.begun.delete(response);
    const buildTask = async (): Promise<CallbackTask> => ({
      request: encodeRequest(request),
      page: encodePage(await this.load(response)),
    });
    return this.call(request, buildTask, end, isKnown);
  }

  async recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput> {
    if (errorCallbackOf(this.spider, request) === undefined) return { items: [], requests: [], failure };
    return (await this.call(request, () => ({ request: encodeRequest(request), failure }))) as CallbackOutput;
  }

  /** Reads a body that its worker put in the page store, since the next worker may not reach that. */
  private async load(response: StoredResponse): Promise<StoredResponse> {
    const packed = packedBodyOf(response);
    if (packed?.isStored !== true) return response;
    const body = await this.bodies.get(packed.hash);
    // The cache lacks the page too, so the next try downloads it.
    if (body === undefined) throw new Postponed();
    return { ...headOf(response), body };
  }

  private async call(
    request: QueuedRequest,
    buildTask: () => CallbackTask | Promise<CallbackTask>,
    begun?: Promise<TaskEnd>,
    isKnown?: LinkTest,
  ): Promise<CallbackOutput | MetaRefresh> {
    const crashes = new CrashCount();
    const send = async (): Promise<TaskEnd> =>
      this.tasks.add({ ...(await buildTask()), isAlone: crashes.mustRunAlone }).end;
    for (let end = await (begun ?? send()); ; end = await send()) {
      if (end.kind === 'output') return unpackOutput(end.output, request, this.links.watch(isKnown));
      if (end.kind === 'withdrawn' || (end.kind === 'lost' && this.tasks.isStopping)) throw new Postponed();
      if (end.kind === 'lost' || end.kind === 'crash') countCrash(crashes, end.cause, end.isToBlame);
    }
  }
}
