import { compressedLimit } from '../../crawler/downloader/body/codings.js';
import { MAX_HEAD_BYTES } from '../../crawler/downloader/http/fields.js';
import { DEDUPE_SETTINGS, type DedupeRules, withBuiltInNames } from '../../crawler/model/dedupe-rules.js';
import type { Fingerprints } from '../../crawler/model/fingerprint.js';
import { contentTypeOf, type StoredResponse } from '../../crawler/model/response.js';
import { emptyStats, type Stats } from '../../crawler/model/stats.js';
import type { Store } from '../../crawler/storage/store.js';
import { storedPagesOf } from '../../crawler/storage/stored-pages.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { charsetOf } from '../../document/encoding/content-type.js';
import { isHttpUrl } from '../../document/request/request.js';
import { isSuccess, isTransient } from '../../document/request/statuses.js';
import { maskSecrets } from '../../util/masking.js';
import { type Capture, capturesIn, typeOf, type Original, RevisitIndex } from './captures.js';
import { readRequest, readResponse, type ArchivedResponse, Unusable } from './http-message.js';
import { renderingIn } from './rendering.js';
import { type RecordLocation, readWarc, uriIn, type WarcRecord } from './warc/read.js';

const BATCH_PAGES = 500;
const BATCH_BYTES = 16 * 1024 * 1024;
const FINGERPRINT = /^[\w-]{22}$/;

export interface LeftOut extends RecordLocation {
  readonly url: string;
  readonly reason: string;
  /** The archive is at fault, and not the response that it holds. */
  readonly isDamage: boolean;
}

function checkStatus(status: number): void {
  if (isTransient(status)) throw new Unusable(`HTTP ${status} says nothing of the page`);
  if (status === 206 || status === 304) throw new Unusable(`HTTP ${status} doesn't hold the whole page`);
}

/** Fills one run with the pages of WARC files. Of several captures of a URL, the latest stays. */
export class Importer {
  pages: number = 0;
  /** Captures that gave way to a later one. */
  superseded: number = 0;
  private readonly batch: Map<string, StoredResponse> = new Map();
  private batchBytes: number = 0;
  private begun: RunRecord | undefined;
  private readonly revisits: RevisitIndex = new RevisitIndex((url) =>
    this.fingerprints.ofRequest({ method: 'GET', url, body: null }),
  );

  private readonly fingerprints: Fingerprints;

  constructor(
    private readonly store: Store,
    private readonly spider: string,
    private readonly maxBytes: number,
    private readonly onLeftOut: (leftOut: LeftOut) => void,
    settings: DedupeRules = DEDUPE_SETTINGS,
  ) {
    this.fingerprints = store.fingerprints.withRules(withBuiltInNames(settings));
  }

  /** If it throws, the pages before the fault are kept. */
  async read(source: AsyncIterable<Buffer>): Promise<void> {
    // Chunking may add a good part to a body.
    const records = readWarc(source, 2 * compressedLimit(this.maxBytes) + MAX_HEAD_BYTES);
    for await (const capture of capturesIn(records)) {
      const { record, offset, fields, block } = capture.record;
      const url = URL.parse(uriIn(fields, 'warc-target-uri') ?? '');
      // Tools keep their logs and DNS answers under other schemes.
      if (url !== null && !isHttpUrl(url)) continue;
      try {
        if (url === null) throw new Unusable('it has no valid WARC-Target-URI');
        await this.take(url.href, capture);
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        const isDamage = block === 'damaged' || url === null;
        this.onLeftOut({ record, offset, url: maskSecrets(url?.href ?? ''), reason: error.message, isDamage });
      }
    }
  }

  /** Gives the run, unless there was no page for one. */
  async finish(): Promise<RunRecord | undefined> {
    await this.flush();
    const { store, begun: run } = this;
    if (run === undefined) return undefined;
    const summary = emptyStats();
    for await (const { record } of storedPagesOf(store, run)) if (isSuccess(record.status)) summary.pages++;
    const jobState = store.openJobState(run);
    jobState.notes<Stats>('summary').set('', summary);
    await jobState.written();
    await store.synced();
    store.removeWorkFolder(run);
    const now = Date.now();
    return store.updateRun(run, { stoppedAt: now, finishedAt: now });
  }

  private async take(url: string, { record, request }: Capture): Promise<void> {
    const { fields } = record;
    if (typeof request?.block === 'string') throw new Unusable("its request can't be read");
    const { method, body } = request === undefined ? { method: 'GET', body: null } : readRequest(request.block);
    const mark = fields.get('weir-exchange') ?? '';
    const fingerprint = FINGERPRINT.test(mark) ? mark : this.fingerprints.ofRequest({ method, url, body });
    const original = typeOf(record) === 'revisit' ? this.revisits.find(record, fingerprint) : undefined;
    const response = await this.responseIn(record, method, original);
    checkStatus(response.status);
    const date = Date.parse(fields.get('warc-date') ?? '');
    const fetchedAt = Number.isNaN(date) ? Date.now() : date;
    const earlier =
      this.batch.get(fingerprint) ?? (this.begun && (await this.store.cache.record(this.begun.id, fingerprint)));
    if (earlier !== undefined) this.superseded++;
    if (earlier !== undefined && earlier.fetchedAt > fetchedAt) return;

    this.revisits.add(record, fingerprint, original);
    const declaredCharset = charsetOf(contentTypeOf(response));
    const rendering = renderingIn(fields.get('weir-rendering'));
    this.batch.set(fingerprint, { url, ...response, declaredCharset, fetchedAt, rendering });
    this.batchBytes += response.body.length;
    if (this.batch.size >= BATCH_PAGES || this.batchBytes >= BATCH_BYTES) await this.flush();
  }

  private async responseIn(
    record: WarcRecord,
    method: string,
    original: Original | undefined,
  ): Promise<ArchivedResponse> {
    const { fields, block } = record;
    const type = typeOf(record);
    if (block === 'damaged') throw new Unusable('it fails its WARC-Block-Digest');
    if (block === 'too-large' || (type === 'resource' && block.length > this.maxBytes))
      throw new Unusable(`its body passes maxBytes (${this.maxBytes})`);
    if (type === 'revisit') return this.readRevisit(block, method, original);
    if (fields.has('warc-truncated')) throw new Unusable('the tool that wrote it cut it short');
    if (fields.has('warc-segment-number')) throw new Unusable('it is split into segments');
    if (type === 'response') return readResponse(block, method, this.maxBytes);
    const contentType = fields.get('content-type');
    return { status: 200, headers: contentType === undefined ? [] : [['content-type', contentType]], body: block };
  }

  /** A revisit's own headers hold, unless it has none or they only say "not modified". */
  private async readRevisit(block: Buffer, method: string, original: Original | undefined): Promise<ArchivedResponse> {
    const key = original?.fingerprint ?? '';
    const page = this.batch.get(key) ?? (this.begun && (await this.store.cache.get(this.begun.id, key)));
    if (page === undefined) throw new Unusable('it revisits a page that is not in the files before it');
    const { status, headers, body } = page;
    const text = block.toString('latin1').trim();
    if (text === '') return { status, headers, body };
    // Some tools cut the block before the blank line that ends the headers.
    const own = await readResponse(Buffer.from(`${text}\r\n\r\n`, 'latin1'), method, this.maxBytes, body);
    return own.status === 304 ? { status, headers, body } : own;
  }

  private async flush(): Promise<void> {
    const { store, spider } = this;
    const pages = [...this.batch];
    this.batch.clear();
    this.batchBytes = 0;
    if (pages.length === 0) return;
    // No command's arguments have an empty digest, so no crawl resumes this run.
    const blank = { replays: null, args: {}, secretArgs: [], argsDigest: '', overrides: {}, codeDigest: '' };
    const dedupe = this.fingerprints.rules;
    const run = (this.begun ??= store.beginRun({ ...blank, spider, dedupe, kind: 'crawl', imported: true }));
    await Promise.all(pages.map(([fingerprint, response]) => store.cache.put(run.id, fingerprint, response)));
    await store.synced();
    const requests = pages.map(([fingerprint, { url }]) => ({ url, fingerprint, callback: '' }));
    this.pages += store.addRequests(run, requests);
  }
}
