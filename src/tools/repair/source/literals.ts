/** Finds and writes the string literals that queries are made of. */
import { parseExpressionAt } from 'acorn';
import { visible } from '../../../util/printable.js';
import type { SpiderFiles } from './spider-files.js';

/** A string that starts at any quote. Some are none, as in a comment, and those never reach a query. */
const STRING = /(?=('(?:[^'\\\n]|\\[^]\n?)*'|"(?:[^"\\\n]|\\[^]\n?)*"|`(?:[^`\\]|\\[^])*`))/g;

export interface QueryLiteral {
  readonly file: string;
  /** In bytes, without the quotes. */
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly quote: string;
  readonly value: string;
}

function readValue(written: string): string | undefined {
  if (!/[\\\r]/.test(written)) return written.slice(1, -1);
  try {
    const node = parseExpressionAt(written, 0, { ecmaVersion: 'latest' });
    if (node.type === 'TemplateLiteral')
      return node.expressions.length === 0 ? (node.quasis[0].value.cooked ?? undefined) : undefined;
    return node.type === 'Literal' ? String(node.value) : undefined;
  } catch {
    return undefined;
  }
}

export function countLines(content: Buffer, end: number): number {
  return content.toString('latin1', 0, end).split('\n').length;
}

export function findLiterals({ contents }: SpiderFiles, values: ReadonlySet<string>): QueryLiteral[] {
  return [...contents].flatMap(([file, content]) =>
    Array.from(content.toString('latin1').matchAll(STRING)).flatMap(({ 1: { length, 0: quote }, index }) => {
      const value = readValue(content.toString('utf8', index, index + length));
      if (value === undefined || !values.has(value)) return [];
      return { file, start: index + 1, end: index + length - 1, line: countLines(content, index), quote, value };
    }),
  );
}

/** The same query with the other kind of quote in it, where that saves escapes. */
export function fitQuotes(query: string, { quote }: QueryLiteral): string {
  return quote === '"' && !/['\\]/.test(query) ? query.replaceAll('"', "'") : query;
}

/** What goes between a literal's quotes. Nothing in it can end the string, or hide from whoever reads the diff. */
export function escapeLiteral(text: string, { quote }: QueryLiteral): string {
  return visible(text.replaceAll(quote === '`' ? /[\\`]|\$(?=\{)/g : new RegExp(`[\\\\${quote}]`, 'g'), '\\$&'));
}
