import { QueryError } from '../model/errors.js';

const ESCAPE = String.raw`\\(?:[\da-fA-F]{1,6}(?:\r\n|[ \t\n\f\r])?|[^\n\f\r]|$)`;
const IDENTIFIER = new RegExp(
  String.raw`(?:--|-?(?:[a-zA-Z_\0\x80-\uffff]|${ESCAPE}))(?:[\w\0\x80-\uffff-]|${ESCAPE})*`,
  'y',
);
const STRING = new RegExp(String.raw`(["'])((?:(?!\1)[^\\\n\f\r]|${ESCAPE}|\\(?:\r\n|[\n\f\r]))*)\1`, 'y');
const SPACE = /(?:[ \t\n\f\r]|\/\*[^]*?\*\/)+/y;

function unescape(text: string): string {
  return text.replaceAll(
    /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\n\f\r])?|\r\n|[\n\f\r]|([^]))/gi,
    (_, hex?: string, char?: string) => {
      if (hex === undefined) return char ?? '';
      const code = Number.parseInt(hex, 16);
      return code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)
        ? '\ufffd'
        : String.fromCodePoint(code);
    },
  );
}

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

  take(text: string): boolean {
    const isNext = this.query.startsWith(text, this.at);
    if (isNext) this.at += text.length;
    return isNext;
  }

  expect(text: string): void {
    if (!this.take(text)) this.fail(`expected "${text}"`);
  }

  skipSpace(): boolean {
    return this.match(SPACE) !== null;
  }

  identifier(): string | null {
    const found = this.match(IDENTIFIER);
    return found === null ? null : unescape(found[0]);
  }

  string(): string | null {
    if (this.next !== '"' && this.next !== "'") return null;
    return unescape((this.match(STRING) ?? this.fail('the string has no closing quote'))[2]);
  }

  /** Moves to the next comma or closing parenthesis that isn't nested. */
  skipArgument(): void {
    for (let depth = 0; this.next !== '' && (depth > 0 || (this.next !== ',' && this.next !== ')'));) {
      if (this.match(STRING) !== null || this.match(IDENTIFIER) !== null) continue;
      if ('(['.includes(this.next)) depth++;
      else if (')]'.includes(this.next) && depth > 0) depth--;
      this.at++;
    }
  }
}
