/** The pieces of one paragraph, before they are escaped. */
export const enum TokenKind {
  Text,
  Code,
  /** Markdown as it is to be written: an image, or the end of a link. */
  Markup,
  LinkStart,
  Break,
  /** The delimiters of emphasis and strikethrough. */
  Opener,
  Closer,
}

export interface Token {
  readonly kind: TokenKind;
  /** Empty once the token has been dropped. */
  text: string;
}
