import { namespaceOfType } from '../tree/element-type.js';
import { Namespace } from '../tree/layout.js';
import { Mode, Then } from './builder/mode.js';
import { TreeBuilder } from './builder/tree-builder.js';
import { takeWellFormed } from './builder/well-formed.js';
import { afterLeadingNewline } from './builder/whitespace.js';
import type { Kernel } from './kernel/kernel.js';
import { afterAfterBody, afterAfterFrameset, afterBody, afterFrameset, inFrameset } from './modes/after-body.js';
import { afterHead, beforeHead, beforeHtml, inHead, inHeadNoscript, initial, inText } from './modes/before-body.js';
import { isForeignToken, tookForeignToken } from './modes/foreign-content.js';
import { inBody } from './modes/in-body.js';
import { inCaption, inCell, inColumnGroup, inRow, inTable, inTableBody, inTableText } from './modes/in-table.js';
import { inTemplate } from './modes/in-template.js';
import { type Token, TokenKind, type TokenSink } from './token.js';

const MODES: Readonly<Record<Mode, (builder: TreeBuilder, token: Token) => Then>> = {
  [Mode.Initial]: initial,
  [Mode.BeforeHtml]: beforeHtml,
  [Mode.BeforeHead]: beforeHead,
  [Mode.InHead]: inHead,
  [Mode.InHeadNoscript]: inHeadNoscript,
  [Mode.AfterHead]: afterHead,
  [Mode.InBody]: inBody,
  [Mode.Text]: inText,
  [Mode.InTable]: inTable,
  [Mode.InTableText]: inTableText,
  [Mode.InCaption]: inCaption,
  [Mode.InColumnGroup]: inColumnGroup,
  [Mode.InTableBody]: inTableBody,
  [Mode.InRow]: inRow,
  [Mode.InCell]: inCell,
  [Mode.InTemplate]: inTemplate,
  [Mode.AfterBody]: afterBody,
  [Mode.InFrameset]: inFrameset,
  [Mode.AfterFrameset]: afterFrameset,
  [Mode.AfterAfterBody]: afterAfterBody,
  [Mode.AfterAfterFrameset]: afterAfterFrameset,
};

/** A tree builder that takes tokens, and hands each to the rules that apply. */
export class TokenDispatcher extends TreeBuilder implements TokenSink {
  allowsCdata(): boolean {
    return namespaceOfType(this.adjustedType()) !== Namespace.Html;
  }

  accept(token: Token): void {
    if (this.skipsNewline) {
      this.skipsNewline = false;
      if (token.kind === TokenKind.Text) token.start = afterLeadingNewline(this.draft.source, token);
      if (token.kind === TokenKind.Text && token.start === token.end) return;
    }
    if (isForeignToken(this, token) && tookForeignToken(this, token)) return;
    while (MODES[this.mode](this, token) === Then.Reprocess);
  }

  runAhead(kernel: Kernel, from: number): number {
    return takeWellFormed(this, kernel, from);
  }
}
