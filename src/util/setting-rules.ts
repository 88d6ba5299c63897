/** How settings are checked. Each layer declares its own, and `spider/settings.ts` gathers them. */

export interface Rule<Value> {
  readonly fallback: Value;
  /** Completes "must be ...". */
  readonly expected: string;
  /** Takes a value from code, or text from `-s` or a variable. Gives `undefined` for a bad one. */
  readonly read: (value: unknown) => Value | undefined;
  /** The value may hold a password, so an error must not repeat it. */
  readonly secret?: true;
}

export function wholeNumber(fallback: number, least: number): Rule<number> {
  const read = (value: unknown): number | undefined => {
    const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
    return typeof number === 'number' && Number.isSafeInteger(number) && number >= least ? number : undefined;
  };
  return { fallback, expected: `a whole number, ${least} or more`, read };
}

export function text(fallback: string): Rule<string> {
  return {
    fallback,
    expected: 'text',
    read: (value) => (typeof value === 'string' && value !== '' ? value : undefined),
  };
}

export type Rules<Group> = { readonly [Name in keyof Group]-?: Rule<Group[Name]> };

const FLAG_WORDS: ReadonlyMap<string, boolean> = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

export function readFlag(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  return typeof value === 'string' ? FLAG_WORDS.get(value.trim().toLowerCase()) : undefined;
}

export function flag(fallback: boolean): Rule<boolean> {
  return { fallback, expected: 'true or false', read: readFlag };
}

export function oneOf<const Choice extends string>(fallback: Choice, choices: readonly Choice[]): Rule<Choice> {
  return {
    fallback,
    expected: `one of ${choices.join(', ')}`,
    read: (value) => choices.find((choice) => choice === value),
  };
}

/** An array of strings, or one string with commas between them. */
export function readList(value: unknown): string[] | undefined {
  const parts: unknown = typeof value === 'string' ? value.split(',') : value;
  if (!Array.isArray(parts) || !parts.every((part) => typeof part === 'string')) return undefined;
  return parts.map((part) => part.trim()).filter((part) => part !== '');
}
