/** Checks on what callers pass. Spiders run without a type check, so the types alone stop nothing. */
import { inspect } from 'node:util';
import { didYouMean } from '../../util/nearest.js';

export interface Kind {
  /** Completes "must be ...". */
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
}

export const TEXT: Kind = { expected: 'a string', accepts: (value) => typeof value === 'string' };
export const TEXT_OR_NULL: Kind = {
  expected: 'a string or null',
  accepts: (value) => value === null || TEXT.accepts(value),
};
export const FLAG: Kind = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const PATTERN: Kind = {
  expected: 'a string or a RegExp',
  accepts: (value) => typeof value === 'string' || value instanceof RegExp,
};

export type OneOrMany<Value> = Value | readonly Value[];

export function oneOrMany({ expected, accepts }: Kind): Kind {
  return { expected: `${expected}, or an array of them`, accepts: (value) => [value].flat().every(accepts) };
}

export function listOf<Value>(value: OneOrMany<Value> | undefined): readonly Value[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? (value as readonly Value[]) : [value as Value];
}

/** Not an array, a Map, a URL or a promise, whose contents `Object.keys` doesn't see. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

export function describe(value: unknown): string {
  return inspect(value, { depth: 0, maxStringLength: 80, maxArrayLength: 3, breakLength: Infinity });
}

export function wrongType(what: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${what} must be ${expected}, not ${describe(value)}.`);
}

export function checkQuery(query: unknown): void {
  if (typeof query !== 'string') throw wrongType('A query', 'a string', query);
}

export type OptionKinds<Options> = { readonly [Name in keyof Options]-?: Kind };

/** Makes a function that refuses unknown options and values of the wrong kind. */
export function optionChecker<Options>(
  call: string,
  kinds: OptionKinds<Options>,
  hint = '',
): (options: Options) => void {
  const byName = new Map<string, Kind>(Object.entries(kinds));
  return (options) => {
    if (!isRecord(options)) throw wrongType(`The options of ${call}`, 'an object', options);
    for (const name of Object.keys(options)) {
      const kind = byName.get(name);
      if (kind === undefined) {
        const names = [...byName.keys()];
        throw new TypeError(
          `${call} has no option "${name}".${didYouMean(name, names)} It takes ${names.join(', ')}.${hint}`,
        );
      }
      const value = options[name];
      if (value !== undefined && !kind.accepts(value))
        throw wrongType(`The option "${name}" of ${call}`, kind.expected, value);
    }
  };
}
