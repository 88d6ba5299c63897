import type { Value } from './fields.js';
import type { Warnings } from './warnings.js';

/**
 * What a spreadsheet may run: a sign or its full-width form, after any white space, or a leading tab or CR. Text
 * that already has apostrophes before it gets one more, so that the escape can always be undone.
 */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(?:[.,]\d+)?$/;
/** Every usual delimiter is quoted, since a spreadsheet may split at another than the file's. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$|^$/;

export function escapeFormula(text: string): string {
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

export class CellWriter {
  constructor(
    private readonly delimiter: string,
    private readonly escapesFormulas: boolean,
    private readonly warnings: Warnings,
  ) {}

  /** Null is an empty cell, and empty text is `""`. */
  cell(value: Value, field: string, hasDecimalComma: boolean = false): string {
    if (value === null) return '';
    if (typeof value === 'object') return this.quoted(JSON.stringify(value));
    if (hasDecimalComma && typeof value === 'number' && !Number.isInteger(value)) {
      this.warnings.onField('decimalComma', field);
      return this.quotedForFile(String(value).replace('.', ','));
    }
    if (typeof value !== 'string') return String(value);
    const text = this.warnings.wellFormed(value, field);
    const inert = this.escapesFormulas ? escapeFormula(text) : text;
    if (inert !== text) this.warnings.onField('formula', field);
    return this.quoted(inert);
  }

  /** Readers skip a blank line, so a row of one empty cell is written as `""`. */
  row(cells: readonly string[]): string {
    return cells.join(this.delimiter) || '""';
  }

  private quoted(text: string): string {
    return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : this.quotedForFile(text);
  }

  /** Takes text that holds no quote. */
  private quotedForFile(text: string): string {
    return text.includes(this.delimiter) ? `"${text}"` : text;
  }
}
