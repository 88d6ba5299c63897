/** Reads the head of an HTTP/1 response with a browser's tolerance. */
import { faultOf, type ResponseHead } from '../faults.js';
import { isHeaderName, MAX_HEAD_BYTES } from './fields.js';

export interface Http1Head extends ResponseHead {
  /** HTTP/1.0, which has no chunks and closes its connections. */
  readonly isOld: boolean;
}

/** Blank lines or a few stray bytes may be left over from the previous response. A missing status is 200. */
const STATUS_LINE = /^[\r\n]{0,32}[^]{0,4}?HTTP(?:\/(\d)(?:\.(\d))?)?[^ \t\r\n]*[ \t]*(\d*)/i;
/** By now the status line must have begun. */
const MAX_LEAD_LENGTH = 40;
const CR = 0x0d;
const LF = 0x0a;

function isBlank(code: number): boolean {
  return code === 0x20 || code === 0x09;
}

/** `trim()` would also take the byte A0, which ends the UTF-8 of "à". */
function between(line: string, start: number, end: number): string {
  while (start < end && isBlank(line.charCodeAt(start))) start++;
  while (start < end && isBlank(line.charCodeAt(end - 1))) end--;
  return line.slice(start, end);
}

/** Lines that are no header are skipped, and one that starts with white space continues the header before it. */
function readHeaders(lines: readonly string[]): [string, string][] {
  const headers: [string, string][] = [];
  let open: [string, string] | undefined;
  for (const line of lines) {
    if (isBlank(line.charCodeAt(0))) {
      const more = between(line, 0, line.length);
      if (open !== undefined && more !== '') open[1] += open[1] === '' ? more : ` ${more}`;
      continue;
    }
    const colon = line.indexOf(':');
    const name = between(line, 0, Math.max(colon, 0));
    open = isHeaderName(name) ? [name.toLowerCase(), between(line, colon + 1, line.length)] : undefined;
    if (open !== undefined) headers.push(open);
  }
  return headers;
}

/** Takes the bytes of one response as they come, and skips its interim (1xx) heads. */
export class HeadReader {
  /** What is left of the last bytes, once `take` has given a head. */
  rest: Buffer = Buffer.alloc(0);
  private text: string = '';
  /** Interim heads count too, so that an endless run of them ends. */
  private size: number = 0;

  get hasBegun(): boolean {
    return this.size > 0;
  }

  take(bytes: Buffer): Http1Head | undefined {
    for (let at = 0; at < bytes.length;) {
      const blankLineEnd = this.endOfBlankLine(bytes, at);
      const end = blankLineEnd ?? bytes.length;
      this.size += end - at;
      if (this.size > MAX_HEAD_BYTES) throw faultOf('too-large', `its headers pass ${MAX_HEAD_BYTES / 1024} KiB`);
      this.text += bytes.toString('latin1', at, end);
      at = end;
      const statusLine = STATUS_LINE.exec(this.text);
      if (statusLine === null && this.text.length >= MAX_LEAD_LENGTH)
        throw faultOf('protocol', 'the server answered with something that is not HTTP');
      if (statusLine === null || blankLineEnd === undefined) continue;
      const head = this.finish(statusLine);
      if (head.status >= 100 && head.status < 200 && head.status !== 101) continue;
      if (head.status < 200 || head.status > 999)
        throw faultOf('protocol', `the server answered with status ${head.status}, which no page has`);
      this.rest = bytes.subarray(at);
      return head;
    }
    return undefined;
  }

  private finish([matched, major, minor, status]: RegExpExecArray): Http1Head {
    const lines = this.text.slice(matched.length).split(/[\r\n]+/);
    this.text = '';
    return {
      status: status === '' ? 200 : Number(status),
      headers: readHeaders(lines.slice(1)),
      isOld: Number(`${major ?? 1}.${minor ?? 0}`) < 1.1,
    };
  }

  /** Just past the first LF LF or LF CR LF, which may have begun in earlier bytes. */
  private endOfBlankLine(bytes: Buffer, from: number): number | undefined {
    const { text } = this;
    const byteAt = (at: number): number => (at >= from ? bytes[at] : text.charCodeAt(text.length + at - from));
    for (let lf = bytes.indexOf(LF, from); lf !== -1; lf = bytes.indexOf(LF, lf + 1)) {
      if (byteAt(byteAt(lf - 1) === CR ? lf - 2 : lf - 1) === LF) return lf + 1;
    }
    return undefined;
  }
}
