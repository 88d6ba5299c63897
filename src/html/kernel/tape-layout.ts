/** What the kernel and TypeScript agree on. Both are compiled against this file. */

/** The kernel makes the first three. The rest come from the standard's tokenizer alone. */
export const enum TokenKind {
  StartTag,
  EndTag,
  Comment,
  Text,
  /** A U+0000 in data, which each insertion mode treats in its own way. */
  Nul,
  Doctype,
  EndOfFile,
}

/** A record is a tag or a comment, with the text before it, which may be empty. Offsets are those of the page. */
export const enum TapeField {
  TextStart = 0,
  TextEnd = 1,
  /** The kind, the self-closing flag and the name's id. */
  Head = 2,
  /** Of a start tag: its first attribute. Of a comment: where its data ends. */
  Detail = 3,
  Stride = 4,
}

/** A place in the tape is a record's offset plus the step that comes next in it. */
export const enum TapeStep {
  Text = 0,
  Markup = 1,
}

/** A comment's data starts this far after the text before it. */
export const COMMENT_OPENER_LENGTH = 4;

export const enum TapeHead {
  KindMask = 3,
  SelfClosing = 4,
  NameShift = 3,
}

/** Why the kernel stopped. */
export const enum Stop {
  /** It read a start tag that may begin raw text, or found where raw text ends. */
  Paused,
  /** The next token goes on past the window. */
  WindowEnd,
  /** The next token needs the standard's tokenizer. */
  Unusual,
}

/** Byte offsets in the kernel's memory, which the build gives 9 pages of 64 KB. */
export const enum Memory {
  WindowSize = 0x8000,
  /** NULs after the window, which stop every scan and make wide loads safe. */
  PaddingSize = 0x80,
  NameMask = 0x800,
  NameLog = 0x1000,
  AttributeStamps = 0x2000,
  NameCache = 0x6000,
  Window = 0x26000,
  Tape = Window + WindowSize + PaddingSize,
  /** The densest window has a tape record for every 3 bytes, or an attribute for every 2. Each fits in 6 times its size. */
  Attributes = Tape + WindowSize * 6,
}

/** What a call leaves in memory, as indices of an Int32Array. */
export const enum Result {
  Position = 0x100,
  TapeEnd = 0x101,
  AttributeCount = 0x102,
}
