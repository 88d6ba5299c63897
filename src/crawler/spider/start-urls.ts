/** `startUrls`, which are often the lines of a file. */
import { EventEmitter } from 'node:events';
import { Request } from '../../document/request/request.js';

type Urls = Iterable<string> | AsyncIterable<string>;

/** The URL parser drops or escapes each of these, and would ask for a page that nobody meant. */
const SLIPS: readonly (readonly [sign: RegExp, problem: string])[] = [
  [/\0/, 'has NUL characters. If it comes from a file in UTF-16, save that as UTF-8'],
  [/[\r\n]/, "has several lines. Give one URL at a time: for a file, use node:readline's createInterface()"],
  [/\t/, 'has a tab. If it comes from a table, take only the column of URLs'],
  [/\ufffd/, 'has bytes that are not UTF-8. If it comes from a file, save that as UTF-8'],
];
const ANY_SLIP = /[\0\r\n\t\ufffd]/;

export async function* requestsFor(urls: Urls): AsyncIterable<Request> {
  if (typeof urls === 'string')
    throw new TypeError('startUrls must be a list of URLs. Put the URL in square brackets.');
  let count = 0;
  for await (const given of urls as AsyncIterable<string | URL | Buffer>) {
    count++;
    // The lines of a file come with blanks and a byte order mark.
    const url = String(given).trim();
    if (ANY_SLIP.test(url)) throw new TypeError(`Start URL ${count} ${SLIPS.find(([sign]) => sign.test(url))?.[1]}.`);
    if (url !== '') yield new Request(url);
  }
}

/** A readline interface reads from the moment it is made, and drops its lines until it is first iterated over. */
export function holdLinesOf(urls: Urls): void {
  // It has one iterator, which keeps the lines and pauses the input when it has enough.
  if (urls instanceof EventEmitter && 'question' in urls && Symbol.asyncIterator in urls) urls[Symbol.asyncIterator]();
}
