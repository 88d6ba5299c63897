import type { EncodingSettings } from '../../document/encoding/settings.js';
import { parseOrNot } from '../../util/json.js';
import { flag, readFlag, readList, type Rules, wholeNumber } from '../../util/setting-rules.js';
import { VERSION } from '../../util/version.js';
import { isHostPattern } from './connect/host-list.js';
import { parseProxy, PROXY_FORMS } from './connect/proxies.js';
import { isHeaderName, isHeaderValue } from './http/fields.js';

const CREDENTIAL_HEADERS: ReadonlySet<string> = new Set(['authorization', 'cookie', 'proxy-authorization']);
const BLOCKABLE = ['image', 'font', 'media', 'stylesheet'] as const;
type Blockable = (typeof BLOCKABLE)[number];

export interface DownloadSettings {
  /** For a whole exchange, from DNS to the last byte. */
  timeoutMs: number;
  /** For a body, after decompression. */
  maxBytes: number;
  /** The same for a file of `page.download()`, which is never held in memory. */
  maxFileBytes: number;
  userAgent: string;
  /** Sent to every host, but for credentials, which go to the start requests' origins. A request's own headers win. */
  headers: Readonly<Record<string, string>>;
  /** Other hosts that may have the credentials of `headers` and of middleware. */
  credentialHosts: readonly string[];
  /** Whether a page's requests send its URL as their `Referer`. */
  referer: boolean;
  /** Whether to keep cookies and send them back. */
  cookies: boolean;
  /** The URL of an HTTP or SOCKS proxy, or a list of them; `env` to obey HTTP_PROXY and its kind; or `off`. */
  proxy: string | readonly string[];
  /** Certificates to trust beside Node's own: a file's path, or PEM text. */
  ca: string | null;
  /** Whether a server must have a trusted certificate for its name. */
  verifyTls: boolean;
  /** Whether to offer HTTP/2 to https servers. */
  http2: boolean;
  /** The hosts, addresses and ranges on private networks that pages may lead to, or `true` for all. */
  allowPrivate: boolean | readonly string[];
  /** The browser that renders pages: a path, or a name on the PATH. */
  chromium: string | null;
  /** How many pages are rendered at once. */
  renderTabs: number;
  /** What a rendered page may not load. */
  renderBlock: readonly Blockable[];
}

/** Rendering also reads some settings that belong to other parts. */
export type DownloaderSettings = DownloadSettings &
  EncodingSettings & {
    readonly metaRefresh: boolean;
    readonly delayMs: number;
    readonly retries: number;
    readonly retryDelayMs: number;
  };

function readHeaders(value: unknown): Record<string, string> | undefined {
  const given = typeof value === 'string' ? parseOrNot(value) : value;
  if (typeof given !== 'object' || given === null || Symbol.iterator in given) return undefined;
  const headers: Record<string, string> = {};
  for (const [written, text] of Object.entries(given)) {
    const name = written.toLowerCase();
    if (typeof text !== 'string' || !isHeaderName(name) || !isHeaderValue(text)) return undefined;
    if (CREDENTIAL_HEADERS.has(name)) return undefined;
    headers[name] = text;
  }
  return headers;
}

/** Text has a proxy on each line, or commas between them. A comma before a proxy's "@" is its password's. */
function splitProxies(text: string): unknown {
  if (/^\s*\[\s*["\]]/.test(text)) return parseOrNot(text);
  const parts = text.split(/\n|(?<=@[^,]*),|,(?=\s*[a-z\d]+:\/\/|[^@]*$)/i).flatMap((part) => part.trim() || []);
  return parts.length === 1 ? parts[0] : parts;
}

/** An empty list is refused, since its requests would go direct. */
function readProxy(value: unknown): DownloadSettings['proxy'] | undefined {
  if (readFlag(value) === false || value === '') return 'off';
  if (value === 'env') return value;
  const given = typeof value === 'string' ? splitProxies(value) : value;
  const isProxy = (each: unknown): each is string => typeof each === 'string' && parseProxy(each) !== undefined;
  if (!Array.isArray(given)) return isProxy(given) ? given : undefined;
  return given.length > 0 && given.every(isProxy) ? [...new Set(given)] : undefined;
}

function readHosts(value: unknown): string[] | undefined {
  const hosts = readList(value);
  return hosts?.every(isHostPattern) ? hosts : undefined;
}

function readTextOrNull(value: unknown): string | null | undefined {
  return value === null || (typeof value === 'string' && value !== '') ? value : undefined;
}

function readBlocked(value: unknown): Blockable[] | undefined {
  const kinds = readList(value);
  return kinds?.every((kind): kind is Blockable => BLOCKABLE.some((known) => known === kind)) ? kinds : undefined;
}

export const DOWNLOAD_RULES: Rules<DownloadSettings> = {
  timeoutMs: wholeNumber(30_000, 1),
  maxBytes: wholeNumber(64 * 1024 * 1024, 1),
  maxFileBytes: wholeNumber(2 * 1024 ** 3, 1),
  userAgent: {
    fallback: `weir/${VERSION}`,
    expected: 'one line of text',
    read: (value) => (typeof value === 'string' && value !== '' && isHeaderValue(value) ? value : undefined),
  },
  headers: {
    fallback: {},
    expected:
      'an object, or JSON, of header names and one-line strings. Put Authorization and Cookie on a request instead, or add them in middleware',
    read: readHeaders,
    secret: true,
  },
  credentialHosts: { fallback: [], expected: 'a list of hosts, such as api.example.com', read: readHosts },
  referer: flag(true),
  cookies: flag(true),
  proxy: {
    fallback: 'env',
    expected: `env, off, ${PROXY_FORMS}`,
    read: readProxy,
    secret: true,
  },
  ca: {
    fallback: null,
    expected: "a certificate file's path, or PEM text",
    read: readTextOrNull,
  },
  verifyTls: flag(true),
  http2: flag(false),
  allowPrivate: {
    fallback: false,
    expected: 'true, false, or a list of hosts, addresses and ranges such as 10.0.0.0/8',
    read: (value) => readFlag(value) ?? readHosts(value),
  },
  chromium: { fallback: null, expected: "a program's path or name", read: readTextOrNull },
  renderTabs: wholeNumber(4, 1),
  renderBlock: {
    fallback: ['image', 'font', 'media'],
    expected: `a list, which may be empty, of ${BLOCKABLE.join(', ')}`,
    read: readBlocked,
  },
};
