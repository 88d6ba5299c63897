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
  /** In units of `WEIGHT_UNIT`: a row for each input, and a last one of biases. The rows' length is even. */
  readonly hidden: readonly (readonly number[])[];
  /** In the same units: a weight for each hidden unit, and a bias. */
  readonly output: readonly number[];
}

export const WEIGHT_UNIT = 1 / 1000;

/** In standard deviations. */
export const INPUT_UNIT = 1 / 4;

const MAX_STEPS = 16;

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** Evens out large counts as a logarithm would, in a fraction of the time. */
export function compress(value: number): number {
  const size = 4 * Math.sqrt(Math.sqrt(1 + Math.abs(value))) - 4;
  return value < 0 ? -size : size;
}

/** A value as a whole number of `INPUT_UNIT`s. Small changes vanish in the rounding, and so cost nothing. */
export function standardize(value: number, centre: number, scale: number): number {
  const steps = ((compress(value) - centre) * scale) / INPUT_UNIT;
  return steps > MAX_STEPS ? MAX_STEPS : steps < -MAX_STEPS ? -MAX_STEPS : ((steps + MAX_STEPS + 0.5) | 0) - MAX_STEPS;
}

/** Two hidden units share each double, as `low + high * PAIR`. Their sums are whole and far smaller, so it is exact. */
const PAIR = 2 ** 24;

/** Neighbouring blocks share most of their features, so only the inputs that changed are multiplied again. */
export class Network {
  private readonly centres: Float64Array;
  private readonly scales: Float64Array;
  private readonly hidden: Float64Array;
  private readonly output: Float64Array;
  private readonly row: Float64Array;
  private readonly previous: Float64Array;
  private readonly inputs: Int32Array;
  private readonly sums: Float64Array;
  /** Of the inputs that changed: by how much, and where their weights start. */
  private readonly changes: Float64Array;
  private readonly starts: Int32Array;

  constructor({ centres, scales, hidden, output }: NetworkWeights) {
    const width = centres.length;
    const flat = hidden.flat();
    this.centres = Float64Array.from(centres);
    this.scales = Float64Array.from(scales);
    this.hidden = Float64Array.from({ length: flat.length / 2 }, (_, at) => flat[2 * at] + flat[2 * at + 1] * PAIR);
    this.output = Float64Array.from(output, (weight) => weight * WEIGHT_UNIT);
    this.row = new Float64Array(width);
    this.previous = new Float64Array(width);
    this.inputs = new Int32Array(width);
    this.sums = new Float64Array((output.length - 1) / 2);
    this.changes = new Float64Array(width + 4);
    this.starts = new Int32Array(width + 4);
  }

  /** The log-odds of each row that `describe` writes. */
  score(describe: (features: Features) => void): number[] {
    const { sums, hidden } = this;
    const scores: number[] = [];
    this.previous.fill(NaN);
    this.inputs.fill(0);
    for (let at = 0; at < sums.length; at++) sums[at] = hidden[hidden.length - sums.length + at] / INPUT_UNIT;
    describe(new Features(this.row, (_, width) => scores.push(this.scoreRow(width))));
    return scores;
  }

  private scoreRow(width: number): number {
    const { sums, output } = this;
    if (width !== this.row.length) throw new Error('The features have changed since the weights were trained.');
    this.addChanges(this.findChanges());
    let score = 0;
    for (let at = 0; at < sums.length; at++) {
      const high = Math.floor(sums[at] / PAIR + 0.5);
      const low = sums[at] - high * PAIR;
      score += (low + Math.abs(low)) * output[2 * at] + (high + Math.abs(high)) * output[2 * at + 1];
    }
    return (score / 2) * INPUT_UNIT * WEIGHT_UNIT + output[output.length - 1];
  }

  /** It counts without branches, which would be mispredicted too often. */
  private findChanges(): number {
    const { row, previous, inputs, centres, scales, changes, starts } = this;
    const pairs = this.sums.length;
    let written = 0;
    for (let column = 0; column < row.length; column++) {
      starts[written] = column;
      written += +(row[column] !== previous[column]);
    }
    previous.set(row);
    let count = 0;
    for (let at = 0; at < written; at++) {
      const column = starts[at];
      const input = standardize(row[column], centres[column], scales[column]);
      changes[count] = input - inputs[column];
      starts[count] = column * pairs;
      count += +(input !== inputs[column]);
      inputs[column] = input;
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
      for (let pair = 0; pair < sums.length; pair++) {
        sums[pair] += a * hidden[i + pair] + b * hidden[j + pair] + (c * hidden[k + pair] + d * hidden[l + pair]);
      }
    }
  }
}
