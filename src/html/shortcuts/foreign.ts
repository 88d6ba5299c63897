/** Takes well-formed SVG and MathML straight from the kernel's tape, as `well-formed.ts` does HTML. */
import { type ElementType, elementType, htmlType, namespaceOfType, TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, TextForm } from '../../tree/layout.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { BREAKOUT, FOREIGN_BOUNDARIES } from '../element-sets.js';
import { TapeField, TapeHead, TapeStep, TokenKind } from '../kernel/tape-layout.js';
import { Mode } from '../builder/mode.js';

const NEED_THE_RULES = BREAKOUT.with(TypeSet.of([Name.Font, Name.AnnotationXml]));

/** Text goes straight into the current node, even an integration point, if there is nothing to reopen. */
export function canTakeForeign(builder: TreeBuilder): boolean {
  return (
    namespaceOfType(builder.open.currentType()) !== Namespace.Html &&
    (builder.mode === Mode.InBody || builder.mode === Mode.InCell) &&
    !builder.framesetOk &&
    !builder.formatting.hasEntryToReopen()
  );
}

/** Starts with the markup of the record at `start`. Gives the first step of the tape that it didn't take. */
export function takeForeign({ draft, open }: TreeBuilder, tape: Int32Array, start: number, end: number): number {
  for (let at = start; ;) {
    const head = tape[at + TapeField.Head];
    const name: Name = head >> TapeHead.NameShift;
    const kind: TokenKind = head & TapeHead.KindMask;
    const currentType: ElementType = open.currentType();
    const type = elementType(name, namespaceOfType(currentType));
    if (kind === TokenKind.EndTag && type === currentType) {
      open.pop();
    } else if (
      kind === TokenKind.StartTag &&
      !FOREIGN_BOUNDARIES.has(currentType) &&
      !NEED_THE_RULES.has(htmlType(name))
    ) {
      const element = draft.addElement(open.currentNode(), type, tape[at + TapeField.Detail]);
      if ((head & TapeHead.SelfClosing) === 0) open.pushForeign(element, type);
    } else {
      return at + TapeStep.Markup;
    }
    at += TapeField.Stride;
    if (at === end || namespaceOfType(open.currentType()) === Namespace.Html) return at + TapeStep.Text;
    const textStart = tape[at + TapeField.TextStart];
    const textEnd = tape[at + TapeField.TextEnd];
    if (textStart < textEnd) draft.addText(open.currentNode(), textStart, textEnd, TextForm.Escaped);
  }
}
