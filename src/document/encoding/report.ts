/** What decoding takes, and what it says about its choice. */

export interface DecodeOptions {
  /** The Content-Type header that came with the bytes. */
  readonly contentType?: string | null;
  /** An encoding that outranks whatever the page declares. */
  readonly encoding?: string;
  /** For a page that declares nothing and is not valid UTF-8, in place of a guess. */
  readonly fallbackEncoding?: string;
  /** Whether bytes outrank a declaration that they contradict. By default, `auto`, they do where that is beyond doubt. */
  readonly trustBytes?: boolean | 'auto';
}

/** The WHATWG name that each source gave, or `null` where it gave none that is known. */
export interface Declarations {
  readonly bom: string | null;
  readonly header: string | null;
  readonly meta: string | null;
  readonly xml: string | null;
}

export type EncodingSource =
  | 'override'
  | keyof Declarations
  | 'json'
  | 'escapes'
  | 'utf-8'
  | 'fallback'
  | 'guess'
  | 'default'
  /** The bytes contradict the declaration, and outranked it. */
  | 'bytes'
  /** The page was given as text. */
  | 'string';

export interface EncodingReport {
  /** The WHATWG name, in lower case. */
  readonly name: string;
  readonly source: EncodingSource;
  readonly declared: Declarations;
  /** How many U+FFFD the text holds. */
  readonly replacements: number;
  /** How many sequences such as `Ã©` and `â€™` the text holds. */
  readonly mojibake: number;
  /** The encoding that the bytes seem to be in, when they contradict `name`. */
  readonly likely: string | null;
  /** Whether `name` is a guess that the bytes don't settle. */
  readonly doubtful: boolean;
}
