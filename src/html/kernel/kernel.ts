import { readFileSync } from 'node:fs';
import { asciiLowerCase } from '../../model/ascii.js';
import type { Draft } from '../../tree/draft.js';
import { KNOWN_NAMES, Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import type { TokenSink } from '../token.js';
import { Memory, Result, Stop } from './tape-layout.js';

/** Named from the package's root, so that the source finds it as well as the build does. */
const KERNEL_FILE = new URL('../../../dist/html/kernel/scan.wasm', import.meta.url);

interface KernelExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly learnName: (length: number) => void;
  readonly forgetNames: () => void;
  readonly scan: (from: number, to: number, windowStart: number, firstAttribute: number, lastRawText: Name) => Stop;
  readonly beginRawText: () => void;
  readonly findEndTag: (from: number, to: number, low: number, high: number, length: number, isScript: number) => Stop;
}

/** Node's types leave WebAssembly out, and `node --jitless` leaves out the thing itself. */
declare const WebAssembly:
  | {
      validate(binary: Uint8Array): boolean;
      Module: new (binary: Uint8Array) => object;
      Instance: new (module: object, imports: object) => { readonly exports: KernelExports };
    }
  | undefined;

/** The first eight letters of each raw text element's name, as two little-endian words. */
const RAW_TEXT_WORDS = Int32Array.from({ length: 2 * (Name.Plaintext + 1) }, (_, index) =>
  Buffer.from(KNOWN_NAMES[index >> 1].padEnd(8)).readInt32LE(4 * (index & 1)),
);

/** Feeds a page to the WebAssembly kernel a window at a time, so that the kernel's memory stays fixed. */
export class Kernel {
  /** Where the last call stopped, as an offset in the page. */
  position: number = 0;
  private readonly exports: KernelExports;
  private readonly bytes: Buffer;
  private readonly words: Int32Array;
  private draft: Draft | undefined = undefined;
  private windowStart: number = 0;
  private windowEnd: number = 0;

  private constructor(instantiate: (imports: object) => KernelExports) {
    this.exports = instantiate({ host: { internName: this.internName.bind(this) } });
    this.bytes = Buffer.from(this.exports.memory.buffer);
    this.words = new Int32Array(this.exports.memory.buffer);
    for (const name of KNOWN_NAMES.slice(1)) this.exports.learnName(this.bytes.write(name, Memory.Window));
  }

  /** Gives nothing where WebAssembly or its SIMD instructions are missing. */
  static load(): Kernel | undefined {
    if (typeof WebAssembly === 'undefined') return undefined;
    const binary = readFileSync(KERNEL_FILE);
    if (!WebAssembly.validate(binary)) return undefined;
    return new Kernel((imports) => new WebAssembly.Instance(new WebAssembly.Module(binary), imports).exports);
  }

  open(draft: Draft): void {
    this.draft = draft;
    this.windowStart = this.windowEnd = 0;
  }

  /** Lets go of the page. */
  close(): void {
    this.draft = undefined;
    this.exports.forgetNames();
  }

  /** Sends the tokens from `from` on to the sink. Gives false if the one at `position` needs the tokenizer. */
  scan(draft: Draft, from: number, sink: TokenSink): boolean {
    const page = draft.source.bytes;
    if (from >= this.windowEnd) this.loadWindow(page, from);
    const { words, windowStart, windowEnd } = this;
    const stop = this.exports.scan(
      from - windowStart,
      windowEnd - windowStart,
      windowStart,
      draft.attributeCount,
      Name.Plaintext,
    );
    this.position = draft.bytesRead = words[Result.Position];
    draft.addAttributeRecords(words, Memory.Attributes / 4, words[Result.AttributeCount]);
    sink.acceptTape(words, Memory.Tape / 4, words[Result.TapeEnd]);
    if (stop !== Stop.WindowEnd) return stop === Stop.Paused;
    // A token that began the window and didn't end in it is too long for any window.
    if (this.position === windowStart || windowEnd === page.length) return false;
    this.windowEnd = 0;
    return true;
  }

  /** The offset of the end tag that ends the raw text at `from`, or `NONE` if the tokenizer must find it. */
  findEndTag(page: Buffer, from: number, name: Name): number {
    const { exports } = this;
    const isScript = name === Name.Script ? 1 : 0;
    const low = RAW_TEXT_WORDS[2 * name];
    const high = RAW_TEXT_WORDS[2 * name + 1];
    exports.beginRawText();
    if (from >= this.windowEnd) this.loadWindow(page, from);
    for (let at = from; ; this.loadWindow(page, at)) {
      const { windowStart, windowEnd } = this;
      const stop = exports.findEndTag(
        at - windowStart,
        windowEnd - windowStart,
        low,
        high,
        KNOWN_NAMES[name].length,
        isScript,
      );
      at = windowStart + this.words[Result.Position];
      if (stop === Stop.Paused) return at;
      if (stop === Stop.WindowEnd && windowEnd < page.length) continue;
      if (windowStart > from) this.windowEnd = 0;
      return NONE;
    }
  }

  private loadWindow(page: Buffer, start: number): void {
    const length = Math.min(page.length - start, Memory.WindowSize);
    this.bytes.set(new Uint8Array(page.buffer, page.byteOffset + start, length), Memory.Window);
    Uint8Array.prototype.fill.call(this.bytes, 0, Memory.Window + length, Memory.Window + length + Memory.PaddingSize);
    this.windowStart = start;
    this.windowEnd = start + length;
  }

  private internName(start: number, end: number): Name {
    if (this.draft === undefined) return knownName(this.bytes.toString('latin1', start, end));
    const toPage = this.windowStart - Memory.Window;
    return this.draft.names.intern(asciiLowerCase(this.draft.source.slice(start + toPage, end + toPage)));
  }
}
