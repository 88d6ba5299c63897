import fc from 'fast-check';
import { appended } from '../../support/outputs.js';

export const SEEDED = { seed: 8, numRuns: 40 };
const NASTY = [...Array.from('a1 =+-@\',;|"<>&]\t\r\n\0\x1b\x7f\x85\u2028\ufeff\uffff\\é😀'), '\ud800', '\udc00'];
export const nastyText = fc.string({ unit: fc.constantFrom(...NASTY), maxLength: 6 });
export const nastyName = fc.oneof(nastyText, fc.constantFrom('__proto__', 'constructor', 'toString', 'a', 'a:b', '1'));
export const itemsOf = (name, value) =>
  fc.array(fc.array(fc.tuple(name, value), { minLength: 1, maxLength: 4 }).map(Object.fromEntries), { minLength: 1 });

export const written = (name, items, settings) => appended(name, undefined, items, settings);
