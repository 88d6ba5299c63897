import { codeOf, messageOf } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { FetchError } from '../model/errors.js';
import type { StoredResponse } from '../model/response.js';

/** Each way that an exchange can fail, and whether another try may go better. */
const IS_RETRYABLE = {
  aborted: false,
  action: false,
  'bad-request': false,
  blocked: false,
  browser: true,
  certificate: false,
  connect: true,
  corrupt: true,
  'cut-short': true,
  dns: true,
  'endless-script': false,
  protocol: true,
  proxy: true,
  'proxy-refused': false,
  'render-timeout': true,
  reset: true,
  spool: true,
  'sub-request': true,
  timeout: true,
  tls: true,
  'too-large': false,
  trickle: false,
  unrenderable: false,
  unsupported: false,
  'wait-for': false,
} as const;

export type FaultCode = keyof typeof IS_RETRYABLE;

export type ResponseHead = Pick<StoredResponse, 'status' | 'headers'>;

/** Why an exchange gave no response, as plain data that can pass from one process to another. */
export interface Fault {
  readonly code: FaultCode;
  /** Names the cause, and holds no credentials. */
  readonly message: string;
  /** Whether any of the request was written, so that the server may have acted on it. */
  readonly sent: boolean;
  /** The status and headers, if they came before the fault. Their cookies and Retry-After still count. */
  readonly head: ResponseHead | null;
  /** Another try would repeat a POST that a page's script has sent. */
  readonly isFinal?: boolean;
  /** The proxy could not be reached or refused its password, so the site has no part in it. */
  readonly isProxyDown?: boolean;
  /** What a tab showed in place of what was waited for, which may be a login form or a challenge. */
  readonly html?: string;
}

export class DownloadError extends FetchError {
  override name: string = 'DownloadError';

  constructor(readonly fault: Fault) {
    super('download', fault.message);
  }

  /** Says nothing of whether the request is safe to send twice: see `fault.sent`. */
  get retryable(): boolean {
    return IS_RETRYABLE[this.fault.code] && this.fault.isFinal !== true;
  }
}

/** For the steps of an exchange, which don't know how far it had come. */
export function faultOf(code: FaultCode, message: string): DownloadError {
  return new DownloadError({ code, message, sent: false, head: null });
}

export function blameProxy({ fault }: DownloadError): DownloadError {
  return new DownloadError({ ...fault, isProxyDown: true });
}

const SYSTEM_ERRORS: ReadonlyMap<string | undefined, string> = new Map([
  ['EAI_AGAIN', 'the name server did not answer'],
  ['ECONNREFUSED', 'the connection was refused'],
  ['ECONNRESET', 'the connection was reset'],
  ['EHOSTUNREACH', 'there is no route to the host'],
  ['EMFILE', 'this process has too many open files'],
  ['ENETUNREACH', 'there is no route to its network'],
  ['ENOTFOUND', 'there is no such host'],
  ['EPIPE', 'the connection was closed'],
  ['ERR_SSL_WRONG_VERSION_NUMBER', 'it does not speak TLS on this port'],
  ['ETIMEDOUT', 'it did not answer'],
]);

/** A library's or the system's error in a few words, to follow a colon. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  const known = SYSTEM_ERRORS.get(code);
  if (known !== undefined) return `${known} (${code})`;
  // OpenSSL's messages are dumps of its error stack, and `reason` is the readable part.
  const reason = error instanceof Error && 'reason' in error ? error.reason : undefined;
  return maskSecrets(typeof reason === 'string' ? reason : messageOf(error)).trim();
}
