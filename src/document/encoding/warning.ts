import type { Decoded } from './decode.js';
import type { EncodingReport, EncodingSource } from './report.js';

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

/** A page may hold this many damaged characters, as in a quoted comment, and still pass without a word. */
const HANDFUL = 5;

const CLAIMS: Readonly<Partial<Record<EncodingSource, string>>> = {
  override: 'the encoding setting says',
  bom: 'the BOM says',
  header: 'the header says',
  meta: 'the <meta> says',
  xml: 'the XML declaration says',
  json: 'JSON is read as',
  fallback: 'the fallbackEncoding setting says',
};

/** Why the text may be wrong, or `null`. */
export function warningOfReport(report: EncodingReport, tolerated: number): EncodingWarning | null {
  const { name, source, likely, replacements, mojibake } = report;
  if (likely !== null) {
    const damage = replacements > 0 ? ` (${replacements} undecodable)` : '';
    return { kind: 'conflict', message: `${CLAIMS[source]} ${name}${damage}, but the bytes look like ${likely}` };
  }
  if (name === 'replacement' && replacements > 0)
    return { kind: 'replacements', message: `${CLAIMS[source]} an encoding that browsers refuse, so no text was read` };
  if (report.doubtful) return { kind: 'doubt', message: `read as ${name}, which is an uncertain guess` };
  if (replacements > tolerated)
    return {
      kind: 'replacements',
      message: `read as ${name}, it holds ${replacements} replacement character${replacements === 1 ? '' : 's'}`,
    };
  if (mojibake > tolerated)
    return {
      kind: 'mojibake',
      message: `read as ${name}, it holds ${mojibake} mojibake sequence${mojibake === 1 ? '' : 's'}, which fixText() repairs`,
    };
  return null;
}

/** The check that a crawl makes on every page. */
export function encodingWarningOf(decoded: Decoded): EncodingWarning | null {
  return decoded.isSoundUtf8 ? null : warningOfReport(decoded.encoding, HANDFUL);
}
