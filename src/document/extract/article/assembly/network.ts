/** The arithmetic of `network.ts`, in AssemblyScript. It gives the very same numbers. */
import { NetworkLimit, NetworkMemory } from '../network-layout';

function standardize(width: usize): void {
  const one = f32x4.splat(1);
  const four = f32x4.splat(4);
  const sign = f32x4.splat(-0);
  const most = f32x4.splat(f32(NetworkLimit.Steps));
  const least = f32x4.neg(most);
  // A float this large has no fraction, so adding it leaves the nearest whole number in the low bits.
  const rounder = f32x4.splat(12582912);
  for (let at: usize = 0; at < 4 * width; at += 16) {
    const value = v128.load(at + NetworkMemory.Row);
    const root = f32x4.sqrt(f32x4.sqrt(f32x4.add(one, v128.andnot(value, sign))));
    const compressed = v128.xor(f32x4.sub(f32x4.mul(four, root), four), v128.and(value, sign));
    const centred = f32x4.sub(compressed, v128.load(at + NetworkMemory.Centres));
    const steps = f32x4.mul(centred, v128.load(at + NetworkMemory.Scales));
    const whole = i32x4.sub(f32x4.add(f32x4.pmin(most, f32x4.pmax(least, steps)), rounder), rounder);
    v128.store64_lane((at >> 1) + NetworkMemory.Steps, i16x8.narrow_i32x4_s(whole, whole), 0);
  }
}

/** The sum over the hidden units of their activation times their weight, for the row in memory. */
export function activate(width: usize, units: usize): f64 {
  standardize(width);
  let weights: usize = NetworkMemory.Hidden;
  for (let group: usize = 0; group < 4 * units; group += 4 * NetworkLimit.UnitGroup) {
    let first = v128.load(group + NetworkMemory.Biases);
    let second = v128.load(group + NetworkMemory.Biases, 16);
    let third = v128.load(group + NetworkMemory.Biases, 32);
    for (let at: usize = 0; at < 2 * width; at += 4, weights += 4 * NetworkLimit.UnitGroup) {
      const pair = v128.load32_splat(at + NetworkMemory.Steps);
      first = i32x4.add(first, i32x4.dot_i16x8_s(pair, v128.load(weights)));
      second = i32x4.add(second, i32x4.dot_i16x8_s(pair, v128.load(weights, 16)));
      third = i32x4.add(third, i32x4.dot_i16x8_s(pair, v128.load(weights, 32)));
    }
    const zero = i32x4.splat(0);
    v128.store(group + NetworkMemory.Sums, i32x4.max_s(first, zero));
    v128.store(group + NetworkMemory.Sums, i32x4.max_s(second, zero), 16);
    v128.store(group + NetworkMemory.Sums, i32x4.max_s(third, zero), 32);
  }
  let total: i64 = 0;
  for (let at: usize = 0; at < 4 * units; at += 4)
    total += i64(load<i32>(at + NetworkMemory.Sums)) * i64(load<i32>(at + NetworkMemory.Output));
  return f64(total);
}
