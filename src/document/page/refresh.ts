/** `<meta http-equiv="refresh">` and the `Refresh` header, which a crawl follows like a redirect. */
import { asciiLowerCase, spellsAt } from '../../util/ascii.js';
import { isHttpUrl } from '../request/request.js';
import { Name } from '../tree/known-names.js';
import { mayBeHtml } from './format.js';
import type { Page } from './page.js';
import type { ElementSearch } from './scan.js';

export interface Refresh {
  readonly url: string;
  readonly delaySeconds: number;
}

/** HTML: the "shared declarative refresh steps". */
const DECLARATION =
  /^\s*(?=[\d.])(\d*)(?!\d)[\d.]*(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|([^]*)))/i;

interface Declaration {
  readonly href: string;
  readonly delaySeconds: number;
}

function declarationIn(text: string): Declaration | null {
  const match = DECLARATION.exec(text);
  return match === null ? null : { href: match[2] ?? match[3] ?? match[4] ?? '', delaySeconds: Number(match[1]) };
}

const REFRESHES: ElementSearch<Declaration> = {
  name: Name.Meta,
  scripting: true,
  read(attribute) {
    if (asciiLowerCase(attribute('http-equiv') ?? '') !== 'refresh') return null;
    return declarationIn(attribute('content') ?? '');
  },
};

/** What follows the attribute's name when its value is something else. */
const OTHER_PRAGMA = /^\s*=\s*["']?[a-qs-z]/i;

const RAREST_LETTER = [...Buffer.from('qQ')];

/** Looks for "http-equiv" by its rarest letter, so that nearly every page is cleared without being decoded. */
function mayRefresh(body: Uint8Array): boolean {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const mayBeUtf16 = bytes[0] >= 0xfe || bytes[0] === 0 || bytes[1] === 0;
  if (mayBeUtf16) return true;
  for (const letter of RAREST_LETTER) {
    for (let at = bytes.indexOf(letter, 'http-e'.length); at !== -1; at = bytes.indexOf(letter, at + 1)) {
      if (!spellsAt(bytes, at - 'http-e'.length, 'http-equiv')) continue;
      const nameEnd = at + 'quiv'.length;
      if (!OTHER_PRAGMA.test(bytes.toString('latin1', nameEnd, nameEnd + 16))) return true;
    }
  }
  return false;
}

/** Where the `Refresh` header leads. It comes before any `<meta>`, and before `<base>`. */
export function headerRefreshOf({ headers, url: base }: Page): Refresh | null {
  const declared = Object.hasOwn(headers, 'refresh') ? declarationIn(headers.refresh ?? '') : null;
  if (declared === null || declared.href.trim() === '') return null;
  const url = URL.parse(Buffer.from(declared.href, 'latin1').toString(), base);
  return url !== null && isHttpUrl(url) ? { url: url.href, delaySeconds: declared.delaySeconds } : null;
}

/** Where the first refresh outside `<noscript>` leads, if it names an http(s) URL. */
export function metaRefreshOf({ content, body }: Page): Refresh | null {
  if (!mayBeHtml(content.options.contentType) || !mayRefresh(body)) return null;
  const first = content.search(REFRESHES).at(0)?.value;
  if (first === undefined || first.href.trim() === '') return null;
  const url = content.urls.link(first.href);
  return url === null ? null : { url, delaySeconds: first.delaySeconds };
}
