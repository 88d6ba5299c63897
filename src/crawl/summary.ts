import type { Failure } from '../model/visit.js';

/** What a run has done so far. */
export class Summary {
  /** Pages that reached a callback. */
  pages: number = 0;
  items: number = 0;
  readonly failures: Record<Failure['kind'], number> = { callback: 0, download: 0, status: 0, missing: 0 };

  /** No callback threw, and a start page could be had. */
  get succeeded(): boolean {
    return this.pages > 0 && this.failures.callback === 0;
  }
}
