import { printable } from '../model/printable.js';

/** Writes a line of a report to standard output, with its control characters spelt out. */
export function print(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** Writes a page's own text to standard output: exactly to a pipe or a file, and made harmless to a terminal. */
export function writeData(text: string): void {
  // A lone CR could hide what came before it, and that of a CRLF hides nothing.
  process.stdout.write(process.stdout.isTTY ? printable(text.replaceAll('\r\n', '\n')) : text);
}

/** Writes a line of anything else to standard error. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** NO_COLOR wins even over FORCE_COLOR, which Node would prefer. */
export function showsColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && stream.hasColors();
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A word as it must be typed to a POSIX shell, for the commands that weir suggests. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
