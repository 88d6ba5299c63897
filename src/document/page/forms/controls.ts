/** HTML: "constructing the entry list", in a form that the caller's values can still be put into. */
import { asciiLowerCase, words } from '../../../util/ascii.js';
import { valueOf } from '../../css/control-values.js';
import { directionOf } from '../../css/direction.js';
import { TypeSet } from '../../tree/element-type.js';
import {
  formOwner,
  inputType,
  isChecked,
  isDisabled,
  isSelected,
  optionsOf,
  optionValue,
} from '../../tree/form-controls.js';
import { Name } from '../../tree/known-names.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';

export interface FormFile {
  readonly filename: string;
  readonly content: string | Uint8Array;
  /** The default is `application/octet-stream`. */
  readonly type?: string;
}

export type FormEntry = readonly [name: string, value: string | FormFile];

/** One entry that a form may send: a text box gives one, and a `<select>` one for each option. */
export interface FormField {
  readonly name: string;
  readonly value: string | FormFile;
  /** A box, an option or a button has a fixed value that is sent or not. The others take any value. */
  readonly kind: 'box' | 'option' | 'button' | 'hidden' | 'text';
  /** Whether the untouched form sends it. */
  readonly isSent: boolean;
  readonly isDisabled: boolean;
}

const SUBMITTABLE = TypeSet.of([Name.Button, Name.Input, Name.Select, Name.Textarea]);
const TYPES_WITH_DIRNAME: ReadonlySet<string> = new Set(
  words('hidden text search tel url email password submit textarea'),
);
const NO_FILE: FormFile = { filename: '', content: '' };

/** Browsers spell these in the case that the Encoding standard has. */
const MIXED_CASE_NAMES = ['Big5', 'Shift_JIS', 'gb18030', 'macintosh'];

function charsetName(encoding: string): string {
  if (/^(?:windows|x)-/.test(encoding)) return encoding;
  return MIXED_CASE_NAMES.find((name) => name.toLowerCase() === encoding) ?? encoding.toUpperCase();
}

export function isControl(tree: Tree, node: NodeId): boolean {
  return tree.isElement(node) && SUBMITTABLE.has(tree.type(node));
}

export function controlsOf(tree: Tree, form: NodeId): NodeId[] {
  const controls: NodeId[] = [];
  for (let node = ROOT, end = tree.end(ROOT); node < end; node++) {
    if (isControl(tree, node) && formOwner(tree, node) === form) controls.push(node);
  }
  return controls;
}

/** An input's type, or else the tag. A hidden `_charset_` is a type of its own. */
function typeOf(tree: Tree, control: NodeId): string {
  if (!tree.isHtml(control, Name.Input)) return tree.tagName(control);
  const type = inputType(tree, control);
  return type === 'hidden' && asciiLowerCase(tree.getAttribute(control, Name.Name) ?? '') === '_charset_'
    ? 'charset'
    : type;
}

export function buttonValue(tree: Tree, button: NodeId): string {
  // With no value, an input sends the label that the browser gives it.
  const isLabelled = tree.isHtml(button, Name.Input) && inputType(tree, button) === 'submit';
  return tree.getAttribute(button, Name.Value) ?? (isLabelled ? 'Submit' : '');
}

function ownSlots(tree: Tree, control: NodeId, type: string, submitter: NodeId, encoding: string): FormField[] {
  const name = tree.getAttribute(control, Name.Name) ?? '';
  const disabled = isDisabled(tree, control);
  const slot = (kind: FormField['kind'], value: FormField['value'], isOn: boolean, slotName = name): FormField => ({
    name: slotName,
    value,
    kind,
    isSent: isOn && !disabled,
    isDisabled: disabled,
  });
  if (type === 'image')
    return ['x', 'y'].map((axis) => slot('button', '0', control === submitter, name === '' ? axis : `${name}.${axis}`));
  if (name === '') return [];
  switch (type) {
    case 'submit':
    case 'reset':
    case 'button':
      return [slot('button', buttonValue(tree, control), control === submitter)];
    case 'checkbox':
    case 'radio':
      return [slot('box', tree.getAttribute(control, Name.Value) ?? 'on', isChecked(tree, control))];
    case 'select': {
      const options = optionsOf(tree, control);
      // A list that scripts would fill still has a name and a place.
      if (options.length === 0) return [slot('option', '', false)];
      return options.map((option) =>
        slot('option', optionValue(tree, option), isSelected(tree, option) && !isDisabled(tree, option)),
      );
    }
    case 'charset':
      return [slot('hidden', charsetName(encoding), true)];
    case 'file':
      return [slot('text', NO_FILE, true)];
    default:
      return [slot(type === 'hidden' ? 'hidden' : 'text', valueOf(tree, control), true)];
  }
}

export function slotsOf(tree: Tree, controls: readonly NodeId[], submitter: NodeId, encoding: string): FormField[] {
  return controls.flatMap((control) => {
    const type = typeOf(tree, control);
    const slots = ownSlots(tree, control, type, submitter, encoding);
    const dirname = TYPES_WITH_DIRNAME.has(type) ? (tree.attributeNamed(control, 'dirname') ?? '') : '';
    const [own] = slots;
    if (dirname === '' || own === undefined) return slots;
    return [own, { ...own, name: dirname, value: directionOf(tree, control), kind: 'text' }];
  });
}
