/** Tells the URLs and relative references that `URL` would leave as they are. Most links are such, and need no parsing. */

const [SLASH, DOT, PERCENT] = Buffer.from('/.%');
/** 1 for the characters that `URL` copies in both a path and a query, wherever they stand. */
const COPIED = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w!$&()*+,/:;=?@[\]~-]/.test(String.fromCharCode(code))),
);
/** A host in lower case with no Punycode to check. A last label that starts with a letter is no IPv4 address. */
const PLAIN_ORIGIN = /https?:\/\/(?:(?!xn--)[a-z\d-]+\.){0,9}(?!xn--)[a-z][a-z\d-]*(?=[/?]|$)/y;

export function isAlwaysPlain(code: number): boolean {
  return code < COPIED.length && COPIED[code] === 1;
}

/** The index of the first character that `URL` might not copy, such as a fragment's `#`, or -1. */
export function findNotPlain(href: string): number {
  for (let at = 0; at < href.length; at++) {
    const code = href.charCodeAt(at);
    if (isAlwaysPlain(code)) continue;
    // Either may start a dot segment, in which "%2e" counts as a dot.
    if (code === DOT && (at === 0 || href.charCodeAt(at - 1) !== SLASH)) continue;
    if (code !== PERCENT || href.startsWith('2e', at + 1) || href.startsWith('2E', at + 1)) return at;
  }
  return -1;
}

/** The length of the scheme and host that begin `href`, if `URL` would leave them as they are, or else 0. */
export function plainOriginLength(href: string): number {
  PLAIN_ORIGIN.lastIndex = 0;
  return PLAIN_ORIGIN.test(href) ? PLAIN_ORIGIN.lastIndex : 0;
}

/** Whether `href` is an http(s) URL as `URL` writes it. `knownOrigin` is such an origin, which may have a port. */
export function isPlainUrl(href: string, knownOrigin: string): boolean {
  const pathStart = href.startsWith(knownOrigin) ? knownOrigin.length : plainOriginLength(href);
  return pathStart > 0 && href[pathStart] === '/' && findNotPlain(href) === -1;
}
