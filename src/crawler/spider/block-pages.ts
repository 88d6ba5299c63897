/** The default `isBlocked`. An ordinary page costs it a look at its first bytes. */
import { asBuffer } from '../../document/encoding/bytes.js';

/** A `challenge` is aimed at robots. A page that is `denied` may also want a login, or be private. */
export type BlockKind = 'challenge' | 'denied';

export interface BlockEvidence {
  readonly status: number;
  readonly body: Uint8Array;
  readonly header: (name: string) => string | undefined;
}

/** A success that is longer is a page, whatever it says. */
const MAX_BLOCK_PAGE_BYTES = 128 * 1024;
/** A block page has its title here. */
const HEAD_BYTES = 2048;
/** One that has no telling title is no longer than this. */
const TINY_PAGE_BYTES = 8192;
/** An article about captchas, or a film called "Access Denied", has more to say. */
const MAX_TEXT_LENGTH = 1500;
const MAX_LINKS = 12;
const REFUSALS: readonly number[] = [401, 403, 405, 406, 429, 503];

const HEADING = /<(?:title|h1)(?: [^<>]*)?>([^<]{1,120})</gi;
const CHALLENGE_TITLE =
  /^(?:just a moment|one moment, please|attention required|checking your browser|pardon our interruption|(?:robot|security) check(?:point)?|(?:human|bot) verification|(?:please )?verify(?:ing)? (?:that )?you(?: are|.{1,6}re) (?:a |not a )?(?:human|robot)|are you (?:a )?(?:human|robot)|making sure you.{1,6}re not a bot|client challenge|vercel security checkpoint|ddos-guard|captcha(?: challenge| required)?)(?:[\s.…?!]*$|[\s.?!]* [|-] | before )/i;
const DENIED_TITLE =
  /^(?:sucuri website firewall - |403\W{1,3})?(?:access (?:to this page has been )?denied|request (?:rejected|blocked)|(?:sorry, )?you(?: have|.{1,6}ve) been blocked|error 1020)(?:[\s.!]*$| [|-] )/i;
/** What only the challenge pages of Cloudflare, Imperva, DataDome, HUMAN, AWS, Amazon, Akamai and Google hold. */
const VENDOR_MARK =
  /_cf_chl_opt|cf-browser-verification|Incapsula incident ID|captcha-delivery\.com|px-captcha|gokuProps|\/errors\/validateCaptcha|sec-if-cpt-container|detected unusual traffic/;
/** Of the marks that come with a success. Each starts with a rare byte, which the search skips to. */
const MARK_PARTS = ['_cf_chl', 'Incapsula', 'Captcha', 'x-captcha', 'kuProps'].map((part) => Buffer.from(part));
const CHALLENGE_WORDS =
  /you(?: are|.{1,6}re) (?:a |not a )?(?:human|robot)|are you (?:a )?(?:human|robot)|unusual traffic|checking your browser|enable javascript and cookies|captcha/i;
const DENIED_WORDS = /\b(?:you(?:r ip(?: address)?)? ha(?:ve|s) been (?:blocked|banned)|^access denied)/i;
const CAPTCHA_WIDGET = /class=["']?(?:g-recaptcha|h-captcha|cf-turnstile)/;
/** With a telling title, one of these makes sure of a success. */
const SUPPORTING_WORDS =
  /permission|been blocked|was (?:rejected|blocked)|\b(?:ro)?bots?\b|\bhuman\b|browser|javascript|captcha|automat|reference #|ray id|support id|\bIP\b/i;
const UNSEEN = /<(script|style|title)\b[^]*?(?:<\/\1>|$)|<[^<>]*>/gi;

function readHeadings(html: string): BlockKind | undefined {
  // matchAll() would copy the expression for each page.
  HEADING.lastIndex = 0;
  for (let match; (match = HEADING.exec(html)) !== null;) {
    const heading = match[1].trim();
    if (CHALLENGE_TITLE.test(heading)) return 'challenge';
    if (DENIED_TITLE.test(heading)) return 'denied';
  }
  return undefined;
}

/** Gives nothing for a page with much text, many links or a login form. */
function readShortText(html: string): string | undefined {
  if (/type=["']?password/i.test(html) || html.split(/<a\s/i).length > MAX_LINKS + 1) return undefined;
  const text = html.replaceAll(UNSEEN, ' ').replaceAll(/\s+/g, ' ').trim();
  return text.length <= MAX_TEXT_LENGTH ? text : undefined;
}

function judgeSuccess(body: Buffer): BlockKind | undefined {
  const titled = readHeadings(body.toString('latin1', 0, HEAD_BYTES));
  const mayBeMarked = body.length <= TINY_PAGE_BYTES && MARK_PARTS.some((part) => body.includes(part));
  if (titled === undefined && !mayBeMarked) return undefined;
  const html = body.toString();
  const text = readShortText(html);
  if (text === undefined) return undefined;
  // Code that a page quotes is text, and a challenge's own is in its markup.
  const isMarked = VENDOR_MARK.test(html) && (!VENDOR_MARK.test(text) || /incident ID|unusual traffic/.test(text));
  if (isMarked || (titled !== undefined && CAPTCHA_WIDGET.test(html))) return 'challenge';
  return SUPPORTING_WORDS.test(text) ? titled : undefined;
}

function judgeRefusal(status: number, body: Buffer): BlockKind | undefined {
  const html = body.toString('utf8', 0, MAX_BLOCK_PAGE_BYTES);
  if (VENDOR_MARK.test(html)) return 'challenge';
  if (status === 401) return undefined;
  const text = readShortText(html);
  if (text !== undefined && (CHALLENGE_WORDS.test(text) || CAPTCHA_WIDGET.test(html))) return 'challenge';
  return readHeadings(html) ?? (text !== undefined && DENIED_WORDS.test(text) ? 'denied' : undefined);
}

export function findBlock(response: BlockEvidence): BlockKind | undefined {
  const { status, header } = response;
  if (header('cf-mitigated') === 'challenge' || /^(?:challenge|captcha)$/.test(header('x-amzn-waf-action') ?? ''))
    return 'challenge';
  const isRefusal = REFUSALS.includes(status);
  if (!isRefusal && status !== 200 && status !== 202) return undefined;
  const type = header('content-type') ?? 'text/html';
  if (!type.includes('html') && !(isRefusal && type.startsWith('text/plain'))) return undefined;
  const body = asBuffer(response.body);
  if (isRefusal) return judgeRefusal(status, body);
  return body.length > MAX_BLOCK_PAGE_BYTES ? undefined : judgeSuccess(body);
}
