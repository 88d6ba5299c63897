const NOTHING = Buffer.alloc(0);

/** The archive can't be read past this point. Its message completes "it breaks here, because ...". */
export class Break extends Error {}

/** Reads a stream by lengths and lines, and holds no more of it than is asked for. */
export class StreamReader {
  /** How many bytes have been taken. */
  offset: number = 0;
  private held: Buffer = NOTHING;
  private readonly chunks: AsyncIterator<Buffer>;

  constructor(source: AsyncIterable<Buffer>) {
    this.chunks = source[Symbol.asyncIterator]();
  }

  /** Whatever comes next, up to `most` bytes. It is empty only at the end. */
  async some(most: number = Infinity): Promise<Buffer> {
    while (this.held.length === 0) {
      const next = await this.chunks.next();
      if (next.done === true) return NOTHING;
      this.held = next.value;
    }
    const taken = this.held.subarray(0, most);
    this.held = this.held.subarray(taken.length);
    this.offset += taken.length;
    return taken;
  }

  /** Fewer bytes only at the end. */
  async take(length: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let left = length, piece; left > 0 && (piece = await this.some(left)).length > 0; left -= piece.length)
      pieces.push(piece);
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  }

  async peek(length: number): Promise<Buffer> {
    const bytes = await this.take(length);
    this.putBack(bytes);
    return bytes;
  }

  /** Gives how many bytes there were to skip. */
  async skip(length: number): Promise<number> {
    let left = length;
    for (let piece; left > 0 && (piece = await this.some(left)).length > 0;) left -= piece.length;
    return length - left;
  }

  /** Up to and with `byte`. It stops without it at the end, or after `most` bytes. */
  async through(byte: number, most: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let left = most; left > 0;) {
      const found = this.held.indexOf(byte);
      const piece = await this.some(Math.min(left, found === -1 ? Math.max(this.held.length, 1) : found + 1));
      pieces.push(piece);
      left = piece.length === 0 || piece.at(-1) === byte ? 0 : left - piece.length;
    }
    return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
  }

  putBack(bytes: Buffer): void {
    this.held = this.held.length === 0 ? bytes : Buffer.concat([bytes, this.held]);
    this.offset -= bytes.length;
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }
}
