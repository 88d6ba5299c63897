import { inspect, type InspectOptions } from 'node:util';
import { checkDecodeOptions } from '../encoding/decode.js';
import type { EncodingReport } from '../encoding/report.js';
import { type EncodingWarning, encodingWarningOf } from '../encoding/warning.js';
import type { Article } from '../extract/article/article.js';
import { extractors } from '../extract/lazy.js';
import type { Product } from '../extract/product/descriptions.js';
import { checkPageSize } from '../html/parser.js';
import { Request, withLowerCaseNames } from '../request/request.js';
import { type NodeId, ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { isRecord } from './arguments.js';
import { type CallbackAndData, requestOptionsOf } from './callback.js';
import { Content } from './content.js';
import { createDownload, type Download, type DownloadOptions, type FileTarget, resolveHref } from './download.js';
import { readJsonBody, readNextData } from './embedded/json.js';
import { type JsonLdObject, readJsonLd } from './embedded/json-ld.js';
import { type Metadata, readMetadata } from './embedded/metadata.js';
import { type LinkTarget, type LinkTargets, urlsToFollow, urlToFollow } from './follow.js';
import { Form, type FormOptions } from './forms/form.js';
import { type LinkOptions, linksOf } from './links.js';
import { checkParseOptions, type PageInput, type ParseOptions, textOrBytesOf } from './options.js';
import { type Provenance, RetryError } from './provenance.js';
import { Queryable, type SelectionList } from './selection.js';

export interface ResponseFacts {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly headerLines?: Content['headerLines'];
  /** For a page that a browser has rendered: the encoding that it came in. */
  readonly renderedFrom?: string;
  readonly provenance?: Provenance;
  readonly recording?: BrowserRecording;
}

/** What a browser kept beside the page. Each is unpacked when it is first asked for. */
export interface BrowserRecording {
  readonly readCaptured: () => readonly Page[];
  readonly readScreenshot: () => Uint8Array | null;
}

const WHOLE_PAGE: readonly NodeId[] = [ROOT];
const NO_OPTIONS: ParseOptions = {};

/** A response, and the queries on it. It is decoded and parsed when something first needs that. */
export class Page extends Queryable {
  readonly url: string;
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly #content: Content;
  readonly #recording: BrowserRecording | undefined;
  #captured: readonly Page[] | undefined;
  readonly #provenance: Provenance | undefined;
  #request: Request | undefined;
  #retry: RetryError | undefined;
  #brokenJsonLd: number | undefined;

  /** @internal */
  constructor(input: Uint8Array | string, options: ParseOptions, response?: ResponseFacts) {
    super();
    checkPageSize(input.length);
    const { url = 'about:blank', contentType } = options;
    this.url = typeof url === 'string' ? url : url.href;
    this.status = response?.status ?? 200;
    this.headers = response?.headers ?? (typeof contentType === 'string' ? { 'content-type': contentType } : {});
    this.#provenance = response?.provenance;
    this.#content = new Content(input, this.url, options, response?.renderedFrom);
    this.#content.isChecked = response !== undefined;
    this.#recording = response?.recording;
    if (response?.headerLines !== undefined) this.#content.headerLines = response.headerLines;
  }

  /** When the response was downloaded. It is stored with the page, so a reparse sees the same time. */
  get fetchedAt(): Date {
    return new Date(this.#content.fetchedAt);
  }

  /** The responses that the `capture` of `render` matched, in the order in which the page asked for them. */
  get captured(): readonly Page[] {
    return (this.#captured ??= this.#recording?.readCaptured() ?? []);
  }

  /** The whole page as a PNG, if `render` asked for a `screenshot`. */
  get screenshot(): Uint8Array | null {
    return this.#recording?.readScreenshot() ?? null;
  }

  /** The request that the page answers, which after a redirect has the page's URL. Outside a crawl it is a plain GET. */
  get request(): Request {
    return (this.#request ??= this.#provenance?.buildRequest() ?? new Request(this.url));
  }

  /** How many links were followed from a start request. Redirects don't count. */
  get depth(): number {
    return this.#provenance?.depth ?? 0;
  }

  /** The URLs that redirected to the page, first to last. */
  get redirects(): string[] {
    return [...(this.#provenance?.redirects ?? [])];
  }

  /** Ends the callback, whose output is dropped, and has the request tried again as after a block. */
  retry(reason: string = 'page.retry()'): never {
    throw (this.#retry = new RetryError(reason));
  }

  /** @internal It is kept, since a callback may catch it. */
  get retryError(): RetryError | undefined {
    return this.#retry;
  }

  /** The raw bytes. */
  get body(): Uint8Array {
    const { input } = this.#content;
    return typeof input === 'string' ? Buffer.from(input) : input;
  }

  /** The decoded text. */
  get source(): string {
    const { source } = this.#content;
    return source.slice(0, source.bytes.length);
  }

  get encoding(): EncodingReport {
    return this.#content.decoded.encoding;
  }

  /** The body, read as JSON. */
  json<Value = unknown>(): Value {
    return readJsonBody(this.source, this.url, this.status, this.headers['content-type']) as Value;
  }

  /** The absolute http(s) URLs that the page links to, in order, without fragments or repeats. */
  links(options: LinkOptions = {}): string[] {
    return linksOf(this.#content, options);
  }

  /** The absolute URL of an `href`, of any scheme. What can't be resolved comes back as it is. */
  resolve(href: string | URL): string;
  resolve(href: string | URL | null | undefined): string | null;
  resolve(href: string | URL | null | undefined): string | null {
    return href === null || href === undefined ? null : resolveHref(this.#content, href);
  }

  /** Anywhere in an item, this becomes `{ url, path, sha256, bytes }` once the file is fetched. No URL gives `null`. */
  download(target: FileTarget, options: DownloadOptions = {}): Download | null {
    return createDownload(this.#content, target, options);
  }

  /** A request for a URL, which may be relative, or for the `href` of a selection. Of a list it takes the first. */
  follow<Data = undefined>(target: LinkTarget | SelectionList, ...callbackAndData: CallbackAndData<Data>): Request {
    const request = new Request(urlToFollow(this.#content.urls, target), requestOptionsOf('follow', callbackAndData));
    this.#content.madeRequests?.push({ call: 'follow', requests: [request] });
    return request;
  }

  /** A request for each target that is an http(s) link. */
  followAll<Data = undefined>(targets: LinkTargets, ...callbackAndData: CallbackAndData<Data>): Request[] {
    const options = requestOptionsOf('followAll', callbackAndData);
    const requests = urlsToFollow(this.#content.urls, targets, this.#content.maxRequests).map(
      (url) => new Request(url, options),
    );
    this.#content.madeRequests?.push({ call: 'followAll', requests });
    return requests;
  }

  /** The first form, or the one that `css` selects. It may also select a control of the form, or an element around it. */
  form(css?: string, options?: FormOptions): Form;
  form(options: FormOptions): Form;
  form(css?: string | FormOptions, options: FormOptions = {}): Form {
    if (isRecord(css)) return new Form(this.#content, undefined, css);
    return new Form(this.#content, css as string | undefined, options);
  }

  /** The objects of the page's JSON-LD blocks, in order. */
  jsonLd(): JsonLdObject[] {
    const { objects, broken } = readJsonLd(this.#content);
    this.#brokenJsonLd = broken;
    return objects;
  }

  /** How many blocks `jsonLd()` leaves out because they can't be read. */
  get brokenJsonLd(): number {
    return (this.#brokenJsonLd ??= readJsonLd(this.#content).broken);
  }

  /** What Next.js put in `<script id="__NEXT_DATA__">`, or `null` if there is none. */
  nextData<Value = unknown>(): Value | null {
    return readNextData(this.#content) as Value | null;
  }

  /** The data in the page's scripts, by the name of its variable or the id of its element. No script is run. */
  appData<Data = Record<string, unknown>>(): Data {
    return extractors().readAppData(this.#content) as Data;
  }

  /** The product that the page is about, from its JSON-LD, microdata and Open Graph tags, or `null` if there is none. */
  product(): Product | null {
    return extractors().readProduct(this.#content, this.jsonLd());
  }

  /** The main content as text and as Markdown, without menus, comments and the like, and its title, author and date. */
  article(): Article {
    return extractors().readArticle(this.#content, this.headers['content-language']);
  }

  metadata(): Metadata {
    return readMetadata(this.#content);
  }

  /** @internal */
  get content(): Content {
    return this.#content;
  }

  /** @internal */
  get tree(): Tree {
    return this.#content.tree;
  }

  /** @internal Why the text may be wrong. A page that nobody decoded has no warning. */
  get encodingWarning(): EncodingWarning | null {
    const { decodedSoFar } = this.#content;
    return decodedSoFar === undefined ? null : encodingWarningOf(decodedSoFar);
  }

  /** @internal 0 if nobody asked for the JSON-LD. */
  get brokenJsonLdSeen(): number {
    return this.#brokenJsonLd ?? 0;
  }

  /** @internal */
  [inspect.custom](_depth: number, { colors }: InspectOptions): string {
    const facts = { url: this.url, status: this.status, bytes: Buffer.byteLength(this.#content.input) };
    return `Page ${inspect(facts, { colors, breakLength: Infinity })}`;
  }

  /** @internal */
  protected get found(): readonly NodeId[] {
    return WHOLE_PAGE;
  }
}

/** Reads HTML or XML with no crawler. Valid UTF-8 isn't copied, so leave the bytes unchanged while the page is in use. */
export function parse(input: PageInput, options?: ParseOptions): Page {
  if (options === undefined) return new Page(textOrBytesOf(input), NO_OPTIONS);
  checkParseOptions(options);
  checkDecodeOptions(options);
  // The page reads its options later, by when the caller may have reused the object.
  if (options.status === undefined && options.headers === undefined)
    return new Page(textOrBytesOf(input), { ...options });
  const headers = withLowerCaseNames((options.headers ?? {}) as Record<string, string>);
  const contentType: string | undefined = options.contentType ?? headers['content-type'];
  if (contentType !== undefined) headers['content-type'] = contentType;
  const facts = { status: options.status ?? 200, headers, headerLines: Object.entries(headers) };
  return new Page(textOrBytesOf(input), { ...options, contentType }, facts);
}
