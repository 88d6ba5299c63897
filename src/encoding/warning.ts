import type { Decoded } from './decode.js';

export interface EncodingWarning {
  readonly kind: 'conflict' | 'doubt' | 'replacements' | 'mojibake';
  /** Follows the page's URL. */
  readonly message: string;
}

/** Each completes "3 pages ...". */
export const ENCODING_WARNING_LABELS: Readonly<Record<EncodingWarning['kind'], string>> = {
  conflict: 'whose bytes contradict the declared encoding',
  doubt: 'whose encoding is an uncertain guess',
  replacements: 'with replacement characters',
  mojibake: 'with mojibake',
};

/** Why the text may be wrong, or `null`. */
export function encodingWarningOf({ encoding }: Decoded): EncodingWarning | null {
  if (encoding.replacements <= 5) return null;
  return { kind: 'replacements', message: `${encoding.replacements} replacement characters, read as ${encoding.name}` };
}
