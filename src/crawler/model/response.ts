/** A response as plain data, and the cache that keeps it. */

/** A response to one of a rendered page's own requests. */
export interface CapturedResponse extends Pick<StoredResponse, 'url' | 'status' | 'headers'> {
  readonly method: string;
  /** Raw deflate, in Base64. */
  readonly packedBody: string;
}

/** A downloaded file that is yet to be kept. Whoever gets it moves or removes it. */
export interface TemporaryFile {
  readonly path: string;
  /** In hexadecimal. */
  readonly sha256: string;
  readonly bytes: number;
  /** Its first bytes, with a character for each. */
  readonly start: string;
}

/** What a browser's work on a response left beside the HTML. */
export interface Rendering {
  /** The encoding that the page came in, which its links and forms still use. */
  readonly encoding: string;
  /** Where a script moved the page's address to, without loading another. */
  readonly movedTo?: string;
  /** What scripts and sub-requests did to the cookies. */
  readonly cookies: readonly (readonly [url: string, setCookie: string])[];
  readonly notices: readonly Notice[];
  readonly captured?: readonly CapturedResponse[];
  /** A PNG, in Base64. */
  readonly screenshot?: string;
  /** How many of its actions were begun. The others are for the page that it leaves for. */
  readonly actionsBegun?: number;
  /** A sub-request to the page's own site that may go better on another try, with the response if there was one. */
  readonly setback?: Pick<StoredResponse, 'url'> & {
    readonly head: Pick<StoredResponse, 'status' | 'headers'> | null;
    /** Another try would repeat a POST that a script has sent. */
    readonly isFinal?: boolean;
  };
}

/** One response, as it came but for its Content-Encoding. */
export interface StoredResponse {
  readonly url: string;
  readonly status: number;
  /** In order, with names in lower case. */
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly body: Uint8Array;
  /** The charset of the Content-Type header, as written. */
  readonly declaredCharset: string | null;
  /** In milliseconds since 1970. */
  readonly fetchedAt: number;
  /** Present if the body is what a browser made of the response, in UTF-8. */
  readonly rendering?: Rendering;
  /** Has the body of a large file, whose `body` is then empty. */
  readonly file?: TemporaryFile;
}

/** Something about a page that its user should know, and that fails nothing. */
export interface Notice {
  /** Completes "3 pages ...", and is the same for all notices of a kind. */
  readonly label: string;
  /** Follows the page's URL. */
  readonly message: string;
  /** A command that tells more. `<spider>` stands for the spider's name. */
  readonly command?: string;
  /** A part of the page could not be had, so the items and links that it lacks may not be gone. */
  readonly isPartial?: boolean;
}

/** The topic of the notes whose keys are the fingerprints of the pages with such a notice. */
export const PARTIAL_PAGES = 'partial';

/** What tells whether a stored response may answer another request. The digests are keyed, and absent for nothing. */
export interface RequestRecord {
  /** Whom it was fetched for. */
  readonly reader: string;
  /** How often a request that may change the site had left or ended by then. */
  readonly writes?: number;
  readonly cookies?: string;
  /** Of those that count or that the response varies by, and of the same after middleware if that changed them. */
  readonly headers?: string;
  readonly changed?: string;
}

/** Format 1 and imports have no `request`. */
export type CachedResponse = StoredResponse & { readonly request?: RequestRecord };

/** Responses by run and fingerprint. Once `put` resolves, the response survives a crash. */
export interface Cache {
  /** `reserve` is awaited with the body's size, before the body is read. */
  get(
    run: number,
    fingerprint: string,
    reserve?: (bytes: number) => Promise<void>,
  ): Promise<CachedResponse | undefined>;
  put(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void>;
}

export function headerOf({ headers }: Pick<StoredResponse, 'headers'>, name: string): string | undefined {
  return headers.findLast((header) => header[0] === name)?.[1];
}

/** Repeated headers are joined, as Fetch joins them: an earlier one may hold the charset. */
export function contentTypeOf({ headers }: Pick<StoredResponse, 'headers'>): string | undefined {
  let joined: string | undefined;
  for (const [name, value] of headers)
    if (name === 'content-type') joined = joined === undefined ? value : `${joined}, ${value}`;
  return joined || undefined;
}
