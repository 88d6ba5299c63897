import { QueryError } from '../../util/errors.js';

const NAME = String.raw`[\p{L}\p{Nl}_][\p{L}\p{M}\p{N}_.\u00b7-]*`;
const TOKEN = new RegExp(
  String.raw`[ \t\r\n]*(\d+(?:\.\d*)?|\.\d+|"[^"]*"|'[^']*'|\$?${NAME}(?::(?:${NAME}|\*))?|\.\.|::|//|[!<>]=|[^ \t\r\n]|$)`,
  'uy',
);

export function isName(token: string): boolean {
  return /^[\p{L}\p{Nl}_]/u.test(token);
}

export function queryError(query: string, problem: string, at: number): QueryError {
  return new QueryError('XPath expression', problem, query, at);
}

export class Tokens {
  /** The next token, which is empty at the end, and its offset. */
  next: string = '';
  at: number = 0;

  constructor(private readonly query: string) {
    this.advance();
  }

  fail(problem: string, at: number = this.at): never {
    throw queryError(this.query, problem, at);
  }

  /** The token after the next. */
  peek(): string {
    TOKEN.lastIndex = this.at + this.next.length;
    return TOKEN.exec(this.query)?.[1] ?? '';
  }

  advance(): string {
    const taken = this.next;
    this.next = this.peek();
    this.at = TOKEN.lastIndex - this.next.length;
    if (this.next === '"' || this.next === "'") this.fail('the string has no closing quote');
    return taken;
  }

  take(token: string): boolean {
    const isNext = this.next === token;
    if (isNext) this.advance();
    return isNext;
  }

  expect(token: string): void {
    if (!this.take(token)) this.fail(`expected "${token}"`);
  }

  string(): string | null {
    return /^["']/.test(this.next) ? this.advance().slice(1, -1) : null;
  }
}
