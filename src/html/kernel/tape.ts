import type { Name } from '../../tree/known-names.js';
import { TextForm } from '../../tree/layout.js';
import { ContentState, textFormIn, type Token, type TokenSink } from '../token.js';
import { COMMENT_OPENER_LENGTH, TapeField, TapeHead, TokenKind } from './tape-layout.js';

/** Gives the sink the text of the record at `at`, if it has any. It may be the whole of an element's raw text. */
export function replayText(tape: Int32Array, at: number, token: Token, sink: TokenSink): void {
  const start = tape[at + TapeField.TextStart];
  const end = tape[at + TapeField.TextEnd];
  const form = textFormIn(sink.contentState);
  sink.contentState = ContentState.Data;
  if (start < end) sink.accept(token.asRange(TokenKind.Text, start, end, form));
}

/** Gives the sink the tag or the comment of the record at `at`. */
export function replayMarkup(tape: Int32Array, at: number, token: Token, sink: TokenSink): void {
  const head = tape[at + TapeField.Head];
  const kind: TokenKind = head & TapeHead.KindMask;
  const detail = tape[at + TapeField.Detail];
  if (kind === TokenKind.Comment) {
    token.asRange(kind, tape[at + TapeField.TextEnd] + COMMENT_OPENER_LENGTH, detail, TextForm.Raw);
  } else {
    const name: Name = head >> TapeHead.NameShift;
    token.asTag(kind, name, detail, (head & TapeHead.SelfClosing) !== 0);
  }
  sink.accept(token);
}
