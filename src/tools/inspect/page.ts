/** One stored page: its response, its place in the run, and its copies in earlier crawls. */
import { pageOf } from '../../crawler/executor/inline-executor.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { DoneRequest } from '../../crawler/storage/tables.js';
import { decodeHeader } from '../../document/encoding/bytes.js';
import type { EncodingReport, EncodingSource } from '../../document/encoding/report.js';
import type { Page } from '../../document/page/page.js';
import { messageOf, PageLimitError } from '../../util/errors.js';
import { MASK, maskSecrets } from '../../util/masking.js';
import { isSecretResponseHeader } from '../../util/secret-names.js';
import { isPage } from '../repair/recording/run-pages.js';
import { maskText, shorten } from './cells.js';
import { buildFrame, dumpBytes, isBinary } from './frame.js';
import { describeRequest, type PageReader } from './requests.js';
import type { PageCopy, PageView, ResponseView, SourceView } from './views.js';

const MOST_COPIES = 30;
const LONGEST_WARNING = 1000;
const LONGEST_SOURCE = 1_000_000;
/** How far to look for a callback's next page. */
const NEIGHBOURHOOD = 10_000;

const CHOSEN_BY: Readonly<Record<EncodingSource, string>> = {
  override: 'the encoding setting',
  bom: 'the byte order mark',
  header: 'the Content-Type header',
  meta: 'a <meta> tag',
  xml: 'the XML declaration',
  json: 'its being JSON',
  escapes: 'its escape sequences',
  'utf-8': 'its bytes, which are valid UTF-8',
  fallback: 'the fallbackEncoding setting',
  guess: 'a guess from its bytes',
  default: 'default',
  bytes: 'its bytes, which contradict what it declares',
  string: 'its being text already',
};

function describeEncoding({
  name,
  source,
  declared,
  replacements,
  mojibake,
  likely,
}: EncodingReport): ResponseView['encoding'] {
  return [
    ['Decoded as', name],
    ['Chosen by', CHOSEN_BY[source]],
    ['Byte order mark', declared.bom ?? 'none'],
    ['Content-Type header', declared.header ?? 'none'],
    ['<meta> tag', declared.meta ?? 'none'],
    ['XML declaration', declared.xml ?? 'none'],
    ['Replacement characters', String(replacements)],
    ['Mojibake sequences', String(mojibake)],
    ...(likely === null ? [] : [['The bytes look like', likely] as const]),
  ];
}

function maskHeader(name: string, stored: string): string {
  const value = decodeHeader(stored);
  if (name === 'set-cookie') return value.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`);
  return isSecretResponseHeader(name) ? MASK : maskSecrets(value);
}

function listWarnings({ unloadable }: PageReader, { encodingWarning }: Page): string[] {
  const settings = `The spider can't be imported, so the page is decoded without its settings. ${messageOf(unloadable)}`;
  return [
    ...(encodingWarning === null ? [] : [`The text may be wrong: ${encodingWarning.message}.`]),
    ...(unloadable === undefined ? [] : [settings]),
  ];
}

function describeResponse(reader: PageReader, response: StoredResponse): ResponseView {
  const page = pageOf(response, reader.settings);
  const frame = buildFrame(page);
  const isText = frame.format !== 'binary';
  return {
    status: response.status,
    headers: response.headers.map(([name, value]) => [name, maskHeader(name, value)]),
    fetchedAt: response.fetchedAt,
    bytes: response.body.length,
    isRendered: response.rendering !== undefined,
    encoding: isText ? describeEncoding(page.encoding) : [],
    warnings: isText ? listWarnings(reader, page).map((warning) => shorten(warning, LONGEST_WARNING)) : [],
    frame,
  };
}

async function readResponseView(reader: PageReader, request: DoneRequest): Promise<ResponseView | string> {
  const response = await reader.readResponse(request);
  if (response === undefined) {
    if (request.hadNoResponse === true || request.failure?.kind === 'missing') return 'This request got no response.';
    const damage = await reader.store.cache.damageOf(reader.sources[0], request.fingerprint);
    return `${damage === undefined ? "The cache doesn't have this page" : `This page is damaged: ${damage}`}. weir cache verify checks the others.`;
  }
  try {
    return describeResponse(reader, response);
  } catch (error) {
    if (error instanceof PageLimitError) return error.message;
    throw error;
  }
}

async function listCopies({ store, run, sources }: PageReader, request: DoneRequest): Promise<PageCopy[]> {
  const records = await Promise.all(sources.map((id) => store.cache.record(id, request.fingerprint)));
  const own = records.find((record) => record !== undefined);
  const copies: PageCopy[] = [];
  for (const crawl of store.crawlsOf(run.spider)) {
    if (crawl.id >= sources[0] || !store.reachesPagesOf(crawl)) continue;
    const history = store.historyOf(crawl);
    // The callback may have had another name then.
    const position =
      history.counterpartOf(request) ?? history.requestsOf(request.page ?? request.fingerprint).at(0)?.position;
    const fingerprint = position === undefined ? undefined : history.requestAt(position)?.fingerprint;
    const record = fingerprint === undefined ? undefined : await store.cache.record(crawl.id, fingerprint);
    if (position === undefined || record === undefined) continue;
    const copy = { run: crawl.id, position, fetchedAt: record.fetchedAt, isSame: record.bodyHash === own?.bodyHash };
    if (copies.push(copy) === MOST_COPIES) break;
  }
  return copies;
}

function findNeighbour({ history }: PageReader, from: number, callback: string, step: 1 | -1): number | null {
  for (let position = from + step; Math.abs(position - from) <= NEIGHBOURHOOD; position += step) {
    const request = history.requestAt(position);
    if (request === undefined) break;
    if (request.callback === callback && isPage(request)) return position;
  }
  return null;
}

export async function readPageView(reader: PageReader, position: number): Promise<PageView> {
  const request = reader.requestAt(position);
  return {
    ...describeRequest(reader.history, position, request),
    parent: request.parent === undefined ? null : reader.linkTo(request.parent),
    previous: findNeighbour(reader, position, request.callback, -1),
    next: findNeighbour(reader, position, request.callback, 1),
    copies: await listCopies(reader, request),
    response: await readResponseView(reader, request),
  };
}

export async function readSource(reader: PageReader, position: number): Promise<SourceView> {
  const page = await reader.pageAt(position);
  if (isBinary(page)) return { text: dumpBytes(page.body), isCut: page.body.length > 1024, isMasked: false };
  const { source } = page;
  const isCut = source.length > LONGEST_SOURCE;
  const text = isCut ? shorten(source, LONGEST_SOURCE) : maskText(source);
  return { text, isCut, isMasked: !source.startsWith(isCut ? text.slice(0, -2) : text) };
}
