/** How the shell shows values, so that no page's control characters reach the terminal. */
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { inspect } from 'node:util';
import { isNativeError } from 'node:util/types';
import { messageWithHint } from '../../crawler/spider/scrapy-names.js';
import { printable } from '../../util/printable.js';
import { say, showsColour, writeData } from '../terminal.js';

/** The frames of a stack would all be weir's or the REPL's. */
export function describeError(error: unknown): string {
  return printable(isNativeError(error) ? `${error.name}: ${messageWithHint(error)}` : inspect(error));
}

export function describeValue(value: unknown): string {
  const options = { depth: 4, breakLength: process.stdout.columns };
  const plain = inspect(value, options);
  // `inspect` escapes strings, but not an error's message. Among colour codes, a page's own couldn't be told apart.
  const isHarmless = printable(plain) === plain;
  return isHarmless && showsColour(process.stdout) ? inspect(value, { ...options, colors: true }) : printable(plain);
}

/** For a script's results: text as it is, and nothing left out. */
export function writeResult(value: unknown): void {
  if (value === undefined) return;
  const whole = { depth: null, maxArrayLength: null, maxStringLength: null };
  writeData(`${typeof value === 'string' ? value : inspect(value, whole)}\n`);
}

export function writingTo(write: (text: string) => void): Writable {
  return new Writable({
    decodeStrings: false,
    write(chunk: string | Buffer, _, done): void {
      write(String(chunk));
      done();
    },
  });
}

export function harmlessConsole(): Console {
  const stderr = writingTo((text) => say(text.replace(/\n$/, '')));
  return new Console({ stdout: writingTo(writeData), stderr, colorMode: false });
}
