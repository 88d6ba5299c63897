/** The first of the integers from `low` up to `high` that `isReached`, or `high`. Once true, it must stay true. */
export function firstWhere(low: number, high: number, isReached: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isReached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How many of the ascending `numbers` are less than `limit`. */
export function countBelow(numbers: ArrayLike<number>, limit: number): number {
  return firstWhere(0, numbers.length, (index) => numbers[index] >= limit);
}
