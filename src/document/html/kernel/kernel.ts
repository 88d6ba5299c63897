import { loadWasm } from '../../../util/wasm.js';
import type { Draft } from '../../tree/draft.js';
import { type ElementType, nameOfType, namespaceOfType, type TypeSet } from '../../tree/element-type.js';
import { KNOWN_NAMES, Name } from '../../tree/known-names.js';
import { AttributeField, Namespace, NodeField, NONE, TextForm } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import type { NodeId } from '../../tree/records.js';
import type { Scratch } from '../../tree/scratch.js';
import type { Token, TokenSink } from '../token.js';
import { COMMENT_OPENER_LENGTH, Memory, Register, Role, Stop, TokenKind, Trait } from './layout.js';
import { traitsAt, writeTables } from './roles.js';

interface KernelExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly learnName: (length: number) => void;
  readonly forgetNames: () => void;
  readonly build: (from: number, role: Role, namespace: Namespace, conditions: number) => void;
  readonly readToken: (from: number, skips: number) => Stop;
  readonly beginRawText: (nameStart: number, nameLength: number) => void;
  readonly continueRawText: (from: number) => Stop;
}

/** Feeds a page to the WebAssembly kernel a window at a time, so that the kernel's memory stays fixed. */
export class Kernel {
  /** In the kernel's memory. A draft that is built in these needs nothing copied to it. */
  readonly scratch: Scratch;
  /** Where the last call stopped, as an offset in the page. */
  position: number = 0;
  private readonly exports: KernelExports;
  private readonly bytes: Buffer;
  private readonly registers: Int32Array;
  private draft: Draft | undefined = undefined;
  private sought: TypeSet | undefined = undefined;
  private windowStart: number = 0;
  private windowEnd: number = 0;

  private constructor(instantiate: (imports: object) => KernelExports) {
    this.exports = instantiate({ host: { internName: this.internName.bind(this) } });
    const { buffer } = this.exports.memory;
    this.bytes = Buffer.from(buffer);
    this.registers = new Int32Array(buffer);
    this.scratch = {
      nodes: new Int32Array(buffer, Memory.Nodes, Memory.NodeCapacity * NodeField.Stride),
      attributes: new Int32Array(buffer, Memory.Attributes, Memory.AttributeCapacity * AttributeField.Stride),
    };
    this.registers[Register.RowGroupName] = Name.Tbody;
    writeTables(this.bytes);
    for (const name of KNOWN_NAMES.slice(1)) this.exports.learnName(this.bytes.write(name, Memory.Window));
  }

  /** Gives nothing where WebAssembly or its SIMD instructions are missing. */
  static load(): Kernel | undefined {
    const instantiate = loadWasm<KernelExports>('kernel');
    return instantiate && new Kernel(instantiate);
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

  roleOf(type: ElementType): Role {
    const traits = traitsAt(nameOfType(type));
    if (namespaceOfType(type) === Namespace.Html) return this.bytes[traits + Trait.Role];
    return this.bytes[traits + Trait.ForeignRole] === Role.Foreign ? Role.Foreign : Role.IntegrationPoint;
  }

  /** Adds to `parent` the markup from `from` on, as far as it is well formed. Gives the innermost open element. */
  build(draft: Draft, from: number, parent: NodeId, type: ElementType, conditions: number): NodeId {
    const { registers } = this;
    const most = this.prepare(draft, from);
    registers[Register.NodeBase] = Memory.Nodes - draft.originOfNodesIn(this.scratch, most) * NodeField.Stride * 4;
    registers[Register.NodeCount] = draft.size;
    registers[Register.Current] = parent;
    this.exports.build(from, this.roleOf(type), namespaceOfType(type), conditions);
    this.position = draft.bytesRead = registers[Register.Position];
    draft.takeNodes(this.scratch, registers[Register.NodeCount]);
    draft.takeAttributes(this.scratch, registers[Register.AttributeCount]);
    return registers[Register.Current];
  }

  /**
   * Gives the sink the text at `from` and the tag or comment after it, or else says that the tokenizer must read from
   * `position`. With `sought`, it passes over all before the next tag of one of those names.
   */
  readToken(draft: Draft, from: number, token: Token, sink: TokenSink, sought: TypeSet | undefined): boolean {
    const { registers } = this;
    const firstAttribute = draft.attributeCount;
    if (sought !== undefined && sought !== this.sought) this.seek(sought);
    for (let at = from; ; this.windowEnd = 0) {
      this.prepare(draft, at);
      const stop = this.exports.readToken(at, sought === undefined ? 0 : 1);
      at = this.position = draft.bytesRead = registers[Register.Position];
      if (stop === Stop.Found) break;
      // A token that began the window and didn't end in it is too long for any window.
      if (stop === Stop.Unusual || at === this.windowStart || this.windowEnd === draft.source.bytes.length)
        return false;
    }
    const start = registers[Register.TokenStart];
    const kind: TokenKind = registers[Register.TokenKind];
    const detail = registers[Register.TokenDetail];
    draft.takeAttributes(this.scratch, registers[Register.AttributeCount]);
    const attributes = draft.attributeCount > firstAttribute ? firstAttribute : NONE;
    if (from < start && sought === undefined) sink.accept(token.asRange(TokenKind.Text, from, start, TextForm.Escaped));
    if (kind === TokenKind.Comment) token.asRange(kind, start + COMMENT_OPENER_LENGTH, detail, TextForm.Raw);
    else token.asTag(kind, detail, attributes, registers[Register.IsSelfClosing] === 1);
    sink.accept(token);
    return true;
  }

  /** The offset of the end tag that ends the raw text at `from`, or `NONE` if the tokenizer must find it. */
  findEndTag(page: Buffer, from: number, name: Name): number {
    const spelling = KNOWN_NAMES[name];
    for (let at = 0; at < spelling.length; at++) this.bytes[Memory.Stack + at] = spelling.charCodeAt(at);
    this.exports.beginRawText(Memory.Stack, spelling.length);
    if (from >= this.windowEnd) this.loadWindow(page, from);
    for (let at = from; ; this.loadWindow(page, at)) {
      const stop = this.exports.continueRawText(at);
      at = this.registers[Register.Position];
      if (stop === Stop.Found) return at;
      if (stop === Stop.WindowEnd && this.windowEnd < page.length) continue;
      if (this.windowStart > from) this.windowEnd = 0;
      return NONE;
    }
  }

  /** Readies a call that reads from `from`. Gives the most nodes, or attributes, that the call can make. */
  private prepare(draft: Draft, from: number): number {
    if (from >= this.windowEnd) this.loadWindow(draft.source.bytes, from);
    const most = ((this.windowEnd - from) >> 1) + 2;
    const origin = draft.originOfAttributesIn(this.scratch, most);
    this.registers[Register.AttributeBase] = Memory.Attributes - origin * AttributeField.Stride * 4;
    this.registers[Register.AttributeCount] = draft.attributeCount;
    return most;
  }

  private seek(sought: TypeSet): void {
    const flagOf = (type: ElementType): number => traitsAt(nameOfType(type)) + Trait.IsSought;
    for (const type of this.sought?.types ?? []) this.bytes[flagOf(type)] = 0;
    for (const type of sought.types) this.bytes[flagOf(type)] = 1;
    this.sought = sought;
  }

  private loadWindow(page: Buffer, start: number): void {
    const length = Math.min(page.length - start, Memory.WindowSize);
    this.bytes.set(
      length === page.length ? page : new Uint8Array(page.buffer, page.byteOffset + start, length),
      Memory.Window,
    );
    Uint8Array.prototype.fill.call(this.bytes, 0, Memory.Window + length, Memory.Window + length + Memory.PaddingSize);
    this.windowStart = start;
    this.registers[Register.ToPage] = start - Memory.Window;
    this.registers[Register.WindowEnd] = this.windowEnd = start + length;
  }

  private internName(start: number, end: number, isNew: number): Name {
    if (this.draft === undefined) return knownName(this.bytes.toString('latin1', start, end));
    const toPage = this.registers[Register.ToPage];
    return this.draft.names.internRange(start + toPage, end + toPage, isNew === 1);
  }
}
