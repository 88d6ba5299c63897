const NAMED_AT_MOST = 5;

const WORDINGS = {
  formula: 'text that a spreadsheet would run as a formula got an apostrophe before it',
  surrogate: "half of a surrogate pair, which UTF-8 can't hold, became U+FFFD",
  notXml: "characters that XML can't hold became U+FFFD, with the exact text in an attribute",
  newColumn: 'the header got new columns',
  decimalComma: 'numbers got a decimal comma, as the old rows have',
  mixed: 'values of several types are stored as JSON text',
  asText: 'values that are not text are stored as text, since the column holds text too',
  nul: "NUL, which PostgreSQL can't hold, became U+FFFD",
  longInteger: 'integers of over 15 digits, which Excel would round, are stored as text',
} as const;

/** Whatever a format had to do to the items, so that nothing is changed quietly. */
export class Warnings {
  private readonly fields: Map<keyof typeof WORDINGS, Set<string>> = new Map();
  private readonly others: string[] = [];

  onField(kind: keyof typeof WORDINGS, field: string): void {
    const named = this.fields.get(kind) ?? new Set();
    if (named.size <= NAMED_AT_MOST) named.add(field);
    this.fields.set(kind, named);
  }

  onFile(remark: string): void {
    this.others.push(remark);
  }

  /** The text in a form that UTF-8 can hold. */
  wellFormed(text: string, field: string): string {
    if (text.isWellFormed()) return text;
    this.onField('surrogate', field);
    return text.toWellFormed();
  }

  lines(): string[] {
    const onFields = Array.from(this.fields, ([kind, named]) => {
      const names = Array.from(named, (name, index) =>
        index < NAMED_AT_MOST ? JSON.stringify(name.slice(0, 60)) : '...',
      );
      return `${WORDINGS[kind]} (${names.join(', ')})`;
    });
    return [...this.others, ...onFields];
  }
}
