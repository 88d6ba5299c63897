/** What the kernel and TypeScript agree on. Both are compiled against this file. */

/** The kernel reads the first three. The rest come from the standard's tokenizer alone. */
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

/** A comment's data starts this far after its `<`. */
export const COMMENT_OPENER_LENGTH = 4;

/** How a search ended. */
export const enum Stop {
  Found,
  /** What it was reading goes on past the window. */
  WindowEnd,
  /** What it was reading needs the standard's tokenizer. */
  Unusual,
}

/** The part that an element plays in well-formed markup. Those before `Table` may hold any text. */
export const enum Role {
  /** Its start tag needs the standard's rule. */
  Other,
  Inline,
  Void,
  Metadata,
  Title,
  /** A script or a style. */
  Code,
  RawText,
  Heading,
  Block,
  List,
  DefinitionList,
  Paragraph,
  ListItem,
  Definition,
  Select,
  Option,
  Cell,
  ForeignRoot,
  Foreign,
  /** A foreign element in which start tags may be HTML. */
  IntegrationPoint,
  Table,
  RowGroup,
  Row,
  Head,
  Count = 32,
}

/** What a start tag does, given the role of the current node. */
export const enum StartTagAction {
  Refuse,
  Open,
  AddVoid,
  AddWithText,
  OpenForeign,
  /** The current node's end tag was left out. */
  CloseCurrentFirst,
  /** So was a `<tbody>`. */
  OpenRowGroupFirst,
}

/** Byte offsets in a name's traits. A condition is a bit for something that changes what some start tags do. */
export const enum Trait {
  Role = 0,
  ForeignRole = 1,
  /** Of a foreign root: its namespace. Of an element with raw text: the text's form. */
  Detail = 2,
  /** Skipping stops at this name's tags. */
  IsSought = 3,
  /** The conditions that begin inside the element, those that end there, and those under which it needs its rule. */
  Begins = 4,
  Ends = 8,
  Obstacles = 12,
  Size = 16,
}

/** Byte offsets in the kernel's memory, which the build gives 72 pages of 64 KB. Few of them are ever touched. */
export const enum Memory {
  WindowSize = 0x10000,
  /** NULs after the window, which stop every scan and make wide loads safe. */
  PaddingSize = 0x80,
  /** Every name from this id on has the same traits. */
  PlainName = 0x1ff,
  NodeCapacity = 0x20000,
  AttributeCapacity = 0x20000,

  NameMask = 0x800,
  /** Two tables by the role of a tag or a parent, and then that of the current node. */
  Actions = 0x1000,
  ImpliedEnds = 0x1400,
  NameLog = 0x2000,
  Traits = 0x3000,
  AttributeStamps = 0x5000,
  NameCache = 0x9000,
  Window = 0x29000,
  /** The densest window opens an element, of 16 bytes here, for every 3 bytes. */
  Stack = Window + WindowSize + PaddingSize,
  Nodes = Stack + WindowSize * 6,
  Attributes = Nodes + NodeCapacity * 16,
}

/** What the two sides tell each other, as indices of an Int32Array. Offsets are those of the page. */
export const enum Register {
  /** What turns an offset in the kernel's memory into one in the page. */
  ToPage = 0x100,
  WindowEnd,
  /** The id of `tbody`. */
  RowGroupName,
  /** Where in memory the node and the attribute with id 0 lie, or would lie. */
  NodeBase,
  AttributeBase,
  NodeCount,
  AttributeCount,
  /** Where the kernel stopped. */
  Position,
  /** The innermost open element, before and after building. */
  Current,
  // The token that was read.
  TokenStart,
  TokenKind,
  /** Of a tag: its name's id. Of a comment: where its data ends. */
  TokenDetail,
  IsSelfClosing,
  // The kernel's own.
  Top,
  TagSerial,
}
