import { QueryError } from '../../util/errors.js';

const IDENTIFIER_START = /--|-?(?:[a-zA-Z_\0\x80-\uffff]|\\(?![\n\f\r]))/y;
const NAME_RUN = /[\w\0\x80-\uffff-]+/y;
const ESCAPE = /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\n\f\r])?|([^\n\f\r])|$)/iy;
const ESCAPED_NEWLINE = /\\(?:\r\n|[\n\f\r])/y;
const STRING_RUNS: Readonly<Record<string, RegExp>> = { '"': /[^"\\\n\f\r]+/y, "'": /[^'\\\n\f\r]+/y };
const SPACE = /[ \t\n\f\r]+/y;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

/** Reads the tokens of CSS Syntax that selectors use. */
export class Reader {
  at: number = 0;

  constructor(readonly query: string) {}

  get next(): string {
    return this.query.charAt(this.at);
  }

  fail(problem: string, at: number = this.at): never {
    throw new QueryError('CSS selector', problem, this.query, at);
  }

  /** Takes what a sticky pattern matches here. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.query);
    if (found !== null) this.at = pattern.lastIndex;
    return found;
  }

  sees(text: string): boolean {
    return this.query.startsWith(text, this.at);
  }

  take(text: string): boolean {
    const isNext = this.sees(text);
    if (isNext) this.at += text.length;
    return isNext;
  }

  expect(text: string): void {
    if (!this.take(text)) this.fail(`expected "${text}"`);
  }

  skipComments(): void {
    while (this.sees('/*')) {
      const end = this.query.indexOf('*/', this.at + 2);
      this.at = end === -1 ? this.fail('the comment has no end') : end + 2;
    }
  }

  /** Skips white space and comments. A comment alone doesn't count as space. */
  skipSpace(): boolean {
    let sawSpace = false;
    for (this.skipComments(); this.match(SPACE) !== null; this.skipComments()) sawSpace = true;
    return sawSpace;
  }

  identifier(): string | null {
    IDENTIFIER_START.lastIndex = this.at;
    return IDENTIFIER_START.test(this.query) ? this.nameChars() : null;
  }

  /** Any run of the characters that a name may hold, even an empty one. */
  nameChars(): string {
    let name = '';
    for (let run; (run = this.match(NAME_RUN)?.[0] ?? this.escape()) !== null;) name += run;
    return name.replaceAll('\0', '\ufffd');
  }

  string(): string | null {
    const { at, next: quote } = this;
    if (!this.take('"') && !this.take("'")) return null;
    let text = '';
    while (!this.take(quote)) {
      if (this.match(ESCAPED_NEWLINE) !== null) continue;
      text += this.match(STRING_RUNS[quote])?.[0] ?? this.escape() ?? this.fail('the string has no closing quote', at);
    }
    return text.replaceAll('\0', '\ufffd');
  }

  /** Moves to the next comma or closing parenthesis that isn't nested. */
  skipArgument(): void {
    const closers: string[] = [];
    for (this.skipComments(); this.next !== ''; this.skipComments()) {
      const { next } = this;
      if (closers.length === 0 && (next === ',' || next === ')')) return;
      if (this.string() !== null || this.escape() !== null) continue;
      if (next in CLOSERS) closers.push(CLOSERS[next]);
      else if (next === closers.at(-1)) closers.pop();
      this.at++;
    }
  }

  private escape(): string | null {
    const found = this.match(ESCAPE);
    if (found === null) return null;
    if (found[1] === undefined) return found[2] ?? '\ufffd';
    const code = Number.parseInt(found[1], 16);
    return code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? '\ufffd' : String.fromCodePoint(code);
  }
}
