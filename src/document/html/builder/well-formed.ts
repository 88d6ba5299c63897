/**
 * Lets the kernel build well-formed markup. Each of its steps is what the insertion mode's rule comes to when its
 * conditions hold, and anything else is left to that rule. The plain tokenizer never comes here, so comparing the two
 * scan paths checks the kernel's steps against the rules.
 *
 * Most elements open and close within one call, so they never touch the stack of open elements or the formatting list.
 * Those still open at the end are entered in both then.
 */
import { htmlType, nameOfType, namespaceOfType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, NONE } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import { BUTTON_SCOPE, CELLS, FORMATTING } from '../element-sets.js';
import type { Kernel } from '../kernel/kernel.js';
import { Role } from '../kernel/layout.js';
import { Condition } from '../kernel/roles.js';
import { Mode } from './mode.js';
import { MODE_INSIDE, type TreeBuilder } from './tree-builder.js';

function isReady(builder: TreeBuilder, role: Role): boolean {
  switch (builder.mode) {
    case Mode.InBody:
    case Mode.InCell:
      if (builder.framesetOk || builder.skipsNewline || builder.formatting.hasEntryToReopen()) return false;
      return role < Role.Table && (!builder.isFragment() || namespaceOfType(builder.context) === Namespace.Html);
    case Mode.InTable:
      return role === Role.Table && !builder.framesetOk;
    case Mode.InTableBody:
      return role === Role.RowGroup && !builder.framesetOk;
    case Mode.InRow:
      return role === Role.Row && !builder.framesetOk;
    default:
      return builder.mode === Mode.InHead && role === Role.Head;
  }
}

/** To claim one that doesn't hold is safe: it only leaves more to the rules. */
function conditionsOf(builder: TreeBuilder): number {
  const { open } = builder;
  return (
    (open.findInScope(Name.P, BUTTON_SCOPE) === 0 ? 0 : Condition.InParagraph) |
    (open.find(Name.Button) === 0 ? 0 : Condition.InButton) |
    (open.find(Name.Select) === 0 && builder.context !== htmlType(Name.Select) ? 0 : Condition.InSelect) |
    (builder.form === NONE && !builder.isParsingTemplateContents() ? 0 : Condition.InForm) |
    (builder.isAfterForm() ? Condition.AfterForm : 0) |
    (builder.scripting ? Condition.Scripting : 0) |
    (builder.formatting.names() << Condition.FormattingShift)
  );
}

const leftOpen: NodeId[] = [];

function enterLeftOpen(builder: TreeBuilder, innermost: NodeId, firstNew: NodeId): void {
  const { draft, open, formatting } = builder;
  let count = 0;
  for (let element = innermost; element >= firstNew; element = draft.parent(element)) leftOpen[count++] = element;
  while (count > 0) {
    const element = leftOpen[--count];
    const type = draft.type(element);
    if (namespaceOfType(type) === Namespace.Html) open.push(element, type);
    else open.pushForeign(element, type);
    if (FORMATTING.has(type)) formatting.pushCurrent(nameOfType(type));
    else if (CELLS.has(type)) formatting.pushMarker();
    else if (type === htmlType(Name.Form)) builder.form = element;
    builder.mode = MODE_INSIDE.get(type) ?? builder.mode;
  }
}

/** Gives the offset of the first token from `from` on that needs the rules. */
export function takeWellFormed(builder: TreeBuilder, kernel: Kernel, from: number): number {
  const { draft, open } = builder;
  const type = open.currentType();
  const parent = open.currentNode();
  // The kernel's first text would have to join the one before it.
  if (!isReady(builder, kernel.roleOf(type)) || draft.endsInText(parent)) return from;
  const firstNew = draft.size;
  enterLeftOpen(builder, kernel.build(draft, from, parent, type, conditionsOf(builder)), firstNew);
  return kernel.position;
}
