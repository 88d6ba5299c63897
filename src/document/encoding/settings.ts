import { parseOrNot } from '../../util/json.js';
import { readFlag, type Rules } from '../../util/setting-rules.js';
import { encodingOfLabel } from './labels.js';
import type { DecodeOptions } from './report.js';

export interface EncodingSettings {
  /**
   * An encoding that outranks whatever a page declares: one label for every page, or labels by host. A key is a host
   * with or without its port, `*.example.com` for a domain and all below it, or `*` for every other host.
   */
  encoding: string | Readonly<Record<string, string>> | null;
  /** For a page that declares nothing and is not valid UTF-8, in place of a guess. */
  fallbackEncoding: string | null;
  /** Whether a page's bytes outrank a declaration that they contradict. With `auto`, they do where that is beyond doubt. */
  trustBytes: boolean | 'auto';
}

const HOST_PATTERN = /^(\*\.)?([^\s*/:@?#[\]]+|\[[\da-f:.]+\])(:\d+)?$/i;

/** A key of the `encoding` setting as `URL` writes hosts: in lower case and in Punycode. */
function readHostPattern(written: string): string | undefined {
  if (written === '*') return written;
  const [, wildcard = '', name = '', port = ''] = HOST_PATTERN.exec(written) ?? [];
  const url = URL.parse(`http://${name}`);
  return url === null ? undefined : `${wildcard}${url.hostname}${port}`;
}

export function readLabel(value: unknown): string | null | undefined {
  if (value === null || value === '') return null;
  const name = typeof value === 'string' ? encodingOfLabel(value) : null;
  return name === null || name === 'replacement' ? undefined : name;
}

function readLabelsByHost(pairs: readonly (readonly unknown[])[]): Record<string, string> | undefined {
  const entries = pairs.map(([host, label, ...extra]) => [
    extra.length === 0 ? readHostPattern(String(host).trim()) : undefined,
    readLabel(label),
  ]);
  const isSound = (entry: unknown[]): entry is [string, string] => entry.every((part) => typeof part === 'string');
  return entries.every(isSound) ? Object.fromEntries(entries) : undefined;
}

function readOverride(value: unknown): EncodingSettings['encoding'] | undefined {
  if (typeof value === 'object' && value !== null)
    return Symbol.iterator in value ? undefined : readLabelsByHost(Object.entries(value));
  if (typeof value !== 'string' || !/[={]/.test(value)) return readLabel(value);
  if (!value.trimStart().startsWith('{')) return readLabelsByHost(value.split(',').map((pair) => pair.split('=')));
  return readOverride(parseOrNot(value));
}

export const ENCODING_RULES: Rules<EncodingSettings> = {
  encoding: {
    fallback: null,
    expected: 'an encoding such as shift_jis, or encodings by host such as a.example=gbk,b.example=koi8-r',
    read: readOverride,
  },
  fallbackEncoding: { fallback: null, expected: 'an encoding such as windows-1250', read: readLabel },
  trustBytes: {
    fallback: 'auto',
    expected: 'true, false or auto',
    read: (value) => (value === 'auto' ? value : readFlag(value)),
  },
};

/** The keys that match a URL's host, the most exact first. */
function hostPatternsOf({ hostname, port, protocol }: URL): string[] {
  const labels = hostname.split('.');
  const names = [hostname, ...labels.map((_, index) => `*.${labels.slice(index).join('.')}`)];
  const portOrDefault = port || (protocol === 'https:' ? '443' : '80');
  return [...names.flatMap((name) => [`${name}:${portOrDefault}`, name]), '*'];
}

function overrideFor(override: EncodingSettings['encoding'], url: string): string | undefined {
  if (override === null || typeof override === 'string') return override ?? undefined;
  const parsed = URL.parse(url);
  const key = (parsed === null ? ['*'] : hostPatternsOf(parsed)).find((pattern) => Object.hasOwn(override, pattern));
  return key === undefined ? undefined : override[key];
}

/** How the settings say that the page at `url` is to be decoded. */
export function decodeOptionsFor(settings: EncodingSettings, url: string): DecodeOptions {
  return {
    encoding: overrideFor(settings.encoding, url),
    fallbackEncoding: settings.fallbackEncoding ?? undefined,
    trustBytes: settings.trustBytes,
  };
}
