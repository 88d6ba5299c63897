/** Tells XML from HTML. */
import { isWhitespace, spellsAt } from '../../util/ascii.js';
import { parseContentType } from '../encoding/content-type.js';
import { Name } from '../tree/known-names.js';
import { knownName } from '../tree/name-table.js';

const XML_TYPE = /[/+]xml$/;
/** How XML documents begin, with the roots of the feeds and sitemaps that are often sent with no declaration. */
const XML_OPENERS = ['<?xml', '<rss', '<feed', '<rdf:rdf', '<urlset', '<sitemapindex'];
const SNIFFED_BYTES = 4096;
const PROLOG = /<\?[^>]*>?|<!--[^]*?(?:-->|$)/g;
const ROOT_NAME = /^\s*<(?:!doctype\s+)?([^\s/>[]+)/i;

function startsAsXml(utf8: Buffer): boolean {
  let start = 0;
  while (start < utf8.length && isWhitespace(utf8[start])) start++;
  for (const opener of XML_OPENERS) {
    if (!spellsAt(utf8, start, opener)) continue;
    const next = utf8[start + opener.length];
    return isWhitespace(next) || String.fromCharCode(next) === '>';
  }
  return false;
}

/** The type settles it only if it says XML: feeds come as text/html, and many pages have an XML declaration. */
export function isXml(utf8: Buffer, contentType: string | null | undefined): boolean {
  const type = parseContentType(contentType).essence;
  const saysHtml = type === 'text/html';
  if (type === 'application/xhtml+xml') return false;
  if (!saysHtml && XML_TYPE.test(type)) return true;
  if (!startsAsXml(utf8)) return false;
  const root = ROOT_NAME.exec(utf8.toString('latin1', 0, SNIFFED_BYTES).replaceAll(PROLOG, ''))?.[1].toLowerCase();
  if (root === undefined) return !saysHtml;
  return saysHtml ? knownName(root) === Name.None : root !== 'html';
}

/** Whether a browser would show a response of this type as a page. */
export function mayBeHtml(contentType: string | null | undefined): boolean {
  const type = parseContentType(contentType).essence;
  return type === '' || type === 'text/html' || type === 'application/xhtml+xml';
}

/** Whether a response of this type is HTML or XML, as far as its type tells. */
export function mayBeMarkup(contentType: string | null | undefined): boolean {
  return mayBeHtml(contentType) || XML_TYPE.test(parseContentType(contentType).essence);
}
