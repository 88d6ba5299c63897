import { FetchError, type Snapshot } from '../model/visit.js';

/** Each way that an exchange can fail, and whether another try may go better. */
const IS_RETRYABLE = {
  aborted: false,
  'bad-request': false,
  blocked: false,
  certificate: false,
  connect: true,
  corrupt: true,
  'cut-short': true,
  dns: true,
  protocol: false,
  proxy: true,
  'proxy-refused': false,
  reset: true,
  spool: true,
  timeout: true,
  tls: false,
  'too-large': false,
  trickle: false,
} as const;

export type FaultCode = keyof typeof IS_RETRYABLE;

export type ResponseHead = Pick<Snapshot, 'status' | 'headers'>;

/** Why an exchange gave no response, as plain data that can pass from one process to another. */
export interface Fault {
  readonly code: FaultCode;
  /** Names the cause, and holds no credentials. */
  readonly message: string;
  /** Whether any of the request was written, so that the server may have acted on it. */
  readonly sent: boolean;
  /** The status and headers, if they came before the fault. Their cookies and Retry-After still count. */
  readonly head: ResponseHead | null;
}

export class DownloadError extends FetchError {
  override name: string = 'DownloadError';

  constructor(readonly fault: Fault) {
    super('download', fault.message);
  }

  /** Says nothing of whether the request is safe to send twice: see `fault.sent`. */
  get retryable(): boolean {
    return IS_RETRYABLE[this.fault.code];
  }
}

/** For the steps of an exchange, which don't know how far it had come. */
export function faultOf(code: FaultCode, message: string): DownloadError {
  return new DownloadError({ code, message, sent: false, head: null });
}
