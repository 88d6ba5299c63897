/** State lies at fixed places in memory, where one instruction reaches it and TypeScript can too. */
import { Memory, Register } from '../layout';

export function read(register: Register): i32 {
  return load<i32>(usize(register) * 4);
}

export function write(register: Register, value: i32): void {
  store<i32>(usize(register) * 4, value);
}

export function inPage(at: usize): i32 {
  return i32(at) + read(Register.ToPage);
}

export function inWindow(offset: i32): usize {
  return usize(offset - read(Register.ToPage));
}

export function traitsOf(name: i32): usize {
  return usize(Memory.Traits) + (usize(min(name, Memory.PlainName)) << 4);
}
