import PQueue from 'p-queue';

/**
 * Limits the requests under way. Each needs a running task of p-queue, and hands that on to a later request when it ends,
 * because a new task for each would slow a reparse by about 7%. The other requests wait on disk, so at most one task waits.
 */
export class WorkLimit {
  underWay: number = 0;
  private readonly queue: PQueue;
  /** What ends each running task. */
  private readonly tasks: (() => void)[] = [];
  private isClosed: boolean = false;

  /** `onRoom` is told whenever another request may begin. */
  constructor(
    concurrency: number,
    private readonly onRoom: () => void,
  ) {
    this.queue = new PQueue({ concurrency });
  }

  get isReached(): boolean {
    return this.underWay >= this.queue.concurrency;
  }

  /** Whether a request may `begin` now. */
  findRoom(): boolean {
    const { queue, tasks } = this;
    if (this.underWay === tasks.length && queue.size === 0)
      void queue.add(() => new Promise<void>((end) => (tasks.push(end), this.onRoom())));
    return this.underWay < tasks.length;
  }

  begin(): void {
    this.underWay++;
  }

  end(): void {
    this.underWay--;
    this.endSpareTasks();
    this.onRoom();
  }

  lowerTo(concurrency: number): void {
    if (concurrency >= this.queue.concurrency) return;
    this.queue.concurrency = concurrency;
    this.endSpareTasks();
  }

  /** Resolves once no request is under way. */
  close(): Promise<void> {
    this.isClosed = true;
    this.queue.clear();
    this.endSpareTasks();
    return this.queue.onIdle();
  }

  private endSpareTasks(): void {
    const kept = Math.max(this.underWay, this.isClosed ? 0 : this.queue.concurrency);
    while (this.tasks.length > kept) this.tasks.pop()?.();
  }
}
