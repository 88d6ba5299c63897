/** Undoes a response's Content-Encoding. */
import { isUtf8 } from 'node:buffer';
import { faultOf, type ResponseHead } from '../faults.js';
import { listOf } from '../http/fields.js';
import { type Expanded, type Limit, stopped, ZSTD } from './expand.js';
import { brotli, deflate, type BodyDecoder, gzip, isGzip, isZlib, isZstd, zstdWith } from './formats.js';

const MAX_CODINGS = 5;
const MAX_HELD_UNMEASURED = 4 * 1024 * 1024;

function unsupported(coding: string, isInIt: (bytes: Buffer) => boolean): BodyDecoder {
  return async (bytes) => {
    if (!isInIt(bytes)) return stopped('corrupt');
    throw faultOf(
      'unsupported',
      `its body is compressed with ${coding}, which Node ${process.versions.node} can't read`,
    );
  };
}

const gzipOrZlib: BodyDecoder = async (bytes, limit) => (isZlib(bytes) ? deflate(bytes, limit) : stopped('corrupt'));

/** By coding, for a body that doesn't start as gzip does. One that does is gzip under any of these names. */
const FORMATS: ReadonlyMap<string, BodyDecoder> = new Map([
  ['gzip', gzipOrZlib],
  ['x-gzip', gzipOrZlib],
  ['deflate', deflate],
  ['br', brotli],
  ['zstd', ZSTD === undefined ? unsupported('zstd', isZstd) : zstdWith(ZSTD)],
  ['compress', unsupported('compress', (bytes) => bytes[0] === 0x1f && bytes[1] === 0x9d)],
]);

const OFFERED = ['gzip', 'deflate', 'br', ...(ZSTD === undefined ? [] : ['zstd'])];
export const ACCEPT_ENCODING: string = OFFERED.join(', ');

/** An Accept-Encoding header without what can't be read here, as when it was copied from a browser. */
export function acceptable(header: string): string {
  const isReadable = (member: string): boolean => [...OFFERED, 'identity'].includes(member.split(';')[0].trim());
  return header.toLowerCase().split(',').filter(isReadable).join(',').trim() || 'identity';
}

/** From the outermost in. A name that is no coding, such as "utf-8" or "none", means nothing. */
export function codingsOf(head: ResponseHead): string[] {
  const named = [...listOf(head, 'content-encoding'), ...listOf(head, 'transfer-encoding')];
  const codings = named.filter((coding) => FORMATS.has(coding));
  if (codings.length > MAX_CODINGS) throw faultOf('unsupported', `its body is compressed ${codings.length} times over`);
  return codings.reverse();
}

/** Whether a body that says it is compressed is plain text. Raw deflate and brotli can end by chance inside text. */
function isPlainAfterAll(bytes: Buffer, { end, rest }: Expanded): boolean {
  const isMisread = end === 'corrupt' || (end === 'whole' && rest.length > 0 && isUtf8(bytes));
  return isMisread && !/[\0-\x08\x0e-\x1a\x1c-\x1f]/.test(bytes.toString('latin1', 0, 1024));
}

export function joined(pieces: readonly Buffer[]): Buffer {
  return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
}

/** What can't be compressed grows a little when it is. */
export function compressedLimit(limit: number): number {
  return Math.ceil(limit * 1.01) + 4096;
}

/** What a bomb expands to is never held: the collector would free it too late, and a few would take a gigabyte. */
async function expandLayer(format: BodyDecoder, bytes: Buffer, limit: Limit): Promise<Expanded> {
  if (limit.mode === 'keep' && limit.bytes > MAX_HELD_UNMEASURED) {
    const measured = await format(bytes, { ...limit, mode: 'measure' });
    if (measured.end === 'too-large') return stopped('too-large');
  }
  return format(bytes, limit);
}

/** The start of a stream gives the start of what it holds, so an inner layer is tried even if an outer one stops. */
export async function decode(body: Buffer, codings: readonly string[], limit: Limit): Promise<Expanded> {
  let layer = stopped('whole', body);
  for (const [index, coding] of codings.entries()) {
    const bytes = joined(layer.pieces);
    const format = isGzip(bytes) ? gzip : FORMATS.get(coding);
    if (format === undefined || bytes.length === 0) break;
    const isInnermost = index === codings.length - 1;
    const outerLimit: Limit = {
      bytes: compressedLimit(limit.bytes),
      mode: limit.mode === 'inline' ? 'inline' : 'keep',
    };
    const inner = await expandLayer(format, bytes, isInnermost ? limit : outerLimit);
    if (isPlainAfterAll(bytes, inner)) continue;
    layer = layer.end === 'whole' || inner.end === 'too-large' ? inner : { ...inner, end: layer.end };
  }
  return layer;
}
