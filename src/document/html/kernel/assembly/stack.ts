/** The elements that one call of `build` has open. The lowest entry stands for the element that was current before. */
import { Namespace } from '../../../tree/layout';
import { Memory, Register, Role } from '../layout';
import { Byte, byteAt } from './bytes';
import { endElement } from './nodes';
import { read, write } from './registers';

export type Entry = usize;

export const OUTSIDE: Entry = Memory.Stack;
const ENTRY_SIZE: usize = 16;
/** No end tag is matched by its spelling if the name is as long as this. */
export const UNSPELLED: usize = 17;

const enum Field {
  Node = 0,
  Conditions = 4,
  NameStart = 8,
  NameLength = 12,
  Role = 13,
  Namespace = 14,
}

export function top(): Entry {
  return usize(read(Register.Top));
}

export function below(entry: Entry): Entry {
  return entry - ENTRY_SIZE;
}

export function clear(): void {
  write(Register.Top, i32(below(OUTSIDE)));
}

export function push(node: i32, role: Role, namespace: Namespace, conditions: i32, name: usize, length: usize): void {
  const entry = top() + ENTRY_SIZE;
  write(Register.Top, i32(entry));
  store<i32>(entry, node, Field.Node);
  store<i32>(entry, conditions, Field.Conditions);
  store<usize>(entry, name, Field.NameStart);
  store<u8>(entry, min(length, UNSPELLED), Field.NameLength);
  store<u8>(entry, role, Field.Role);
  store<u8>(entry, namespace, Field.Namespace);
}

export function pop(): void {
  const entry = top();
  write(Register.Top, i32(below(entry)));
  endElement(nodeOf(entry));
}

export function nodeOf(entry: Entry): i32 {
  return load<i32>(entry, Field.Node);
}

export function conditionsIn(entry: Entry): i32 {
  return load<i32>(entry, Field.Conditions);
}

export function roleOf(entry: Entry): Role {
  return load<u8>(entry, Field.Role);
}

export function namespaceOf(entry: Entry): Namespace {
  return load<u8>(entry, Field.Namespace);
}

export function nameLengthOf(entry: Entry): usize {
  return load<u8>(entry, Field.NameLength);
}

/** Whether the entry's name, as its start tag spelled it, lies at `at` with a `>` after it. */
export function isSpelledAt(entry: Entry, at: usize): bool {
  const same = i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(load<usize>(entry, Field.NameStart))));
  const length = nameLengthOf(entry);
  return (u32(usize(ctz(~same)) < length) | (byteAt(at + length) ^ Byte.GreaterThan)) === 0;
}
