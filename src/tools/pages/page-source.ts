/** Gives the commands that look at single pages the page for a URL, a file or standard input. */
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { pageOf } from '../../crawler/executor/inline-executor.js';
import { type LoadedSpider, Project } from '../../crawler/executor/project.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import { checkedRender } from '../../crawler/spider/render.js';
import { overriddenNames, type Settings, withOverridesOfCrawl } from '../../crawler/spider/settings.js';
import { Spider } from '../../crawler/spider/spider.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { decodeOptionsFor } from '../../document/encoding/settings.js';
import { type Page, parse } from '../../document/page/page.js';
import type { Render } from '../../document/request/render.js';
import { isHttpUrl, Request } from '../../document/request/request.js';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { utcTime } from '../../util/printable.js';

export const STANDARD_INPUT = '-';

const SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;
const LIKE_A_HOST = /^(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)/;
const LIKE_A_PAGE = /^[^/]*\.(?:[sx]?html?|xml|json|txt)$/i;

function problemWith(source: string, error: unknown): string {
  const code = codeOf(error);
  if (code === 'EISDIR') return `${source} is a folder. Name a file in it.`;
  if (code !== 'ENOENT' && code !== 'ENOTDIR') return `Can't read ${source}: ${messageOf(error)}`;
  const mayBeUrl = LIKE_A_HOST.test(source) && !LIKE_A_PAGE.test(source);
  return `There is no file called ${source}.${mayBeUrl ? ' If it is a URL, start it with https:// or http://.' : ''}`;
}

/** The bytes of a path, a `file:` URL or standard input. */
export async function readSource(source: string): Promise<Buffer> {
  if (source === STANDARD_INPUT) return buffer(process.stdin);
  const scheme = SCHEME.exec(source)?.[1].toLowerCase();
  if (scheme !== undefined && scheme !== 'file')
    throw new UsageError(`weir reads http, https and file URLs, and not ${source}.`);
  try {
    return await readFile(scheme === undefined ? source : fileURLToPath(source));
  } catch (error) {
    throw new UsageError(problemWith(source, error));
  }
}

export interface SourceOptions {
  /** The name or file of a spider whose settings, middleware and crawls are to be used. */
  readonly spider?: string;
  /** The values of `-s`. */
  readonly overrides?: Readonly<Record<string, string>>;
  /** The default is the spider's. */
  readonly render?: Render;
  readonly onNote: (line: string) => void;
}

export interface ReadOptions {
  /** Use a crawl's copy of a URL where there is one, unless the `cache` setting is `off`. The default is true. */
  readonly cached?: boolean;
  /** Where a file or standard input came from, for its links. */
  readonly url?: string;
}

export interface Obtained {
  readonly page: Page;
  /** Where it came from, in words: `downloaded`, `from crawl 3 of shop, ...`. */
  readonly origin: string;
  /** For a URL, each response from the first to the page's own. */
  readonly responses: readonly StoredResponse[];
  /** The crawl whose copy it is. */
  readonly crawl?: RunRecord;
}

/** Somebody is waiting for one page, so these hold unless `-s` or a variable says otherwise. */
const FOR_ONE_PAGE: Partial<Settings> = { delayMs: 0, retries: 0 };

class NoSpider extends Spider {
  readonly name: string = 'none';
}

function httpUrlOf(written: string): URL {
  const url = URL.parse(written);
  if (url !== null && isHttpUrl(url)) return url;
  throw new UsageError(`"${written}" is not an http or https URL.`);
}

function urlOfFile(source: string): string | undefined {
  if (source === STANDARD_INPUT) return undefined;
  return /^file:\/\//i.test(source) ? source : pathToFileURL(resolve(source)).href;
}

export class PageSource {
  private constructor(
    readonly settings: Settings,
    /** The one that `spider` named. */
    readonly loaded: LoadedSpider | undefined,
    private readonly overridden: readonly string[],
    private readonly render: Render | undefined,
    private readonly onNote: SourceOptions['onNote'],
  ) {}

  /** Reads the settings of the project around the current folder. */
  static async open({ spider, overrides = {}, render, onNote }: SourceOptions): Promise<PageSource> {
    const project = Project.around(process.cwd());
    const loaded = spider === undefined ? undefined : await project.loadSpider(spider);
    const settings = await project.settingsFor(loaded?.spider, overrides);
    const overridden = overriddenNames(overrides, process.env);
    const quick = Object.entries(FOR_ONE_PAGE).filter(([name]) => !overridden.includes(name));
    return new PageSource({ ...settings, ...Object.fromEntries(quick) }, loaded, overridden, render, onNote);
  }

  /** `source` is an http(s) URL, a path, a `file:` URL, or `-`. A URL's page may have any status. */
  async read(source: string, { cached = true, url }: ReadOptions = {}): Promise<Obtained> {
    if (!/^\s*https?:/i.test(source)) return this.readLocal(source, url);
    if (url !== undefined) throw new UsageError('--url says where a file came from, and this page has its own URL.');
    return this.request(new Request(httpUrlOf(source)), cached);
  }

  async request(request: Request, cached: boolean): Promise<Obtained> {
    const { settings, loaded } = this;
    const asked = request.render ?? this.render;
    const render = checkedRender(asked ?? loaded?.spider.render);
    const obtained = (responses: StoredResponse[], inForce: Settings, how: string): Obtained => {
      const last = responses[responses.length - 1];
      for (const { message } of last.rendering?.notices ?? []) this.onNote(`${last.url}: ${message}`);
      const origin = last.rendering === undefined ? how : `rendered, ${how}`;
      return { page: pageOf(last, inForce), origin, responses };
    };
    // Imported late, because a file needs neither the store nor the network.
    if (cached && settings.cache !== 'off' && request.method === 'GET') {
      const { findStored } = await import('./stored.js');
      const stored = await findStored({ url: request.url, render, asked }, settings, loaded?.spider.name);
      if (stored !== undefined) {
        const { crawl, responses } = stored;
        const origin = `from the cache: crawl ${crawl.id} of ${crawl.spider}, ${utcTime(responses[0].fetchedAt)}`;
        return { ...obtained(responses, withOverridesOfCrawl(settings, this.overridden, crawl), origin), crawl };
      }
    }
    const { download } = await import('./download.js');
    const through = loaded ?? { spider: new NoSpider(), file: fileURLToPath(import.meta.url) };
    return obtained(await download(request.with({ render }), settings, through, this.onNote), settings, 'downloaded');
  }

  private async readLocal(source: string, from: string | undefined): Promise<Obtained> {
    if (this.render) throw new UsageError('Only a page at an http or https URL can be rendered.');
    const given = from === undefined ? undefined : httpUrlOf(from).href;
    const bytes = await readSource(source);
    const url = given ?? urlOfFile(source);
    const page = parse(bytes, { url, ...decodeOptionsFor(this.settings, url ?? '') });
    return { page, origin: source === STANDARD_INPUT ? 'from standard input' : 'from a file', responses: [] };
  }
}
