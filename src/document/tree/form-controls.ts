/** The state of form controls on a page that nobody has touched. Selectors and form submission both rest on it. */
import { asciiLowerCase, words } from '../../util/ascii.js';
import { nearestHtmlAncestor, nearestTable, nearestWhere, rootOf } from './ancestors.js';
import { TypeSet } from './element-type.js';
import { elementById } from './ids.js';
import { Name } from './known-names.js';
import { NodeKind, NONE } from './layout.js';
import { perTree } from './per-tree.js';
import { type NodeId, ROOT } from './records.js';
import type { Tree } from './tree.js';

const INPUT_TYPES: ReadonlySet<string> = new Set(
  words(`
    button checkbox color date datetime-local email file hidden image month number password radio range reset search
    submit tel text time url week
  `),
);
const CONTROLS = TypeSet.of([Name.Button, Name.Fieldset, Name.Input, Name.Select, Name.Textarea]);
const OPTION_HOLDERS = TypeSet.of([Name.Datalist, Name.Optgroup, Name.Option, Name.Select]);

/** The keyword of an `<input>`'s type, which is "text" if it is missing or unknown. */
export function inputType(tree: Tree, input: NodeId): string {
  const type = asciiLowerCase(tree.getAttribute(input, Name.Type) ?? '');
  return INPUT_TYPES.has(type) ? type : 'text';
}

/** Whether a `<button>`'s type is "submit", as it is by default unless the button has a command. */
export function hasSubmitType(tree: Tree, button: NodeId): boolean {
  const type = asciiLowerCase(tree.getAttribute(button, Name.Type) ?? '');
  if (type === 'submit' || type === 'reset' || type === 'button') return type === 'submit';
  return !['command', 'commandfor'].some((name) => tree.hasAttribute(button, tree.names.find(name)));
}

export function isSubmitButton(tree: Tree, element: NodeId): boolean {
  if (tree.isHtml(element, Name.Input)) return ['submit', 'image'].includes(inputType(tree, element));
  if (!tree.isHtml(element, Name.Button)) return false;
  const opensSelect = tree.isHtml(tree.parent(element), Name.Select) && tree.previousElementSibling(element) === NONE;
  return !opensSelect && hasSubmitType(tree, element);
}

/** HTML: "form owner". */
export function formOwner(tree: Tree, control: NodeId): NodeId {
  const id = tree.getAttribute(control, Name.Form);
  if (id !== null && rootOf(tree, control) === ROOT) {
    const named = elementById(tree, id);
    return named !== NONE && tree.isHtml(named, Name.Form) ? named : NONE;
  }
  const parsed = tree.parsedForm(control);
  return parsed === NONE ? nearestHtmlAncestor(tree, control, Name.Form) : parsed;
}

/** For each node, the nearest child of a disabled fieldset, other than its first legend, that holds it. */
const disabledRegionsOf = perTree((tree) => {
  const legendSeen = new Set<NodeId>();
  return nearestTable(tree, (node) => {
    const parent = tree.parent(node);
    if (parent === NONE || !tree.isHtml(parent, Name.Fieldset) || !tree.hasAttribute(parent, Name.Disabled)) {
      return false;
    }
    if (!tree.isHtml(node, Name.Legend) || legendSeen.has(parent)) return true;
    legendSeen.add(parent);
    return false;
  });
});

const nearestOptionHolder = nearestWhere((tree, node) => tree.isElement(node) && OPTION_HOLDERS.has(tree.type(node)));

/** The `<optgroup>` that an option lies in, or `NONE`. */
function groupOf(tree: Tree, option: NodeId): NodeId {
  const holder = nearestOptionHolder(tree, tree.parent(option));
  return holder !== NONE && tree.isHtml(holder, Name.Optgroup) ? holder : NONE;
}

/** HTML: "nearest ancestor select", of an option or an optgroup. */
function selectOf(tree: Tree, element: NodeId): NodeId {
  const group = tree.isHtml(element, Name.Option) ? groupOf(tree, element) : NONE;
  const holder = nearestOptionHolder(tree, tree.parent(group === NONE ? element : group));
  return holder !== NONE && tree.isHtml(holder, Name.Select) ? holder : NONE;
}

/** Whether an option, or its group, says `disabled`. */
function isOptionDisabled(tree: Tree, option: NodeId): boolean {
  const group = groupOf(tree, option);
  return tree.hasAttribute(option, Name.Disabled) || (group !== NONE && tree.hasAttribute(group, Name.Disabled));
}

export function canBeDisabled(tree: Tree, element: NodeId): boolean {
  return CONTROLS.has(tree.type(element)) || tree.isHtml(element, Name.Option) || tree.isHtml(element, Name.Optgroup);
}

/** HTML: "actually disabled". */
export function isDisabled(tree: Tree, element: NodeId): boolean {
  if (!canBeDisabled(tree, element)) return false;
  if (tree.hasAttribute(element, Name.Disabled)) return true;
  if (CONTROLS.has(tree.type(element))) return disabledRegionsOf(tree)[element] !== NONE;
  if (tree.isHtml(element, Name.Option) && isOptionDisabled(tree, element)) return true;
  const select = selectOf(tree, element);
  return select !== NONE && isDisabled(tree, select);
}

interface RadioGroup {
  readonly radios: NodeId[];
  checked: NodeId;
}

const radioGroupsOf = perTree((tree) => {
  const byKey = new Map<string, RadioGroup>();
  const byRadio = new Map<NodeId, RadioGroup>();
  for (let node = 0; node < tree.size; node++) {
    if (!tree.isHtml(node, Name.Input) || inputType(tree, node) !== 'radio') continue;
    const name = tree.getAttribute(node, Name.Name) ?? '';
    const key = name === '' ? String(node) : `${rootOf(tree, node)} ${formOwner(tree, node)} ${name}`;
    const group = byKey.get(key) ?? { radios: [], checked: NONE };
    group.radios.push(node);
    if (tree.hasAttribute(node, Name.Checked)) group.checked = node;
    byKey.set(key, group);
    byRadio.set(node, group);
  }
  return byRadio;
});

/** HTML: "radio button group", in document order. Every radio of a group gives the same array. */
export function radioGroup(tree: Tree, radio: NodeId): readonly NodeId[] {
  return radioGroupsOf(tree).get(radio)?.radios ?? [];
}

/** The one radio of this one's group that is checked, which is the last to say so, or `NONE`. */
export function checkedRadio(tree: Tree, radio: NodeId): NodeId {
  return radioGroupsOf(tree).get(radio)?.checked ?? NONE;
}

/** Whether an `<input>` is a checkbox or a radio that is checked. */
export function isChecked(tree: Tree, input: NodeId): boolean {
  if (!tree.hasAttribute(input, Name.Checked)) return false;
  const type = inputType(tree, input);
  return type === 'checkbox' || (type === 'radio' && checkedRadio(tree, input) === input);
}

/** Whether a `<select>` shows one row, so that some option is always selected. */
export function isDropDown(tree: Tree, select: NodeId): boolean {
  const size = Number.parseInt(tree.getAttribute(select, Name.Size) ?? '', 10);
  return !tree.hasAttribute(select, Name.Multiple) && !(size > 1);
}

/** HTML: "the selectedness setting algorithm". */
function chooseOptions(tree: Tree, select: NodeId, options: readonly NodeId[]): NodeId[] {
  const marked = options.filter((option) => tree.hasAttribute(option, Name.Selected));
  if (select === NONE || tree.hasAttribute(select, Name.Multiple)) return marked;
  if (marked.length > 0 || !isDropDown(tree, select)) return marked.slice(-1);
  return options.filter((option) => !isOptionDisabled(tree, option)).slice(0, 1);
}

const optionIndexOf = perTree((tree) => {
  const bySelect = new Map<NodeId, NodeId[]>();
  for (let node = 0; node < tree.size; node++) {
    if (!tree.isHtml(node, Name.Option)) continue;
    const select = selectOf(tree, node);
    const options = bySelect.get(select) ?? [];
    options.push(node);
    bySelect.set(select, options);
  }
  const selected = new Set([...bySelect].flatMap(([select, options]) => chooseOptions(tree, select, options)));
  return { bySelect, selected };
});

/** HTML: "list of options". */
export function optionsOf(tree: Tree, select: NodeId): readonly NodeId[] {
  return optionIndexOf(tree).bySelect.get(select) ?? [];
}

export function isSelected(tree: Tree, option: NodeId): boolean {
  return optionIndexOf(tree).selected.has(option);
}

export function selectedOptions(tree: Tree, select: NodeId): readonly NodeId[] {
  return optionsOf(tree, select).filter((option) => isSelected(tree, option));
}

/** An option's `value`, or else its text without scripts and with white space collapsed. */
export function optionValue(tree: Tree, option: NodeId): string {
  const value = tree.getAttribute(option, Name.Value);
  if (value !== null) return value;
  let text = '';
  for (let node = option + 1, end = tree.end(option); node < end;) {
    if (tree.kind(node) === NodeKind.Text) text += tree.data(node);
    node = tree.isElement(node) && tree.nameId(node) === Name.Script ? tree.end(node) : node + 1;
  }
  return words(text).join(' ');
}
