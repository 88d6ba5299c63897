/** Every control character but the tab and the line feed. Text from a page must not drive the terminal. */
const CONTROL = /[^\P{Cc}\t\n]/gu;

export function printable(text: string): string {
  return text.replaceAll(CONTROL, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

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
