/** A neural network with one hidden layer, as `bench/extract/article/train.mjs` writes it. */

/** Takes the numbers that describe one thing after another, always in the same order. */
export abstract class Features {
  /** The next number. Its scale doesn't matter. */
  abstract put(value: number): void;

  /** Ends a row. */
  abstract end(): void;

  putFlag(flag: boolean): void {
    this.put(flag ? 1 : 0);
  }
}

export interface NetworkWeights {
  /** By input: what is taken from its logarithm, and what the rest is multiplied by. */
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

export function compress(value: number): number {
  return value < 0 ? -Math.log(1 - value) : Math.log(1 + value);
}

export function standardize(value: number, centre: number, scale: number): number {
  return Math.max(-MAX_DEVIATIONS, Math.min(MAX_DEVIATIONS, (compress(value) - centre) * scale));
}

export class Network {
  readonly centres: Float64Array;
  readonly scales: Float64Array;
  readonly hidden: Float64Array;
  readonly output: Float64Array;

  constructor({ centres, scales, hidden, output }: NetworkWeights) {
    this.centres = Float64Array.from(centres);
    this.scales = Float64Array.from(scales);
    this.hidden = Float64Array.from(hidden.flat(), (weight) => weight * WEIGHT_UNIT);
    this.output = Float64Array.from(output, (weight) => weight * WEIGHT_UNIT);
  }

  /** The log-odds of each row that `describe` writes. */
  score(describe: (features: Features) => void): number[] {
    const scorer = new Scorer(this);
    describe(scorer);
    return scorer.scores;
  }
}

/** Neighbouring blocks share most of their features, so only the inputs that changed are multiplied again. */
class Scorer extends Features {
  readonly scores: number[] = [];
  private readonly row: Float64Array;
  private readonly previous: Float64Array;
  private readonly inputs: Float64Array;
  private readonly sums: Float64Array;
  private column: number = 0;

  constructor(private readonly network: Network) {
    super();
    const width = network.centres.length;
    this.row = new Float64Array(width);
    this.previous = new Float64Array(width).fill(NaN);
    this.inputs = new Float64Array(width);
    this.sums = network.hidden.slice(width * (network.output.length - 1));
  }

  put(value: number): void {
    this.row[this.column++] = value;
  }

  end(): void {
    const { row, previous, inputs, sums } = this;
    const { centres, scales, hidden, output } = this.network;
    if (this.column !== row.length) throw new Error('The features have changed since the weights were trained.');
    const units = sums.length;
    for (let column = 0; column < row.length; column++) {
      if (row[column] === previous[column]) continue;
      const input = standardize((previous[column] = row[column]), centres[column], scales[column]);
      const change = input - inputs[column];
      inputs[column] = input;
      for (let unit = 0, at = column * units; unit < units; unit++) sums[unit] += change * hidden[at + unit];
    }
    let score = output[units];
    for (let unit = 0; unit < units; unit++) if (sums[unit] > 0) score += sums[unit] * output[unit];
    this.scores.push(score);
    this.column = 0;
  }
}
