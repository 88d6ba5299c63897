/** How nodes and attributes lie in their Int32Arrays. The kernel is compiled against this file too. */

/** No node, or no attribute. */
export const NONE = -1;

/** The kinds up to `Fragment` can have children. */
export const enum NodeKind {
  Element,
  Document,
  Fragment,
  Text,
  Comment,
  Doctype,
}

export const enum Namespace {
  Html,
  Svg,
  MathMl,
  /** Every element of an XML document, whatever its `xmlns` says. */
  Xml,
}

/** What must be done to a text node's bytes to read it. */
export const enum TextForm {
  /** Character references are decoded. */
  Escaped,
  /** Raw text, CDATA and comments: references stay as written. */
  Raw,
  /** Several ranges of the source, with markup that was dropped between them. */
  Joined,
}

export const enum NodeField {
  /** The kind in the low bits. Above it, an element's type or a text's form. */
  Head = 0,
  Parent = 1,
  /** Of an element: its first attribute. Of a text or comment: where its bytes start. Of a joined text: its pieces. */
  Start = 2,
  /** Of a parent: the node that follows its last descendant. Of a text or comment: where its bytes end. */
  End = 3,
  Stride = 4,
  StrideBits = 2,
}

export const enum Head {
  KindMask = 7,
  KindBits = 3,
}

/** An element's type is its name's id and its namespace in one integer. */
export const enum TypeBits {
  NamespaceMask = 3,
  NameShift = 2,
}

export const enum AttributeField {
  /** The name's id, shifted left by one. The low bit marks the last attribute of an element. */
  Name = 0,
  ValueStart = 1,
  ValueEnd = 2,
  Stride = 3,
}
