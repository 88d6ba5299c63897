// Trains a `Network` for a weighted logistic loss, by AdamW with dropout on the inputs.
import {
  compress,
  Features,
  INPUT_UNIT,
  sigmoid,
  standardize,
  WEIGHT_UNIT,
} from '../../../build/document/extract/article/network.js';

/** A seeded generator of numbers from 0 up to 1 (xorshift). */
export function seededRandom(seed) {
  const state = Int32Array.of(Math.imul(seed + 1, 0x9e3779b1) || 1);
  return () => {
    state[0] ^= state[0] << 13;
    state[0] ^= state[0] >>> 17;
    state[0] ^= state[0] << 5;
    return (state[0] >>> 0) / 2 ** 32;
  };
}

const MAX_FEATURES = 500;

/** The rows of features that `describe` writes. */
export function record(describe) {
  const rows = [];
  describe(
    new Features(new Float32Array(MAX_FEATURES), (row, width) => rows.push(new Float32Array(row.subarray(0, width)))),
  );
  return rows;
}

export function replay(rows) {
  return (features) => {
    for (const row of rows) {
      for (let column = 0; column < row.length; column++) features.put(row[column]);
      features.end();
    }
  };
}

/** Gives a function that draws an index in proportion to its weight. */
function sampler(weights, random) {
  let total = 0;
  const totals = Float64Array.from(weights, (weight) => (total += weight));
  return () => {
    const wanted = random() * total;
    let [low, high] = [0, totals.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (totals[middle] > wanted) high = middle;
      else low = middle + 1;
    }
    return low;
  };
}

/** A rare flag has a small spread, and without a limit it would be blown up into a large input. */
const MIN_SPREAD = 0.15;

function findScales(sample) {
  const round = (value) => Number(value.toPrecision(3));
  const columns = Array.from(sample[0], (_, column) => sample.map((row) => compress(row[column])));
  const centres = columns.map((values) => round(values.reduce((sum, value) => sum + value) / values.length));
  const scales = columns.map((values, column) => {
    const variance = values.reduce((sum, value) => sum + (value - centres[column]) ** 2, 0) / values.length;
    return round(1 / Math.max(MIN_SPREAD, Math.sqrt(variance)));
  });
  return { centres, scales };
}

/** Adds one row's gradient. Inputs are taken four at a time, for speed. */
function addGradient({ values, starts, count }, target, weights, gradient, sums) {
  const units = sums.length;
  const output = weights.length - units - 1;
  sums.fill(0);
  for (let at = 0; at < count; at += 4) {
    const a = values[at],
      b = values[at + 1],
      c = values[at + 2],
      d = values[at + 3];
    const i = starts[at],
      j = starts[at + 1],
      k = starts[at + 2],
      l = starts[at + 3];
    for (let unit = 0; unit < units; unit++)
      sums[unit] += a * weights[i + unit] + b * weights[j + unit] + c * weights[k + unit] + d * weights[l + unit];
  }
  let score = weights[output + units];
  for (let unit = 0; unit < units; unit++) if (sums[unit] > 0) score += sums[unit] * weights[output + unit];
  const error = sigmoid(score) - target;
  gradient[output + units] += error;
  for (let unit = 0; unit < units; unit++) {
    if (sums[unit] <= 0) continue;
    gradient[output + unit] += error * sums[unit];
    const share = error * weights[output + unit];
    for (let at = 0; at < count; at++) gradient[starts[at] + unit] += values[at] * share;
  }
}

/** Leaves in `inputs` the part of a row that dropout spares, and the constant that carries the biases. */
function dropOut(row, dropout, units, random, inputs) {
  const { values, starts } = inputs;
  let count = 0;
  for (let column = 0; column <= row.length; column++) {
    values[count] = column < row.length ? row[column] / (1 - dropout) : 1;
    starts[count] = column * units;
    count += +(column === row.length || random() >= dropout);
  }
  values.fill(0, count, count + 4);
  inputs.count = count;
}

/** Each example has `rows`, and `targets` and `weights` for them. */
export function descend(examples, { units, steps, batch, rate, decay, dropout, seed = 0 }) {
  const random = seededRandom(seed);
  const [rows, targets, shares] = ['rows', 'targets', 'weights'].map((key) => examples.flatMap((one) => [...one[key]]));
  const draw = sampler(shares, random);
  const { centres, scales } = findScales(Array.from({ length: 10_000 }, () => rows[draw()]));
  const width = centres.length;
  const output = (width + 1) * units;
  const weights = Float64Array.from({ length: output + units + 1 }, (_, at) =>
    at < output ? (random() - 0.5) * Math.sqrt(3 / width) : (random() - 0.5) * Math.sqrt(12 / units),
  );
  const [gradient, means, squares] = [0, 0, 0].map(() => new Float64Array(weights.length));
  const inputs = { values: new Float64Array(width + 5), starts: new Int32Array(width + 5), count: 0 };
  const sums = new Float64Array(units);
  const standardized = rows.map(() => null);
  for (let step = 0; step < steps; step++) {
    gradient.fill(0);
    for (let drawn = 0; drawn < batch; drawn++) {
      const at = draw();
      const row = (standardized[at] ??= rows[at].map(
        (value, c) => standardize(value, centres[c], scales[c]) * INPUT_UNIT,
      ));
      dropOut(row, dropout, units, random, inputs);
      addGradient(inputs, targets[at], weights, gradient, sums);
    }
    const pace = rate * (1 - step / steps);
    const warmed = 1 - 0.99 ** (step + 1);
    for (let at = 0; at < weights.length; at++) {
      means[at] = 0.9 * means[at] + 0.1 * gradient[at];
      squares[at] = 0.99 * squares[at] + 0.01 * gradient[at] ** 2;
      const isBias = at === output + units || (at >= output - units && at < output);
      weights[at] -= pace * (means[at] / (Math.sqrt(squares[at] / warmed) + 1e-6) + (isBias ? 0 : decay * weights[at]));
    }
  }
  const whole = Array.from(weights, (weight) => Math.round(weight / WEIGHT_UNIT) || 0);
  const hidden = Array.from({ length: width + 1 }, (_, column) => whole.slice(column * units, (column + 1) * units));
  return { centres, scales, hidden, output: whole.slice(output) };
}
