import { UsageError } from '../../util/errors.js';
import { percentDecoded } from '../../util/percent-decode.js';
import { withoutBrackets } from '../downloader/connect/addresses.js';

const DEFAULT_PORT = 6379;

export interface RedisAddress {
  /** Without the user and the password, for messages. */
  readonly label: string;
  readonly isSecure: boolean;
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
}

const decoded = (part: string): string | undefined => percentDecoded(part).toString() || undefined;

export function parseAddress(written: string): RedisAddress {
  const url = URL.parse(written.trim());
  // A "/", "?" or "#" in a password ends the host early, so no part of a bad URL is safe to repeat.
  if (
    url === null ||
    !/^rediss?:$/.test(url.protocol) ||
    url.hostname === '' ||
    !/^(?:\/\d*)?$/.test(url.pathname + url.search + url.hash)
  )
    throw new UsageError(
      'The cluster must be a URL such as redis://host:6379, or rediss:// for TLS. It may have user:password@ before ' +
        "the host, percent-encoded, and a database's number as its path.",
    );
  return {
    label: `${url.protocol}//${url.host}${url.pathname}`,
    isSecure: url.protocol === 'rediss:',
    host: withoutBrackets(url.hostname),
    port: url.port === '' ? DEFAULT_PORT : Number(url.port),
    db: Number(url.pathname.slice(1)),
    username: decoded(url.username),
    password: decoded(url.password),
  };
}
