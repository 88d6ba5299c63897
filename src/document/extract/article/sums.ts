import type { Box } from './layout.js';

/** Running totals of a number that each block has, so that the total of any box is one subtraction. */
export class Sums {
  private readonly totals: Float64Array;

  constructor(count: number, value: (block: number) => number) {
    const totals = new Float64Array(count + 1);
    for (let block = 0; block < count; block++) totals[block + 1] = totals[block] + value(block);
    this.totals = totals;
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
