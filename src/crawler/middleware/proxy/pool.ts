import type { Clock } from '../../../util/clock.js';
import { RecentMap } from '../../../util/recent-map.js';

const LEAST_REST_MS = 500;
const LONGEST_REST_MS = 60_000;
/** A proxy that hangs holds up its host each time that it is tested, so it rests for longer than it took to fail. */
const REST_PER_WASTED_MS = 4;
const LONGEST_REST_PER_WASTED_MS = 20;
/** A host that has blocked an address seldom forgets it soon. */
const BLOCKED_REST_MS = 5 * 60_000;
const BLOCKS_REMEMBERED = 4096;
/** One failure of a proxy that has worked may be the site's, and must not cost a session its address. */
const FAILURES_TO_LEAVE = 2;

export interface PooledProxy {
  /** Its place in the list. */
  readonly index: number;
  /** Since it last worked. Those of requests that were sent together count as one. */
  failures: number;
  /** Why it last failed, if that was surely its own fault. It is then not used while it rests. */
  downBecause: string | undefined;
  restsUntil: number;
  hasWorked: boolean;
}

export interface ProxyNeeds {
  readonly host: string;
  /** The proxy of the request's session, or where a new session begins to look for one. */
  readonly first: number | undefined;
  /** Those through which the request has failed. */
  readonly tried: ReadonlySet<PooledProxy>;
  /** It can't be sent twice, so it must not be the one that tests a doubtful proxy. */
  readonly isUnsafe: boolean;
}

/** Takes turns among a list of proxies, and rests those that fail. */
export class ProxyPool {
  readonly proxies: readonly PooledProxy[];
  /** When each host last blocked each proxy. */
  private readonly blocks: RecentMap<number> = new RecentMap(BLOCKS_REMEMBERED);
  private turn: number = 0;

  constructor(
    size: number,
    private readonly clock: Clock,
    private readonly retryDelayMs: number,
  ) {
    this.proxies = Array.from({ length: size }, (_, index) => ({
      index,
      failures: 0,
      downBecause: undefined,
      restsUntil: 0,
      hasWorked: false,
    }));
  }

  /** Gives nothing while all are down and resting. A proxy that has rested is tested by one request, for `testMs`. */
  choose(needs: ProxyNeeds, testMs: number): PooledProxy | undefined {
    const { proxies } = this;
    const now = this.clock.now();
    const first = needs.first ?? this.turn;
    let best: PooledProxy | undefined;
    let least = Infinity;
    for (let step = 0; step < proxies.length && least > 0; step++) {
      const proxy = proxies[(first + step) % proxies.length];
      const cost = this.weigh(proxy, needs, now);
      if (cost < least) [best, least] = [proxy, cost];
    }
    if (best === undefined) return undefined;
    if (needs.first === undefined) this.turn = best.index + 1;
    if (best.failures > 0) best.restsUntil = now + testMs;
    return best;
  }

  worked(proxy: PooledProxy): void {
    Object.assign(proxy, { failures: 0, downBecause: undefined, restsUntil: 0, hasWorked: true });
  }

  /** `failuresBefore` is its count when the request chose it. */
  failed(proxy: PooledProxy, failuresBefore: number, downBecause: string | undefined, wastedMs: number = 0): void {
    if (proxy.failures === failuresBefore) proxy.failures++;
    const restMs =
      Math.max(this.retryDelayMs, LEAST_REST_MS, wastedMs * REST_PER_WASTED_MS) * 2 ** Math.max(proxy.failures - 1, 0);
    proxy.restsUntil =
      this.clock.now() + Math.min(restMs, Math.max(LONGEST_REST_MS, wastedMs * LONGEST_REST_PER_WASTED_MS));
    proxy.downBecause = downBecause;
  }

  /** The request told nothing of the proxy, so another may test it. */
  release(proxy: PooledProxy): void {
    proxy.restsUntil = Math.min(proxy.restsUntil, this.clock.now());
  }

  blocked(proxy: PooledProxy, host: string): void {
    this.blocks.set(`${proxy.index} ${host}`, this.clock.now());
  }

  /** 0 for one that is fit. The others serve only if there is no better. */
  private weigh(proxy: PooledProxy, { host, first, tried, isUnsafe }: ProxyNeeds, now: number): number {
    const { index, failures, downBecause, restsUntil, hasWorked } = proxy;
    const isResting = restsUntil > now;
    if (downBecause !== undefined && isResting) return Infinity;
    const blockedFor = (this.blocks.get(`${index} ${host}`) ?? -Infinity) + BLOCKED_REST_MS - now;
    // Of those that are blocked, the one that has waited longest goes first.
    if (blockedFor > 0) return 2 + blockedFor / BLOCKED_REST_MS + Number(failures > 0);
    if (index === first && hasWorked && downBecause === undefined && failures < FAILURES_TO_LEAVE) return 0;
    if (tried.has(proxy)) return failures > 0 ? 5 + failures : 1;
    const mayTest = !isResting && !isUnsafe && tried.size === 0 && (first === undefined || index === first);
    return failures === 0 || mayTest ? 0 : isResting ? 4.5 : 1.5;
  }
}
