/** Gives each file that a run's items name: from the run itself, from the crawl that it replays, or from the site. */
import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DownloadedFile, FileRequest } from '../../document/page/download.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { RecentMap } from '../../util/recent-map.js';
import { originOf } from '../../util/urls.js';
import { FileWriter } from '../downloader/body/file-body.js';
import { DownloadError } from '../downloader/faults.js';
import type { MiddlewareContext } from '../middleware/middleware.js';
import { FetchError } from '../model/errors.js';
import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse, TemporaryFile } from '../model/response.js';
import type { RunHistory } from '../storage/history.js';
import { runsWithPagesOf } from '../storage/stored-pages.js';
import { FileDownloader, type FileNetwork, type FileOwner, readValidators } from './file-downloader.js';
import { chooseExtension, isPageInPlaceOfFile } from './file-names.js';
import { FILE_NAMES_TOPIC, type FileRecord, FILES_TOPIC, isKept, type KeptFileRecord } from './file-records.js';
import { type FileStore, openFileStore } from './file-store.js';

const CRAWLS_TO_REVALIDATE = 16;
const RECENT_NAMES = 4096;
const MAX_STORED_URL = 2000;
/** These describe the page's own exchange. Its other headers say who is asking. */
const PAGE_ONLY_HEADER = /^(?:accept|accept-encoding|content-.*|if-.*|range|origin|referer|sec-.*|x-requested-with)$/;

export interface FilesContext extends Pick<MiddlewareContext, 'settings' | 'signals' | 'store' | 'run' | 'jobState'> {
  /** A reparse has none, without `--fetch-missing`. */
  readonly network: FileNetwork | undefined;
}

interface OtherRun {
  readonly history: RunHistory;
  /** It asked as the same user. */
  readonly hasSameArgs: boolean;
}

type FileBytes = Pick<StoredResponse, 'headers' | 'body' | 'file'>;

/** The request has its page's session and proxy, and at the page's origin its headers too. */
function buildRequest({ url, headers }: FileRequest, page: QueuedRequest): QueuedRequest {
  const isAtHome = originOf(url) === originOf(page.url);
  const inherited = Object.entries(isAtHome ? page.headers : {}).filter(([name]) => !PAGE_ONLY_HEADER.test(name));
  return {
    url,
    method: 'GET',
    headers: { ...Object.fromEntries(inherited), ...headers },
    body: null,
    callback: page.callback,
    depth: page.depth,
    session: page.session,
    proxy: page.proxy,
    // No parameter of a file's URL is ignored: a second download costs less than a wrong file.
    salt: url,
    ...(isAtHome ? { login: page.login, renewals: page.renewals } : {}),
  };
}

async function readDataUrl(url: string, maxBytes: number): Promise<FileBytes> {
  const response = await fetch(url).catch(() => {
    throw new FetchError('download', 'it is not a valid data: URL', 'bad data: URL');
  });
  const body = new Uint8Array(await response.arrayBuffer());
  if (body.length > maxBytes) throw new FetchError('download', `it passes maxFileBytes (${maxBytes})`, 'too-large');
  return { headers: [...response.headers], body };
}

export class RunFiles {
  private readonly records: KeyValueState<FileRecord>;
  private readonly names: KeyValueState<string>;
  /** The newest first: for a crawl its spider's earlier crawls, and for a reparse what it replays. */
  private readonly others: readonly OtherRun[];
  private readonly folder: string;
  private readonly downloader: FileDownloader | undefined;
  private readonly underWay: Map<string, Promise<FileRecord>> = new Map();
  /** Whether the file store has a name, so that a logo in every item costs one look. */
  private readonly present: RecentMap<Promise<boolean>> = new RecentMap(RECENT_NAMES);
  private readonly puts: Map<string, Promise<void>> = new Map();
  private fileStore: Promise<FileStore> | undefined;

  constructor(private readonly context: FilesContext) {
    const { store, run, jobState, settings, network } = context;
    const replayed = store.runs().find(({ id }) => id === run.replays);
    const others = replayed === undefined ? store.crawlsOf(run.spider) : runsWithPagesOf(store, replayed).toReversed();
    this.others = others
      .filter(({ id }) => id !== run.id)
      .slice(0, replayed === undefined ? CRAWLS_TO_REVALIDATE : Infinity)
      .map((each) => ({ history: store.historyOf(each), hasSameArgs: each.argsDigest === run.argsDigest }));
    this.records = jobState.notes(FILES_TOPIC);
    this.names = jobState.notes(FILE_NAMES_TOPIC);
    this.folder = join(store.workFolderOf(run), 'downloads');
    // What a kill left.
    rmSync(this.folder, { recursive: true, force: true });
    this.downloader = network && new FileDownloader(network, settings, this.folder);
  }

  /** It throws `Postponed` if the run stops first. */
  async obtain(file: FileRequest, owner: FileOwner): Promise<DownloadedFile> {
    const { url, content = url } = file;
    const isHttp = /^https?:/.test(content) && URL.canParse(content);
    const request = isHttp ? buildRequest(file, owner.claim.request) : undefined;
    const key = request === undefined ? digestOf(content) : this.context.jobState.fingerprints.ofRequest(request);
    let found = this.underWay.get(key);
    if (found === undefined) {
      found = this.findOrFetch(key, file, request, owner).finally(() => this.underWay.delete(key));
      this.underWay.set(key, found);
    }
    const record = await found;
    return isKept(record)
      ? { url, path: record.path, sha256: record.sha256, bytes: record.bytes }
      : { url, path: null, sha256: null, bytes: null, error: record.failure.message };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
    await rm(this.folder, { recursive: true, force: true });
  }

  private async findOrFetch(
    key: string,
    { url, content = url }: FileRequest,
    request: QueuedRequest | undefined,
    owner: FileOwner,
  ): Promise<FileRecord> {
    const own = this.records.get(key);
    if (own !== undefined && !(await this.isGone(own))) return own;
    const replayed = this.findReplayed(key);
    if (replayed !== undefined && !(await this.isGone(replayed))) return this.save(key, replayed);
    try {
      if (request !== undefined) return await this.download(key, request, owner);
      if (!content.startsWith('data:'))
        throw new FetchError('blocked', 'it is not an http, https or data URL', 'not an http URL');
      return this.save(key, await this.keep(await readDataUrl(content, this.context.settings.maxFileBytes), []));
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      // A full disk says nothing of the file, and a resume will fetch it.
      if ((error instanceof DownloadError ? error.fault.code : error.reason) === 'spool')
        throw new WeirError(`${maskSecrets(url).slice(0, MAX_STORED_URL)} could not be kept: ${error.message}`);
      const failure = error.toFailure(maskSecrets(url.slice(0, MAX_STORED_URL)));
      const { callback } = owner.claim.request;
      const masked = { ...failure, message: maskSecrets(failure.message) };
      return this.save(key, { failure: masked, from: maskSecrets(owner.url), callback });
    }
  }

  /** With `--fetch-missing`, a file that failed gets another try. */
  private findReplayed(key: string): FileRecord | undefined {
    if (this.context.run.kind === 'crawl') return undefined;
    const records = this.others.flatMap(({ history }) => history.note<FileRecord>(FILES_TOPIC, key) ?? []);
    return records.find(isKept) ?? (this.downloader === undefined ? records.at(0) : undefined);
  }

  /** A reparse with no network couldn't fetch it again, and gives the crawl's items as they were. */
  private async isGone(record: FileRecord): Promise<boolean> {
    return this.downloader !== undefined && isKept(record) && !(await this.has(record));
  }

  private has({ name, bytes }: KeptFileRecord): Promise<boolean> {
    let answer = this.present.get(name);
    if (answer === undefined) this.present.set(name, (answer = this.open().then((files) => files.has(name, bytes))));
    return answer;
  }

  private async download(key: string, request: QueuedRequest, owner: FileOwner): Promise<FileRecord> {
    const { settings, signals } = this.context;
    if (this.downloader === undefined)
      throw new FetchError('missing', 'the crawl did not download this file', 'not downloaded by the crawl');
    const earlier = await this.findEarlier(key);
    const response =
      earlier?.hasSameArgs === true && settings.cache === 'prefer'
        ? undefined
        : await this.downloader.fetch({ request, fingerprint: key }, owner, earlier?.record ?? {});
    if (earlier !== undefined && (response === undefined || response.status === 304)) {
      const path = (await this.open()).pathOf(earlier.record.name);
      signals.emit('fileKept', 'unchanged', earlier.record.bytes);
      return this.save(key, { ...earlier.record, path });
    }
    if (response === undefined || isPageInPlaceOfFile(request.url, response.body))
      throw new FetchError('download', 'the site sent a web page in its place', 'a page in place of the file');
    return this.save(key, { ...(await this.keep(response, [response.url, request.url])), ...readValidators(response) });
  }

  /** Another user's file may have the same date, and not the same tag. */
  private async findEarlier(key: string): Promise<{ record: KeptFileRecord; hasSameArgs: boolean } | undefined> {
    if (this.context.settings.cache === 'off') return undefined;
    for (const { history, hasSameArgs } of this.others) {
      const record = history.note<FileRecord>(FILES_TOPIC, key);
      if (!isKept(record)) continue;
      if (!(await this.has(record))) return undefined;
      return { record: hasSameArgs ? record : { ...record, lastModified: undefined }, hasSameArgs };
    }
    return undefined;
  }

  private async keep(bytes: FileBytes, urls: readonly string[]): Promise<KeptFileRecord> {
    const file = bytes.file ?? this.write(bytes.body);
    try {
      const { sha256 } = file;
      const name = this.findName(sha256) ?? `${sha256}.${chooseExtension(file.start, bytes, urls)}`;
      this.names.set(sha256, name);
      const files = await this.open();
      await (this.puts.get(name) ?? this.put(files, name, file));
      this.context.signals.emit('fileKept', 'downloaded', file.bytes);
      return { name, path: files.pathOf(name), sha256, bytes: file.bytes };
    } finally {
      await rm(file.path, { force: true });
    }
  }

  private put(files: FileStore, name: string, { path, bytes }: TemporaryFile): Promise<void> {
    const put = (async (): Promise<void> => {
      if (!(await files.has(name, bytes))) await files.put(name, path);
      this.present.set(name, Promise.resolve(true));
    })().finally(() => this.puts.delete(name));
    this.puts.set(name, put);
    return put;
  }

  /** Equal files are kept once, under the extension that the first of them came with. */
  private findName(sha256: string): string | undefined {
    let name = this.names.get(sha256);
    for (const { history } of this.others) name ??= history.note<string>(FILE_NAMES_TOPIC, sha256);
    return name;
  }

  private write(body: Uint8Array): TemporaryFile {
    const writer = new FileWriter(this.folder);
    try {
      writer.write(body);
      return writer.finish();
    } catch (error) {
      writer.discard();
      throw error;
    }
  }

  private save(key: string, record: FileRecord): FileRecord {
    this.records.set(key, record);
    if (isKept(record)) this.names.set(record.sha256, record.name);
    else this.context.signals.emit('fileFailed', record.failure);
    return record;
  }

  private open(): Promise<FileStore> {
    return (this.fileStore ??= openFileStore(this.context.settings));
  }
}
