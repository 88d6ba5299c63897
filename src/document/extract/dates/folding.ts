import { normalized } from '../locales.js';

const ACCENT = /[\u0300-\u036f]/g;
const NON_ASCII = /[^\0-\x7f]/;

/** Sites drop accents, most of all in capitals. Lower-casing the result doesn't change its length. */
export function unaccented(text: string): string {
  const plain = normalized(text);
  if (!NON_ASCII.test(plain)) return plain;
  return plain.normalize('NFD').replace(ACCENT, '').normalize('NFC').replaceAll('ı', 'i');
}

export function lowerCased(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

/** The spelling in which words are compared. */
export function folded(text: string): string {
  return lowerCased(unaccented(text));
}
