import type { Failure } from '../../../document/request/request.js';
import type { ExchangeOptions } from '../../downloader/downloader.js';
import { DownloadError } from '../../downloader/faults.js';
import type { Job } from '../../engine/job.js';
import type { Remote } from '../../engine/remote.js';
import { errorCallbackOf } from '../../executor/inline-executor.js';
import { stateWarning } from '../../executor/thread-fields.js';
import { Postponed } from '../../model/errors.js';
import type { CallbackOutput, MetaRefresh } from '../../model/executor.js';
import type { DownloadRequest, QueuedRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import type { Outlet } from '../../scheduler/scheduler.js';
import type { SlotLease } from '../../scheduler/slot-lease.js';
import type { Link } from '../link.js';
import { type CallbackTask, portable, portablePage, restoredPage, restoredResult } from '../protocol.js';
import { Errand } from './errand.js';
import type { Fleet } from './fleet.js';
import type { CoordinatorSession } from './session.js';
import { Strikes } from './strikes.js';

/** The engine's downloader and runner, whose work the fleet does. */
export class ClusterRemote implements Remote {
  readonly outlet: Outlet;
  private readonly fleet: Fleet;
  private readonly expected: WeakMap<SlotLease, QueuedRequest> = new WeakMap();
  /** Pages whose callback is already running where they were downloaded. */
  private readonly begun: WeakMap<StoredResponse, { readonly request: QueuedRequest; readonly errand: Errand }> =
    new WeakMap();
  /** By request, for downloads that were lost with their worker. */
  private readonly strikes: Map<string, Strikes> = new Map();
  private downloads: number = 0;
  private readonly abandon: () => void = () => this.fleet.abandon();

  constructor(
    private readonly job: Job,
    private readonly link: Link,
    private readonly session: CoordinatorSession,
  ) {
    const fleet = (this.fleet = session.fleet);
    const room = (): number => fleet.spare + this.downloads;
    this.outlet = {
      get room(): number {
        return room();
      },
      drain: () => fleet.drain(),
    };
    fleet.onRoom = () => job.signals.emit('wake');
    session.onError = (error) => job.signals.emit('fault', error);
  }

  expect(request: QueuedRequest, lease: SlotLease): void {
    // Middleware runs here, and may change the page before its callback.
    if (this.job.loaded.spider.middleware.length === 0) this.expected.set(lease, request);
  }

  async fetch(
    order: DownloadRequest,
    { onSent, signal, named, keepFirst }: ExchangeOptions,
    lease: SlotLease,
  ): Promise<StoredResponse> {
    signal?.addEventListener('abort', this.abandon);
    const expected = this.expected.get(lease);
    // The page of a URL with a password is copied on its way to the runner, and would not be known again.
    const request = expected?.url === order.url ? expected : undefined;
    const key = `${order.method} ${order.url}`;
    const work = { order: portable(order), options: { named, keepFirst }, request: request && portable(request) };
    const errand = new Errand(work, this.strikes.get(key)?.mustRunAlone ?? false, () => lease.isGood);
    this.downloads++;
    let news = await this.fleet.add(errand).next();
    const wasSent = news.kind === 'sent';
    if (wasSent) {
      onSent?.();
      news = await errand.next();
    }
    this.downloads--;
    if (news.kind === 'page' || news.kind === 'fault') this.strikes.delete(key);
    if (news.kind === 'fault') throw new DownloadError(news.fault);
    if (news.kind === 'page') {
      const response = restoredPage(news.page);
      if (news.goesOn && request !== undefined) this.begun.set(response, { request, errand });
      return response;
    }
    if (news.kind !== 'lost') throw new Postponed(0, wasSent);
    // It may have left at the last moment.
    lease.sent();
    // A robots.txt is too small to kill a worker, and must never be given up as if there were none.
    if (keepFirst !== undefined) throw new Postponed(0, true);
    const strikes = this.strikes.get(key) ?? new Strikes();
    this.strikes.set(key, strikes);
    if (this.fleet.isRunning) strikes.add(news.cause, errand.isAlone);
    throw new Postponed(0, true);
  }

  run(request: QueuedRequest, response: StoredResponse): Promise<CallbackOutput | MetaRefresh> {
    const begun = this.begun.get(response);
    if (begun?.request === request) this.begun.delete(response);
    const callOf = (): CallbackTask => ({ request: portable(request), page: portablePage(response) });
    return this.call(callOf, begun?.request === request ? begun.errand : undefined);
  }

  async recover(request: QueuedRequest, failure: Failure): Promise<CallbackOutput> {
    if (errorCallbackOf(this.job.loaded.spider, request) === undefined) return { items: [], requests: [], failure };
    return (await this.call(() => ({ request: portable(request), failure }))) as CallbackOutput;
  }

  async close(): Promise<void> {
    await this.session.close().finally(() => this.link.close());
    const { changedFields } = this.fleet;
    if (changedFields.size > 0) this.job.signals.emit('note', stateWarning(this.job.loaded.spider, changedFields));
  }

  private async call(callOf: () => CallbackTask, begun?: Errand): Promise<CallbackOutput | MetaRefresh> {
    const strikes = new Strikes();
    const send = (): Errand => this.fleet.add(new Errand(callOf(), strikes.mustRunAlone));
    for (let errand = begun ?? send(); ; errand = send()) {
      const news = await errand.next();
      if (news.kind === 'result') return restoredResult(news.result);
      if (news.kind === 'withdrawn' || (news.kind === 'lost' && !this.fleet.isRunning)) throw new Postponed();
      if (news.kind === 'lost') strikes.add(news.cause, errand.isAlone);
      if (news.kind === 'crash') strikes.add(news.cause, errand.isAlone || news.isToBlame);
    }
  }
}
