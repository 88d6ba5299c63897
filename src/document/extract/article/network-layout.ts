/** What the network's WebAssembly and TypeScript agree on. Both are compiled against this file. */

export const enum NetworkLimit {
  Inputs = 256,
  Units = 48,
  /** The hidden units are summed so many at a time. */
  UnitGroup = 12,
  /** A standardized input lies between this and its negative. */
  Steps = 16,
}

/** Byte offsets in a memory of one page. All from `Centres` on is a network's own. */
export const enum NetworkMemory {
  /** 32-bit floats, and the same as 16-bit steps. */
  Row = 0x400,
  Steps = Row + 4 * NetworkLimit.Inputs,
  /** 32-bit integers by hidden unit. */
  Sums = Steps + 2 * NetworkLimit.Inputs,
  /** 32-bit floats by input. */
  Centres = 0x1000,
  Scales = Centres + 4 * NetworkLimit.Inputs,
  /** 32-bit integers by hidden unit. */
  Biases = Scales + 4 * NetworkLimit.Inputs,
  Output = Biases + 4 * NetworkLimit.Units,
  /** 16-bit integers: by group of units, by pair of inputs, by unit, and then by input. */
  Hidden = Output + 4 * NetworkLimit.Units,
}
