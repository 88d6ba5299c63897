/** How settings are checked. Each layer declares its own, and `spider/settings.ts` gathers them. */

export interface Rule<Value> {
  readonly fallback: Value;
  /** Completes "must be ...". */
  readonly expected: string;
  /** Takes a value from code, or text from `-s` or a variable. Gives `undefined` for a bad one. */
  readonly read: (value: unknown) => Value | undefined;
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
