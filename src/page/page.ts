import { ALREADY_DECODED, type EncodingReport, toUtf8 } from '../encoding/decode.js';
import { checkPageSize, type FragmentContext, parseHtml } from '../html/parser.js';
import { WeirError } from '../model/errors.js';
import { isHttpUrl, Request } from '../model/request.js';
import { Namespace } from '../tree/layout.js';
import { type NodeId, ROOT } from '../tree/records.js';
import { Source } from '../tree/source.js';
import type { Tree } from '../tree/tree.js';
import type { CallbackAndData } from './callback.js';
import { Queryable, type Selection } from './selection.js';

export interface ParseOptions {
  /** Where the page came from. Relative links need it. */
  readonly url?: string;
  /** The Content-Type header that came with it. */
  readonly contentType?: string | null;
  /** An encoding that outranks whatever the page declares. */
  readonly encoding?: string;
  /** Parse as a browser does with scripts on, so that `<noscript>` holds text. No script is ever run. */
  readonly scripting?: boolean;
  /** Parse a piece of HTML with no `<html>` or `<body>` around it. A tag name gives the element that it lies in. */
  readonly fragment?: boolean | string;
}

export interface ResponseFacts {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
}

export type LinkTarget = string | URL | Selection;

function contextOf(fragment: ParseOptions['fragment']): FragmentContext | undefined {
  if (fragment === undefined || fragment === false) return undefined;
  // A template takes any content, table rows included.
  const name = fragment === true ? 'template' : fragment;
  return { name, namespace: name === 'svg' ? Namespace.Svg : name === 'math' ? Namespace.MathMl : Namespace.Html };
}

/** A response, and the queries on it. It is decoded and parsed when something first needs that. */
export class Page extends Queryable {
  readonly url: string;
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  /** @internal */
  protected readonly found: readonly NodeId[] = [ROOT];
  readonly #input: Uint8Array | string;
  readonly #options: ParseOptions;
  #decoded: { readonly source: Source; readonly encoding: EncodingReport } | undefined;
  #tree: Tree | undefined;
  #baseUrl: string | undefined;

  /** @internal */
  constructor(input: Uint8Array | string, options: ParseOptions, response?: ResponseFacts) {
    super();
    checkPageSize(input.length);
    this.#input = input;
    this.#options = options;
    this.url = options.url ?? 'about:blank';
    this.status = response?.status ?? 200;
    this.headers =
      response?.headers ?? (typeof options.contentType === 'string' ? { 'content-type': options.contentType } : {});
  }

  /** The raw bytes. */
  get body(): Uint8Array {
    return typeof this.#input === 'string' ? Buffer.from(this.#input) : this.#input;
  }

  /** The decoded text. */
  get source(): string {
    const { source } = this.#decode();
    return source.slice(0, source.bytes.length);
  }

  get encoding(): EncodingReport {
    return this.#decode().encoding;
  }

  /** @internal */
  get tree(): Tree {
    const { scripting, fragment } = this.#options;
    return (this.#tree ??= parseHtml(this.#decode().source, { scripting, context: contextOf(fragment) }));
  }

  json(): unknown {
    return JSON.parse(this.source);
  }

  /** The absolute http(s) URLs that the page links to, in order, without fragments or repeats. */
  links(): string[] {
    const urls = this.getAll('a::attr(href), area::attr(href)').map((href) => this.#resolve(href));
    return [...new Set(urls.filter((url) => url !== null))];
  }

  /** A request for a URL, which may be relative, or for the `href` of a selection. */
  follow<Data = undefined>(target: LinkTarget, ...[callback, data]: CallbackAndData<Data>): Request {
    const href = hrefOf(target);
    const url = href === undefined ? null : this.#resolve(href);
    if (url === null)
      throw new WeirError(
        `Can't follow ${JSON.stringify(href ?? 'an element with no href')}: it is not an http or https link.`,
      );
    return new Request(url, { callback, data });
  }

  /** A request for each target that is an http(s) link. */
  followAll<Data = undefined>(targets: Iterable<LinkTarget>, ...[callback, data]: CallbackAndData<Data>): Request[] {
    return Array.from(targets, hrefOf).flatMap((href) => {
      const url = href === undefined ? null : this.#resolve(href);
      return url === null ? [] : [new Request(url, { callback, data })];
    });
  }

  #resolve(href: string): string | null {
    this.#baseUrl ??= URL.parse(this.get('base::attr(href)') ?? '', this.url)?.href ?? this.url;
    const url = URL.parse(href, this.#baseUrl);
    if (url === null || !isHttpUrl(url)) return null;
    url.hash = '';
    return url.href;
  }

  #decode(): { readonly source: Source; readonly encoding: EncodingReport } {
    if (this.#decoded !== undefined) return this.#decoded;
    if (typeof this.#input === 'string') {
      return (this.#decoded = {
        source: Source.fromString(this.#input.replace(/^\ufeff/, '')),
        encoding: ALREADY_DECODED,
      });
    }
    const { utf8, encoding } = toUtf8(this.#input, this.#options);
    return (this.#decoded = { source: Source.fromUtf8(utf8), encoding });
  }
}

function hrefOf(target: LinkTarget): string | undefined {
  if (typeof target === 'string' || target instanceof URL) return String(target);
  return target.tag === null ? (target.get() ?? undefined) : target.attrs.href;
}

/** Reads HTML with no crawler. Bytes that are valid UTF-8 aren't copied, so leave them unchanged while the page is in use. */
export function parse(input: Uint8Array | string, options: ParseOptions = {}): Page {
  return new Page(input, options);
}
