/** While the requests under way hold bodies of this size in all, no further large one is read into memory. */
const MAX_HELD_BYTES = 64 * 2 ** 20;
/** A smaller body never waits. */
export const LARGE_BODY_BYTES: number = 2 ** 20;
/** A holder may be waiting for one that waits here, as when a page that crashed must run alone. */
const STALL_MS = 10_000;

/** Resolves once a body of this size may be in memory. A later call for the same request corrects the size. */
export type Reserve = (bytes: number) => Promise<void>;

/** Counts the bodies that are in memory, from their download to the end of their callback. */
export class BodyBudget {
  private readonly held: Map<object, number> = new Map();
  private readonly waiting: Map<() => void, object> = new Map();
  private total: number = 0;
  private stall: NodeJS.Timeout | undefined;

  get heldBytes(): number {
    return this.total;
  }

  async reserve(holder: object, bytes: number): Promise<void> {
    const mayGrow = (this.held.get(holder) ?? 0) > LARGE_BODY_BYTES || bytes <= LARGE_BODY_BYTES;
    if (mayGrow || this.total < MAX_HELD_BYTES) return this.hold(holder, bytes);
    await new Promise<void>((resolve) => {
      this.waiting.set(() => (resolve(), this.set(holder, bytes)), holder);
      this.stall ??= setTimeout(() => this.admitNext(), STALL_MS);
    });
  }

  /** For a body that is in memory already. 0 ends the holding. */
  hold(holder: object, bytes: number): void {
    this.set(holder, bytes);
    if (this.waiting.size === 0) return;
    // One that was stopped while it waited is never woken.
    if (bytes === 0) for (const [admit, each] of this.waiting) if (each === holder) this.waiting.delete(admit);
    while (this.waiting.size > 0 && this.total < MAX_HELD_BYTES) this.admitNext();
    if (this.waiting.size === 0) this.restartStallTimer();
  }

  private set(holder: object, bytes: number): void {
    this.total += bytes - (this.held.get(holder) ?? 0);
    if (bytes === 0) this.held.delete(holder);
    else this.held.set(holder, bytes);
  }

  private admitNext(): void {
    const [admit] = this.waiting.keys();
    this.waiting.delete(admit);
    admit();
    this.restartStallTimer();
  }

  private restartStallTimer(): void {
    clearTimeout(this.stall);
    this.stall = this.waiting.size === 0 ? undefined : setTimeout(() => this.admitNext(), STALL_MS);
  }
}
