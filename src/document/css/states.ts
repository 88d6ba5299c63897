/** The pseudo-classes that take no argument and don't count siblings. */
import { asciiLowerCase, words } from '../../util/ascii.js';
import { nearestWhere } from '../tree/ancestors.js';
import {
  canBeDisabled,
  checkedRadio,
  formOwner,
  inputType,
  isChecked,
  isDisabled,
  isSelected,
  isSubmitButton,
} from '../tree/form-controls.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NodeKind, NONE } from '../tree/layout.js';
import { perTree } from '../tree/per-tree.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { isRequired, isTypedInto, typeOfControl, valueOf } from './control-values.js';
import { isInRange, isValid } from './validity.js';

type State = (tree: Tree, element: NodeId) => boolean;

const PLACEHOLDER_TYPES: ReadonlySet<string> = new Set(words('email number password search tel text textarea url'));
const RESERVED_NAMES: ReadonlySet<string> = new Set(
  words(`
    annotation-xml color-profile font-face font-face-format font-face-name font-face-src font-face-uri missing-glyph
  `),
);

const isHtmlElement: State = (tree, node) => tree.isElement(node) && tree.namespace(node) === Namespace.Html;

const isEmpty: State = (tree, element) => {
  for (let child = element + 1; child < tree.end(element); child++) {
    if (tree.kind(child) !== NodeKind.Comment) return false;
  }
  return true;
};

const isLink: State = (tree, element) => {
  if (tree.namespace(element) === Namespace.Svg && tree.nameId(element) === Name.A) {
    return tree.hasAttribute(element, Name.Href) || tree.attributeNamed(element, 'xlink:href') !== null;
  }
  return (tree.isHtml(element, Name.A) || tree.isHtml(element, Name.Area)) && tree.hasAttribute(element, Name.Href);
};

/** No script runs, so no custom element is ever defined. */
const isDefined: State = (tree, element) => {
  if (!isHtmlElement(tree, element)) return true;
  const name = tree.tagName(element);
  return tree.attributeNamed(element, 'is') === null && (!name.includes('-') || RESERVED_NAMES.has(name));
};

/** Of the `<details>` that share a name, only the first stays open. */
const openDetailsOf = perTree((tree) => {
  const byName = new Map<string | NodeId, NodeId>();
  for (let node = tree.size - 1; node >= 0; node--) {
    if (!tree.isHtml(node, Name.Details) || tree.attributeNamed(node, 'open') === null) continue;
    byName.set(tree.getAttribute(node, Name.Name) || node, node);
  }
  return new Set(byName.values());
});

const isOpen: State = (tree, element) =>
  tree.isHtml(element, Name.Details)
    ? openDetailsOf(tree).has(element)
    : tree.isHtml(element, Name.Dialog) && tree.attributeNamed(element, 'open') !== null;

const isCheckedOrSelected: State = (tree, element) =>
  tree.isHtml(element, Name.Option)
    ? isSelected(tree, element)
    : tree.isHtml(element, Name.Input) && isChecked(tree, element);

/** The first submit button of each form. */
const defaultButtonsOf = perTree((tree) => {
  const byForm = new Map<NodeId, NodeId>();
  for (let node = tree.size - 1; node >= 0; node--)
    if (isSubmitButton(tree, node)) byForm.set(formOwner(tree, node), node);
  byForm.delete(NONE);
  return new Set(byForm.values());
});

const isDefault: State = (tree, element) => {
  if (tree.isHtml(element, Name.Option)) return tree.hasAttribute(element, Name.Selected);
  if (isSubmitButton(tree, element)) return defaultButtonsOf(tree).has(element);
  return ['checkbox', 'radio'].includes(typeOfControl(tree, element)) && tree.hasAttribute(element, Name.Checked);
};

const isIndeterminate: State = (tree, element) => {
  if (tree.isHtml(element, Name.Input))
    return inputType(tree, element) === 'radio' && checkedRadio(tree, element) === NONE;
  return (
    isHtmlElement(tree, element) && tree.tagName(element) === 'progress' && !tree.hasAttribute(element, Name.Value)
  );
};

/** What an element's `contenteditable` says, or `null` if it takes its parent's. */
function statedEditable(tree: Tree, node: NodeId): boolean | null {
  const value = isHtmlElement(tree, node)
    ? asciiLowerCase(tree.attributeNamed(node, 'contenteditable') ?? 'inherit')
    : null;
  return value === '' || value === 'true' || value === 'plaintext-only' ? true : value === 'false' ? false : null;
}

const nearestStatingEditable = nearestWhere((tree, node) => statedEditable(tree, node) !== null);

const isWritable: State = (tree, element) => {
  if (tree.isHtml(element, Name.Input) || tree.isHtml(element, Name.Textarea)) {
    return (
      isTypedInto(tree, element) && tree.attributeNamed(element, 'readonly') === null && !isDisabled(tree, element)
    );
  }
  const host = nearestStatingEditable(tree, element);
  return isHtmlElement(tree, element) && host !== NONE && statedEditable(tree, host) === true;
};

const showsPlaceholder: State = (tree, element) =>
  PLACEHOLDER_TYPES.has(typeOfControl(tree, element)) &&
  tree.attributeNamed(element, 'placeholder') !== null &&
  valueOf(tree, element) === '';

const isOptional: State = (tree, element) =>
  (typeOfControl(tree, element) !== '' || tree.isHtml(element, Name.Button)) && !isRequired(tree, element);

export const STATES: ReadonlyMap<string, State> = new Map<string, State>([
  ['root', (tree, element) => tree.kind(tree.parent(element)) === NodeKind.Document],
  ['empty', isEmpty],
  ['link', isLink],
  ['any-link', isLink],
  ['-webkit-any-link', isLink],
  ['defined', isDefined],
  ['open', isOpen],
  ['checked', isCheckedOrSelected],
  ['default', isDefault],
  ['indeterminate', isIndeterminate],
  ['disabled', isDisabled],
  ['enabled', (tree, element) => canBeDisabled(tree, element) && !isDisabled(tree, element)],
  ['required', isRequired],
  ['optional', isOptional],
  ['read-write', isWritable],
  ['read-only', (tree, element) => isHtmlElement(tree, element) && !isWritable(tree, element)],
  ['placeholder-shown', showsPlaceholder],
  ['valid', (tree, element) => isValid(tree, element) === true],
  ['invalid', (tree, element) => isValid(tree, element) === false],
  ['in-range', (tree, element) => isInRange(tree, element) === true],
  ['out-of-range', (tree, element) => isInRange(tree, element) === false],
]);
