export interface Pace {
  readonly delayMs: number;
  readonly perHost: number;
  readonly concurrency: number;
  readonly timeoutMs: number;
}

/** What a host has asked for. It lasts across a resume. */
export interface ServerLimits {
  readonly crawlDelayMs: number;
  readonly pausedUntil: number;
}

const FAULTS_BEFORE_BACKOFF = 3;
const MAX_BACKOFF_DOUBLINGS = 3;
/** Gives the doubling something to work on where there is no delay. */
const LEAST_BACKOFF_GAP_MS = 25;
/** A block page is an answer too, so it takes a few in a row to show that the pace is right. */
const ANSWERS_PER_RECOVERY = 4;
const LEAST_SLOW_MS = 1000;
const SLOW_FACTOR = 3;
const LATEST_ANSWER_WEIGHT = 0.1;

/** When one host may be asked again, and how many requests it may have at once. */
export class DownloadSlot {
  inFlight: number = 0;
  /** Requests that were let through and are not yet on the wire. */
  unsent: number = 0;
  crawlDelayMs: number = 0;
  pausedUntil: number = 0;
  private limit: number;
  private faultsInARow: number = 0;
  /** How many more answers it takes to forget the host's blocks. */
  private blockDebt: number = 0;
  private typicalMs: number | undefined;

  constructor(
    private readonly pace: Pace,
    public lastSentAt: number,
  ) {
    this.limit = pace.perHost;
  }

  get opensAt(): number {
    return Math.max(this.lastSentAt + this.gapMs, this.pausedUntil);
  }

  /** A gap counts from the moment of sending, so while one request is still connecting the next must wait. */
  get hasRoom(): boolean {
    return this.inFlight < this.limit && (this.unsent === 0 || this.gapMs === 0);
  }

  /** It holds nothing against its host, so it can be forgotten once it is open and idle. */
  get isAtRest(): boolean {
    return this.faultsInARow === 0 && this.blockDebt === 0;
  }

  /** An answer that is slow for this host halves its concurrency. Any other wins back one request. */
  answered(elapsedMs: number): void {
    const typicalMs = this.typicalMs ?? elapsedMs;
    const isSlow = elapsedMs > Math.min(Math.max(LEAST_SLOW_MS, typicalMs * SLOW_FACTOR), this.pace.timeoutMs / 2);
    this.typicalMs = typicalMs + (elapsedMs - typicalMs) * LATEST_ANSWER_WEIGHT;
    this.faultsInARow = 0;
    this.blockDebt = Math.max(this.blockDebt - 1, 0);
    if (isSlow) this.halve();
    else this.limit = Math.min(this.limit + 1, this.pace.perHost);
  }

  faulted(): void {
    this.faultsInARow++;
    this.halve();
  }

  /** Each block doubles the gap. */
  blocked(): void {
    this.blockDebt = Math.min(this.blockDebt + ANSWERS_PER_RECOVERY, MAX_BACKOFF_DOUBLINGS * ANSWERS_PER_RECOVERY);
    this.halve();
  }

  private halve(): void {
    this.limit = Math.ceil(this.limit / 2);
  }

  private get gapMs(): number {
    const { delayMs } = this.pace;
    const forFaults = Math.min(this.faultsInARow - FAULTS_BEFORE_BACKOFF + 1, MAX_BACKOFF_DOUBLINGS);
    const doublings = Math.max(forFaults, Math.ceil(this.blockDebt / ANSWERS_PER_RECOVERY));
    const ownGapMs = doublings > 0 ? Math.max(delayMs, LEAST_BACKOFF_GAP_MS) * 2 ** doublings : delayMs;
    return Math.max(ownGapMs, this.crawlDelayMs);
  }
}
