import { readLabel } from '../../document/encoding/settings.js';
import { flag, type Rules } from '../../util/setting-rules.js';

export interface OutputSettings {
  /** Starts a new CSV file with a byte order mark, without which Excel misreads UTF-8. */
  csvBom: boolean;
  /** Separates the cells of a new CSV file. */
  csvDelimiter: ',' | ';' | '\t' | '|';
  /** Puts an apostrophe before text that a spreadsheet would run as a formula. */
  csvEscapeFormulas: boolean;
  /** The encoding of a CSV file that is appended to, if it is neither UTF-8 nor UTF-16. */
  csvLegacyEncoding: string | null;
}

export const DELIMITERS: readonly OutputSettings['csvDelimiter'][] = [',', ';', '\t', '|'];

export const OUTPUT_RULES: Rules<OutputSettings> = {
  csvBom: flag(false),
  csvDelimiter: {
    fallback: ',',
    expected: '",", ";", "|" or "tab"',
    read: (value) => (value === 'tab' ? '\t' : DELIMITERS.find((delimiter) => delimiter === value)),
  },
  csvEscapeFormulas: flag(true),
  csvLegacyEncoding: { fallback: null, expected: 'an encoding, such as windows-1252', read: readLabel },
};
