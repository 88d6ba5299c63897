/** Every control character but the tab and the line feed. Text from a page must not drive the terminal. */
const CONTROL = /[^\P{Cc}\t\n]/gu;

export function printable(text: string): string {
  return text.replaceAll(CONTROL, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
