import type { Job } from '../../engine/job.js';
import type { Remote } from '../../engine/remote.js';
import type { Outlet } from '../../scheduler/scheduler.js';
import { Postponed, type Turn } from '../../scheduler/slot-lease.js';
import type { ExchangeOptions } from '../../downloader/downloader.js';
import { DownloadError } from '../../downloader/faults.js';
import type { Failure } from '../../../document/request/request.js';
import type { Refresh } from '../../model/interfaces.js';
import type { Order, Outcome, Snapshot, Visit } from '../../model/queued-request.js';
import { errorCallbackOf } from '../../executor/inline-executor.js';
import { stateWarning } from '../../executor/thread-fields.js';
import type { Link } from '../link.js';
import { type Call, portable, portablePage, restoredPage, restoredResult } from '../protocol.js';
import { Errand } from './errand.js';
import type { Fleet } from './fleet.js';
import type { Session } from './session.js';
import { Strikes } from './strikes.js';

/** The engine's downloader and runner, whose work the fleet does. */
export class ClusterRemote implements Remote {
  onError: (error: unknown) => void = () => {};
  readonly outlet: Outlet;
  private readonly fleet: Fleet;
  private readonly expected: WeakMap<Turn, Visit> = new WeakMap();
  /** Pages whose callback is already running where they were downloaded. */
  private readonly begun: WeakMap<Snapshot, { readonly visit: Visit; readonly errand: Errand }> = new WeakMap();
  /** By request, for downloads that were lost with their worker. */
  private readonly strikes: Map<string, Strikes> = new Map();
  private downloads: number = 0;
  private readonly abandon: () => void = () => this.fleet.abandon();

  constructor(
    private readonly job: Job,
    private readonly link: Link,
    private readonly session: Session,
  ) {
    const fleet = (this.fleet = session.fleet);
    const room = (): number => fleet.spare + this.downloads;
    this.outlet = {
      get room(): number {
        return room();
      },
      onRoom: () => {},
      drain: () => fleet.drain(),
    };
    fleet.onRoom = () => this.outlet.onRoom();
    session.onError = (error) => this.onError(error);
  }

  expect(visit: Visit, turn: Turn): void {
    // Middleware runs here, and may change the page before its callback.
    if (this.job.loaded.spider.middleware.length === 0) this.expected.set(turn, visit);
  }

  async fetch(order: Order, { onSent, signal, named, keepFirst }: ExchangeOptions, turn: Turn): Promise<Snapshot> {
    signal?.addEventListener('abort', this.abandon);
    const expected = this.expected.get(turn);
    // The page of a URL with a password is copied on its way to the runner, and would not be known again.
    const visit = expected?.url === order.url ? expected : undefined;
    const key = `${order.method} ${order.url}`;
    const work = { order: portable(order), options: { named, keepFirst }, visit: visit && portable(visit) };
    const errand = new Errand(work, this.strikes.get(key)?.mustRunAlone ?? false, () => turn.isGood);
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
      const snapshot = restoredPage(news.page);
      if (news.goesOn && visit !== undefined) this.begun.set(snapshot, { visit, errand });
      return snapshot;
    }
    if (news.kind !== 'lost') throw new Postponed(0, wasSent);
    // It may have left at the last moment.
    turn.sent();
    // A robots.txt is too small to kill a worker, and must never be given up as if there were none.
    if (keepFirst !== undefined) throw new Postponed(0, true);
    const strikes = this.strikes.get(key) ?? new Strikes();
    this.strikes.set(key, strikes);
    if (this.fleet.isRunning) strikes.add(news.cause, errand.isAlone);
    throw new Postponed(0, true);
  }

  run(visit: Visit, snapshot: Snapshot): Promise<Outcome | Refresh> {
    const begun = this.begun.get(snapshot);
    if (begun?.visit === visit) this.begun.delete(snapshot);
    const callOf = (): Call => ({ visit: portable(visit), page: portablePage(snapshot) });
    return this.call(callOf, begun?.visit === visit ? begun.errand : undefined);
  }

  async recover(visit: Visit, failure: Failure): Promise<Outcome> {
    if (errorCallbackOf(this.job.loaded.spider, visit) === undefined) return { items: [], visits: [], failure };
    return (await this.call(() => ({ visit: portable(visit), failure }))) as Outcome;
  }

  async close(): Promise<void> {
    await this.session.close().finally(() => this.link.close());
    const { changedFields } = this.fleet;
    if (changedFields.size > 0) this.job.observer.note(stateWarning(this.job.loaded.spider, changedFields));
  }

  private async call(callOf: () => Call, begun?: Errand): Promise<Outcome | Refresh> {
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
