/** A neural network with one hidden layer, as `bench/extract/article/train.mjs` writes it. */

/** Takes the numbers that describe one thing after another, always in the same order. */
export class Features {
  private column: number = 0;

  constructor(
    private readonly row: Float64Array,
    private readonly take: (row: Float64Array, width: number) => void,
  ) {}

  /** The next number. Its scale doesn't matter. */
  put(value: number): void {
    this.row[this.column++] = value;
  }

  putFlag(flag: boolean): void {
    this.row[this.column++] = flag ? 1 : 0;
  }

  /** Leaves the next numbers as they were in the row before. */
  keep(count: number): void {
    this.column += count;
  }

  end(): void {
    this.take(this.row, this.column);
    this.column = 0;
  }
}

export interface NetworkWeights {
  /** By input: what is taken from it once it is compressed, and what the rest is multiplied by. */
  readonly centres: readonly number[];
  readonly scales: readonly number[];
  /** In units of `WEIGHT_UNIT`: a row for each input, and a last one of biases. */
  readonly hidden: readonly (readonly number[])[];
  /** In the same units: a weight for each hidden unit, and a bias. */
  readonly output: readonly number[];
}

export const WEIGHT_UNIT = 1 / 1000;

const MAX_DEVIATIONS = 4;

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** Evens out large counts as a logarithm would, in a fraction of the time. */
export function compress(value: number): number {
  const size = 4 * Math.sqrt(Math.sqrt(1 + Math.abs(value))) - 4;
  return value < 0 ? -size : size;
}

export function standardize(value: number, centre: number, scale: number): number {
  const deviations = (compress(value) - centre) * scale;
  return deviations > MAX_DEVIATIONS ? MAX_DEVIATIONS : deviations < -MAX_DEVIATIONS ? -MAX_DEVIATIONS : deviations;
}

/** Neighbouring blocks share most of their features, so only the inputs that changed are multiplied again. */
export class Network {
  private readonly centres: Float64Array;
  private readonly scales: Float64Array;
  private readonly hidden: Float64Array;
  private readonly output: Float64Array;
  private readonly row: Float64Array;
  private readonly previous: Float64Array;
  private readonly inputs: Float64Array;
  private readonly sums: Float64Array;
  /** Of the inputs that changed: by how much, and where their weights start. */
  private readonly changes: Float64Array;
  private readonly starts: Int32Array;

  constructor({ centres, scales, hidden, output }: NetworkWeights) {
    const width = centres.length;
    this.centres = Float64Array.from(centres);
    this.scales = Float64Array.from(scales);
    this.hidden = Float64Array.from(hidden.flat(), (weight) => weight * WEIGHT_UNIT);
    this.output = Float64Array.from(output, (weight) => weight * WEIGHT_UNIT);
    this.row = new Float64Array(width);
    this.previous = new Float64Array(width);
    this.inputs = new Float64Array(width);
    this.sums = new Float64Array(output.length - 1);
    this.changes = new Float64Array(width + 4);
    this.starts = new Int32Array(width + 4);
  }

  /** The log-odds of each row that `describe` writes. */
  score(describe: (features: Features) => void): number[] {
    const scores: number[] = [];
    this.previous.fill(NaN);
    this.inputs.fill(0);
    this.sums.set(this.hidden.subarray(-this.sums.length));
    describe(new Features(this.row, (_, width) => scores.push(this.scoreRow(width))));
    return scores;
  }

  private scoreRow(width: number): number {
    const { sums, output } = this;
    if (width !== this.row.length) throw new Error('The features have changed since the weights were trained.');
    this.addChanges(this.findChanges());
    let score = output[sums.length];
    for (let unit = 0; unit < sums.length; unit++) if (sums[unit] > 0) score += sums[unit] * output[unit];
    return score;
  }

  private findChanges(): number {
    const { row, previous, inputs, centres, scales, changes, starts } = this;
    const units = this.sums.length;
    let count = 0;
    // Without a branch, which would be mispredicted too often.
    for (let column = 0; column < row.length; column++) {
      starts[count] = column;
      count += +(row[column] !== previous[column]);
    }
    for (let at = 0; at < count; at++) {
      const column = starts[at];
      const input = standardize((previous[column] = row[column]), centres[column], scales[column]);
      changes[at] = input - inputs[column];
      inputs[column] = input;
      starts[at] = column * units;
    }
    for (let at = count; at < count + 4; at++) changes[at] = starts[at] = 0;
    return count;
  }

  private addChanges(count: number): void {
    const { hidden, sums, changes, starts } = this;
    for (let at = 0; at < count; at += 4) {
      const a = changes[at],
        b = changes[at + 1],
        c = changes[at + 2],
        d = changes[at + 3];
      const i = starts[at],
        j = starts[at + 1],
        k = starts[at + 2],
        l = starts[at + 3];
      for (let unit = 0; unit < sums.length; unit++) {
        sums[unit] += a * hidden[i + unit] + b * hidden[j + unit] + (c * hidden[k + unit] + d * hidden[l + unit]);
      }
    }
  }
}
