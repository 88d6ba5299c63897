/** A neural network with one hidden layer, as `bench/extract/article/train.mjs` writes it. */
import { loadWasm } from '../../../util/wasm.js';
import { NetworkLimit, NetworkMemory } from './network-layout.js';

/** Takes the numbers that describe one thing after another, always in the same order. */
export class Features {
  private column: number = 0;

  constructor(
    private readonly row: Float32Array,
    private readonly take: (row: Float32Array, width: number) => void,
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

/** In standard deviations. */
export const INPUT_UNIT = 1 / 4;

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** Evens out large counts as a logarithm would, in a fraction of the time. It rounds as 32-bit floats do. */
export function compress(value: number): number {
  const size = Math.fround(4 * Math.fround(Math.sqrt(Math.fround(Math.sqrt(Math.fround(1 + Math.abs(value)))))) - 4);
  return value < 0 ? -size : size;
}

/** A value as a whole number of `INPUT_UNIT`s. A half goes to the even one. */
export function standardize(value: number, centre: number, scale: number): number {
  const steps = Math.fround(Math.fround(compress(value) - Math.fround(centre)) * Math.fround(scale / INPUT_UNIT));
  const bounded = steps > -NetworkLimit.Steps ? Math.min(NetworkLimit.Steps, steps) : -NetworkLimit.Steps;
  return Math.abs(bounded % 1) === 0.5 ? 2 * Math.round(bounded / 2) : Math.round(bounded);
}

interface NetworkExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly activate: (width: number, units: number) => number;
}

/** One instance serves every network, each of which copies its weights in before it scores. */
let shared: NetworkExports | undefined | null = null;

function sharedExports(): NetworkExports | undefined {
  if (shared === null) shared = loadWasm<NetworkExports>('network')?.({});
  return shared;
}

/** The weights as they lie in memory from `Centres` on. */
function pack({ centres, scales, hidden, output }: NetworkWeights): Uint8Array {
  const [width, units] = [centres.length, output.length - 1];
  if (width > NetworkLimit.Inputs || units > NetworkLimit.Units)
    throw new Error('The network is too large for its memory.');
  const pairs = Math.ceil(width / 2);
  const groups = Math.ceil(units / NetworkLimit.UnitGroup);
  const buffer = new ArrayBuffer(NetworkMemory.Hidden + 4 * groups * pairs * NetworkLimit.UnitGroup);
  new Float32Array(buffer, NetworkMemory.Centres).set(centres);
  new Float32Array(buffer, NetworkMemory.Scales).set(scales.map((scale) => scale / INPUT_UNIT));
  new Int32Array(buffer, NetworkMemory.Biases).set(hidden[width].map((bias) => bias / INPUT_UNIT));
  new Int32Array(buffer, NetworkMemory.Output).set(output.slice(0, units));
  const weights = new Int16Array(buffer, NetworkMemory.Hidden);
  for (let input = 0; input < width; input++) {
    for (let unit = 0; unit < units; unit++) {
      const pair = Math.floor(unit / NetworkLimit.UnitGroup) * pairs + (input >> 1);
      weights[2 * (pair * NetworkLimit.UnitGroup + (unit % NetworkLimit.UnitGroup)) + (input & 1)] =
        hidden[input][unit];
    }
  }
  return new Uint8Array(buffer, NetworkMemory.Centres);
}

/** What WebAssembly's `activate` gives, for where that is missing. */
function activate({ centres, scales, hidden, output }: NetworkWeights, row: Float32Array): number {
  const sums = hidden[row.length].map((bias) => bias / INPUT_UNIT);
  row.forEach((value, input) => {
    const steps = standardize(value, centres[input], scales[input]);
    for (let unit = 0; unit < sums.length; unit++) sums[unit] += steps * hidden[input][unit];
  });
  return sums.reduce((total, sum, unit) => total + Math.max(0, sum) * output[unit], 0);
}

export class Network {
  private readonly row: Float32Array;
  private readonly simd: NetworkExports | undefined;
  private readonly packed: Uint8Array;

  constructor(
    private readonly weights: NetworkWeights,
    usesSimd: boolean = true,
  ) {
    const { length } = weights.centres;
    this.simd = usesSimd ? sharedExports() : undefined;
    this.packed = pack(weights);
    this.row =
      this.simd === undefined
        ? new Float32Array(length)
        : new Float32Array(this.simd.memory.buffer, NetworkMemory.Row, length);
  }

  /** The log-odds of each row that `describe` writes. */
  score(describe: (features: Features) => void): number[] {
    const scores: number[] = [];
    if (this.simd !== undefined) new Uint8Array(this.simd.memory.buffer).set(this.packed, NetworkMemory.Centres);
    describe(new Features(this.row, (_, width) => scores.push(this.scoreRow(width))));
    return scores;
  }

  private scoreRow(width: number): number {
    const { simd, weights } = this;
    if (width !== this.row.length) throw new Error('The features have changed since the weights were trained.');
    const units = weights.output.length - 1;
    const total = simd === undefined ? activate(weights, this.row) : simd.activate(width, units);
    return (total * INPUT_UNIT * WEIGHT_UNIT + weights.output[units]) * WEIGHT_UNIT;
  }
}
