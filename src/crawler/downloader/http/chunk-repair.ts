import { faultOf } from '../faults.js';
import { MAX_HEAD_BYTES } from './fields.js';

const SIZE_LINE = /^0*([\da-f]{1,12})[ \t]*(?:;|\r?\n)/i;
const LINE_BREAK = Buffer.from('\r\n');
const LAST_CHUNK = Buffer.from('0\r\n\r\n');

/** Rewrites a chunked body that has bare LFs, padded sizes or odd extensions and trailers into a strict one. */
export class ChunkRepair {
  private expects: 'size' | 'line-break' | 'trailer' | 'nothing' = 'size';
  private line: string = '';
  private dataLeft: number = 0;
  /** Since the last data, so that endless extensions or trailers end. */
  private framingBytes: number = 0;

  /** All the data in `bytes` becomes one chunk, so that a flood of tiny ones stays cheap. */
  take(bytes: Buffer): Buffer[] {
    const data: Buffer[] = [];
    let size = 0;
    const wasDone = this.expects === 'nothing';
    for (let at = 0; at < bytes.length && this.expects !== 'nothing';) {
      if (this.dataLeft === 0) {
        at = this.takeLine(bytes, at);
        continue;
      }
      const piece = bytes.subarray(at, at + this.dataLeft);
      data.push(piece);
      size += piece.length;
      at += piece.length;
      this.dataLeft -= piece.length;
      this.framingBytes = 0;
    }
    const repaired =
      size === 0
        ? []
        : [Buffer.from(`${size.toString(16)}\r\n`), data.length === 1 ? data[0] : Buffer.concat(data), LINE_BREAK];
    if (this.expects === 'nothing' && !wasDone) repaired.push(LAST_CHUNK);
    return repaired;
  }

  /** The connection has closed. After the last chunk the body is whole, even without the final blank line. */
  end(): Buffer[] {
    return this.expects === 'trailer' ? [LAST_CHUNK] : [];
  }

  private takeLine(bytes: Buffer, at: number): number {
    const lf = bytes.indexOf(0x0a, at);
    const end = lf === -1 ? bytes.length : lf + 1;
    const line = this.line + bytes.toString('latin1', at, end);
    this.framingBytes += end - at;
    if (this.framingBytes > MAX_HEAD_BYTES) throw faultOf('too-large', 'its chunked body goes on without any data');
    this.line = lf === -1 ? line : '';
    if (lf !== -1) this.obey(line);
    return end;
  }

  private obey(line: string): void {
    const isEmpty = line === '\r\n' || line === '\n';
    if (this.expects === 'trailer') {
      if (isEmpty) this.expects = 'nothing';
    } else if (this.expects === 'line-break') {
      if (!isEmpty) throw faultOf('corrupt', 'a chunk of its body is not of the size that it states');
      this.expects = 'size';
    } else {
      const size = SIZE_LINE.exec(line);
      if (size === null) throw faultOf('corrupt', 'a chunk of its body does not start with a size');
      this.dataLeft = Number.parseInt(size[1], 16);
      this.expects = this.dataLeft === 0 ? 'trailer' : 'line-break';
    }
  }
}
