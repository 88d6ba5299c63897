/** What the form states need to know of a control's value. */
import { words } from '../model/ascii.js';
import { inputType } from '../tree/form-controls.js';
import { Name } from '../tree/known-names.js';
import { NUMERIC_TYPES } from '../tree/numeric-inputs.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

const TYPED_INTO: ReadonlySet<string> = new Set(
  words('date datetime-local email month number password search tel text textarea time url week'),
);

export function attribute(tree: Tree, element: NodeId, name: string): string | null {
  return tree.getAttribute(element, tree.names.find(name));
}

/** An input's type, "textarea", "select", or empty for any other element. */
export function typeOfControl(tree: Tree, element: NodeId): string {
  if (tree.isHtml(element, Name.Input)) return inputType(tree, element);
  return tree.isHtml(element, Name.Textarea) ? 'textarea' : tree.isHtml(element, Name.Select) ? 'select' : '';
}

export function isTypedInto(tree: Tree, element: NodeId): boolean {
  return TYPED_INTO.has(typeOfControl(tree, element));
}

export function isRequired(tree: Tree, element: NodeId): boolean {
  const type = typeOfControl(tree, element);
  const canBe = TYPED_INTO.has(type) || ['checkbox', 'file', 'radio', 'select'].includes(type);
  return canBe && attribute(tree, element, 'required') !== null;
}

/** The value of a control that is typed into, after HTML's "value sanitization algorithm". */
export function valueOf(tree: Tree, control: NodeId): string {
  const type = typeOfControl(tree, control);
  if (type === 'textarea') return tree.textContent(control);
  const value = tree.getAttribute(control, Name.Value) ?? '';
  const numeric = NUMERIC_TYPES.get(type);
  if (numeric !== undefined) return Number.isNaN(numeric.parse(value)) ? '' : value;
  const line = value.replaceAll(/[\r\n]/g, '');
  return type === 'email' || type === 'url' ? line.trim() : line;
}
