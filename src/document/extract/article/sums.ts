import type { Box } from './layout.js';

/** Running totals of a number that each block has, so that the total of any box is one subtraction. */
export class Sums {
  // Starting as a fraction keeps V8 to one kind of array.
  private readonly totals: number[] = [-0];

  /** Adds the next block's number. */
  add(value: number): void {
    this.totals.push(this.total + value);
  }

  get total(): number {
    return this.totals[this.totals.length - 1];
  }

  before(block: number): number {
    return this.totals[block];
  }

  between(first: number, end: number): number {
    return this.totals[end] - this.totals[first];
  }

  within({ first, end }: Box): number {
    return this.totals[end] - this.totals[first];
  }
}
