import type { Rule, Rules } from '../model/setting-rules.js';

export interface OutputSettings {
  /** Starts a new CSV file with a byte order mark, without which Excel misreads UTF-8. */
  csvBom: boolean;
  /** Separates the cells of a new CSV file. */
  csvDelimiter: ',' | ';' | '\t' | '|';
  /** Puts an apostrophe before text that a spreadsheet would run as a formula. */
  csvEscapeFormulas: boolean;
}

export const DELIMITERS: readonly OutputSettings['csvDelimiter'][] = [',', ';', '\t', '|'];

function flag(fallback: boolean): Rule<boolean> {
  return {
    fallback,
    expected: 'true or false',
    read: (value) => [true, false].find((flag) => `${flag}` === String(value)),
  };
}

export const OUTPUT_RULES: Rules<OutputSettings> = {
  csvBom: flag(false),
  csvDelimiter: {
    fallback: ',',
    expected: '",", ";", "|" or "tab"',
    read: (value) => (value === 'tab' ? '\t' : DELIMITERS.find((delimiter) => delimiter === value)),
  },
  csvEscapeFormulas: flag(true),
};
