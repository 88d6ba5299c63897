/**
 * When a full collection finds no object of a class alive, V8 forgets the class's shape and throws away all the code
 * that was optimized for it, which would halve the speed of the next pages. So the objects of one small job are kept
 * for good. For the same reason their classes give every field a value from the start.
 */

const specimens: object[] = [];
let depth = 0;

/** Runs a small job, and keeps its result and each object that it passes to `markSpecimen`. */
export function keepSpecimens(job: () => object): true {
  depth++;
  try {
    specimens.push(job());
  } finally {
    depth--;
  }
  return true;
}

/** For an object that a job drops before it ends. */
export function markSpecimen<Value extends object>(value: Value): Value {
  if (depth > 0) specimens.push(value);
  return value;
}
