/** What `page.download()` puts in an item, and `page.resolve()`. */
import { WeirError } from '../../util/errors.js';
import { asBuffer } from '../encoding/bytes.js';
import { withLowerCaseNames } from '../request/request.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { describe, isRecord, optionChecker, wrongType } from './arguments.js';
import type { Content } from './content.js';
import { findImageSource } from './images.js';
import { hrefOf } from './links.js';
import { Selection, SelectionList } from './selection.js';

/** A download in an item, as transforms, the schema and the outputs get it. */
export type DownloadedFile =
  | { url: string; path: string; sha256: string; bytes: number; error?: undefined }
  | { url: string; path: null; sha256: null; bytes: null; error: string };

export type FileTarget = string | URL | Uint8Array | Selection | SelectionList | null | undefined;

export interface DownloadOptions {
  readonly headers?: Readonly<Record<string, string>>;
}

/** A file to fetch, as plain data. */
export interface FileRequest extends DownloadOptions {
  /** As the item shows it. */
  readonly url: string;
  /** A `data:` URL with the file's bytes, if the callback had them already. */
  readonly content?: string;
}

/** A symbol, because a spread copies it, and no scraped JSON can hold it. */
export const FILE_REQUEST: unique symbol = Symbol('weir.download');
const MARKUP = /^<[a-z][\w-]*[ >]/;

const checkDownloadOptions = optionChecker<DownloadOptions>('download()', {
  headers: { expected: 'an object of header names and strings', accepts: isRecord },
});

function refuseEarlyRead(name: string): never {
  throw new TypeError(
    `A download has no ${name} in a callback, since its file is fetched afterwards. Put the whole download in the item, and read its ${name} in a transform.`,
  );
}

/** Stands for a file in an item, until the callback has ended and the file is fetched. */
export class Download {
  /** @internal Until a spider makes one, no item is searched for them. */
  static isInUse: boolean = false;
  readonly url: string;
  /** @internal */
  readonly [FILE_REQUEST]: FileRequest;

  /** @internal */
  constructor(request: FileRequest) {
    Download.isInUse = true;
    this.url = request.url;
    this[FILE_REQUEST] = request;
  }

  /** @internal */
  get path(): never {
    return refuseEarlyRead('path');
  }

  /** @internal */
  get sha256(): never {
    return refuseEarlyRead('sha256');
  }

  /** @internal */
  get bytes(): never {
    return refuseEarlyRead('bytes');
  }
}

/** Gives `href` as it is if it is no URL, or is relative on a page that has none. */
export function resolveHref({ urls }: Content, href: string | URL): string {
  if (typeof href !== 'string' && !(href instanceof URL)) throw wrongType('The href of resolve()', 'a string', href);
  return urls.parse(String(href))?.href ?? String(href);
}

/** Gives `undefined` for an element that can't name a file. */
export function findFileSource(target: Selection): string | null | undefined {
  const { tree, element } = target;
  if (element === NONE) return target.get();
  if (tree.isHtml(element, Name.Img)) return findImageSource(tree, element, 'largest') ?? target.attrs.src ?? null;
  const { src, data, content, url, href }: Partial<Record<string, string>> = target.attrs;
  const source = hrefOf(tree, element) ?? href ?? src ?? data ?? content ?? url;
  return source ?? (tree.isHtml(element, Name.A) ? null : undefined);
}

function readSource(target: Selection): string | null {
  const source = findFileSource(target);
  if (source !== undefined) return source;
  throw new WeirError(
    `Can't download a <${target.tag}> that has no href or src. Select the link or the image itself, or the URL with ::attr().`,
  );
}

export function createDownload(content: Content, given: FileTarget, options: DownloadOptions): Download | null {
  checkDownloadOptions(options);
  if (given instanceof Uint8Array)
    return new Download({
      url: content.url,
      content: `data:application/octet-stream;base64,${asBuffer(given).toString('base64')}`,
    });
  const first = given instanceof SelectionList ? given.at(0) : given;
  const href = first instanceof Selection ? readSource(first) : first instanceof URL ? first.href : (first ?? '');
  if (href !== null && typeof href !== 'string') {
    const hint = Array.isArray(href) ? ' For a list, write urls.map((url) => page.download(url)).' : '';
    throw new TypeError(`download() takes a URL or a selection, not ${describe(href)}.${hint}`);
  }
  // An empty URL would be the page itself.
  if (href === null || /^\s*(?:#|$)/.test(href)) return null;
  if (MARKUP.test(href))
    throw new WeirError(`Can't download ${describe(href)}: it is markup. Select the URL, with ::attr(src).`);
  const url = content.urls.link(href) ?? resolveHref(content, href);
  return new Download({ url, headers: options.headers && withLowerCaseNames(options.headers) });
}
