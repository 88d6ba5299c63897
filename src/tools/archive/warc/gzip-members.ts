/** RFC 1952, a member at a time. Node's gunzip doesn't tell where members start, and drops good output at a fault. */
import { once } from 'node:events';
import { crc32, createInflateRaw } from 'node:zlib';
import { Break, type StreamReader } from './byte-reader.js';

/** Deflate expands a thousandfold at most, so this bounds what one step holds. */
const INPUT_BYTES = 16 * 1024;
const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const LONGEST_NAME = 64 * 1024;
const CUT_SHORT = 'the file ends inside a gzip member';

const enum Flag {
  HeaderCrc = 2,
  Extra = 4,
  Name = 8,
  Comment = 16,
}

async function exactly(file: StreamReader, length: number): Promise<Buffer> {
  const bytes = await file.take(length);
  if (bytes.length < length) throw new Break(CUT_SHORT);
  return bytes;
}

async function skipHeader(file: StreamReader): Promise<void> {
  const header = await file.take(HEADER_BYTES);
  if (![0x1f, 0x8b, 8].every((byte, at) => (header[at] ?? byte) === byte)) throw new Break('what follows is not gzip');
  if (header.length < HEADER_BYTES) throw new Break(CUT_SHORT);
  const flags = header[3];
  if (flags & Flag.Extra) await exactly(file, (await exactly(file, 2)).readUInt16LE());
  if (flags & Flag.Name) await file.through(0, LONGEST_NAME);
  if (flags & Flag.Comment) await file.through(0, LONGEST_NAME);
  if (flags & Flag.HeaderCrc) await exactly(file, 2);
}

/** A member's last piece is held back until its checksum is seen, so a damaged record never looks whole. */
async function* inflateMember(file: StreamReader): AsyncGenerator<Buffer> {
  const inflater = createInflateRaw({ chunkSize: 64 * 1024 });
  const pieces: Buffer[] = [];
  let [checksum, fed] = [0, 0];
  inflater.on('data', (piece: Buffer) => {
    checksum = crc32(piece, checksum);
    pieces.push(piece);
  });
  const ended = once(inflater, 'end').then(
    () => 'ended',
    () => 'damaged',
  );
  try {
    while (inflater.bytesWritten === fed) {
      yield* pieces.splice(0, pieces.length - 1);
      const input = await file.some(INPUT_BYTES);
      if (input.length === 0) break;
      fed += input.length;
      await Promise.race([ended, new Promise((written) => inflater.write(input, written))]);
      if (inflater.errored !== null || (inflater.bytesWritten < fed && (await ended) === 'damaged'))
        throw new Break('its gzip data is damaged');
      if (inflater.bytesWritten < fed) file.putBack(input.subarray(input.length - (fed - inflater.bytesWritten)));
    }
    const trailer = await file.take(TRAILER_BYTES);
    const isWhole = trailer.length === TRAILER_BYTES;
    if (isWhole && trailer.readUInt32LE() !== checksum) throw new Break('its gzip data fails its checksum');
    yield* pieces;
    if (!isWhole) throw new Break(CUT_SHORT);
  } finally {
    inflater.destroy();
  }
}

/** What all the members hold. `onMember` gets each one's offset in the file. */
export async function* gunzipMembers(file: StreamReader, onMember: (offset: number) => void): AsyncGenerator<Buffer> {
  for (let next; (next = await file.peek(1)).length > 0;) {
    // Tape and some uploads pad a file with zeros.
    if (next[0] === 0) {
      const bytes = await file.some();
      const end = bytes.findIndex((byte) => byte !== 0);
      if (end !== -1) file.putBack(bytes.subarray(end));
      continue;
    }
    onMember(file.offset);
    await skipHeader(file);
    yield* inflateMember(file);
  }
}
