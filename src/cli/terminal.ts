import { printable } from '../model/printable.js';

/** Writes a line of data to standard output. */
export function print(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** Writes a line of anything else to standard error. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}
