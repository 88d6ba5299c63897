/** Tells XML from HTML. */
import { isWhitespace, spellsAt } from '../model/ascii.js';
import { mediaTypeOf } from './strings.js';

const XML_TYPE = /[/+]xml$/;
const SNIFFED_BYTES = 4096;
const PROLOG = /<\?[^]*?>|<!--[^]*?-->/g;
/** A page that only claims to be XHTML still begins with a doctype or an element of HTML. */
const HTML_START = /^\s*<(?:!doctype\s+html|html|head|body|meta|div|script|link)[\s>]/i;

function startsAsXml(utf8: Buffer): boolean {
  let start = 0;
  while (start < utf8.length && isWhitespace(utf8[start])) start++;
  return spellsAt(utf8, start, '<?xml') && isWhitespace(utf8[start + '<?xml'.length]);
}

/** The root element, or the doctype that names it, outranks the type: feeds come as text/html, and pages as XHTML. */
export function isXml(utf8: Buffer, contentType: string | null | undefined): boolean {
  const type = contentType?.includes('text/html') === false ? mediaTypeOf(contentType) : '';
  if (type === 'application/xhtml+xml') return false;
  if (XML_TYPE.test(type)) return true;
  if (!startsAsXml(utf8)) return false;
  const root = utf8.toString('latin1', 0, SNIFFED_BYTES).replaceAll(PROLOG, '');
  return !HTML_START.test(root) && !root.trimStart().startsWith('<!--');
}

/** Whether a browser would show a response of this type as a page. */
export function mayBeHtml(contentType: string | null | undefined): boolean {
  const type = mediaTypeOf(contentType);
  return type === '' || type === 'text/html' || type === 'application/xhtml+xml';
}
