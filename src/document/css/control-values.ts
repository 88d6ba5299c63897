/** A control's type and value, for the form states and for submitting a form. */
import { words } from '../../util/ascii.js';
import { inputType } from '../tree/form-controls.js';
import { Name } from '../tree/known-names.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { inputValue } from './input-values.js';

const TYPED_INTO: ReadonlySet<string> = new Set(
  words('date datetime-local email month number password search tel text textarea time url week'),
);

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
  return canBe && tree.attributeNamed(element, 'required') !== null;
}

/** What an untouched `<textarea>` holds, or an `<input>` that takes text, a number or a date. */
export function valueOf(tree: Tree, control: NodeId): string {
  const type = typeOfControl(tree, control);
  return type === 'textarea'
    ? tree.textContent(control)
    : inputValue(type, (name) => tree.attributeNamed(control, name));
}
