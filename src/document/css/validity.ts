/** HTML: "constraint validation", for `:valid`, `:invalid`, `:in-range` and `:out-of-range`. */
import { createContext, Script } from 'node:vm';
import { asciiLowerCase } from '../../util/ascii.js';
import { PageLimitError } from '../../util/errors.js';
import { nearestHtmlAncestor } from '../tree/ancestors.js';
import {
  checkedRadio,
  formOwner,
  hasSubmitType,
  isDisabled,
  isDropDown,
  optionsOf,
  optionValue,
  radioGroup,
  selectedOptions,
} from '../tree/form-controls.js';
import { Name } from '../tree/known-names.js';
import { NONE } from '../tree/layout.js';
import { NUMERIC_TYPES, parseFloatingPoint } from '../tree/numeric-inputs.js';
import { perTree } from '../tree/per-tree.js';
import type { NodeId } from '../tree/records.js';
import { countBelow } from '../tree/sorted.js';
import type { Tree } from '../tree/tree.js';
import { isRequired, typeOfControl, valueOf } from './control-values.js';

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)*$/i;
const PATTERN_TIMEOUT_MS = 1000;

interface PatternCheck {
  readonly control: NodeId;
  readonly pattern: RegExp;
  readonly values: readonly string[];
}

/** HTML: "candidate for constraint validation". */
function isCandidate(tree: Tree, element: NodeId): boolean {
  const isExempt = tree.isHtml(element, Name.Button)
    ? !hasSubmitType(tree, element)
    : ['', 'hidden', 'reset', 'button', 'image'].includes(typeOfControl(tree, element));
  if (isExempt) return false;
  const canBeReadOnly = tree.isHtml(element, Name.Input) || tree.isHtml(element, Name.Textarea);
  if (canBeReadOnly && tree.attributeNamed(element, 'readonly') !== null) return false;
  return !isDisabled(tree, element) && nearestHtmlAncestor(tree, element, Name.Datalist) === NONE;
}

function numberIn(tree: Tree, input: NodeId, name: string): number {
  return NUMERIC_TYPES.get(typeOfControl(tree, input))?.parse(tree.attributeNamed(input, name) ?? '') ?? Number.NaN;
}

/** `null` for an element that has no range. */
export function isInRange(tree: Tree, element: NodeId): boolean | null {
  if (!tree.isHtml(element, Name.Input) || !isCandidate(tree, element)) return null;
  const type = typeOfControl(tree, element);
  if (type === 'range') return true;
  const [value, min, max] = ['value', 'min', 'max'].map((name) => numberIn(tree, element, name));
  // Chromium counts an empty field as in range, even with no limits.
  if (Number.isNaN(value)) return NUMERIC_TYPES.has(type) ? true : null;
  if (Number.isNaN(min) && Number.isNaN(max)) return null;
  // A range of times may pass midnight.
  return type === 'time' && max < min ? !(value < min && value > max) : !(value < min || value > max);
}

/** With no `min`, steps are counted from the value itself. */
function missesStep(tree: Tree, input: NodeId, defaultStep: number): boolean {
  const stated = asciiLowerCase(tree.attributeNamed(input, 'step') ?? '');
  const step = parseFloatingPoint(stated) > 0 ? Number(stated) : defaultStep;
  const steps = (numberIn(tree, input, 'value') - numberIn(tree, input, 'min')) / step;
  return stated !== 'any' && Math.abs(steps - Math.round(steps)) > 1e-7;
}

function lacksChoice(tree: Tree, select: NodeId): boolean {
  const [chosen] = selectedOptions(tree, select);
  if (chosen === undefined) return true;
  const isFirst = chosen === optionsOf(tree, select)[0] && !tree.isHtml(tree.parent(chosen), Name.Optgroup);
  return isFirst && isDropDown(tree, select) && optionValue(tree, chosen) === '';
}

function valuesOf(tree: Tree, control: NodeId): string[] {
  const value = valueOf(tree, control);
  if (value === '') return [];
  const isList = typeOfControl(tree, control) === 'email' && tree.hasAttribute(control, Name.Multiple);
  return isList ? value.split(',').map((part) => part.trim()) : [value];
}

/** Every constraint but `pattern`, and `required` on a radio. */
function breaksConstraint(tree: Tree, control: NodeId): boolean {
  const type = typeOfControl(tree, control);
  if (type === 'select') return isRequired(tree, control) && lacksChoice(tree, control);
  if (type === 'checkbox') return isRequired(tree, control) && !tree.hasAttribute(control, Name.Checked);
  const values = valuesOf(tree, control);
  if (type === 'file' || values.length === 0) return isRequired(tree, control);
  if (type === 'email') return !values.every((value) => EMAIL.test(value));
  if (type === 'url') return !URL.canParse(values[0]);
  const numeric = NUMERIC_TYPES.get(type);
  return (
    numeric !== undefined && (isInRange(tree, control) === false || missesStep(tree, control, numeric.defaultStep))
  );
}

function patternOf(tree: Tree, control: NodeId): RegExp | null {
  const pattern = tree.attributeNamed(control, 'pattern');
  if (
    pattern === null ||
    !['email', 'password', 'search', 'tel', 'text', 'url'].includes(typeOfControl(tree, control))
  ) {
    return null;
  }
  try {
    return new RegExp(`^(?:${new RegExp(pattern, 'v').source})$`, 'v');
  } catch {
    // A browser ignores a pattern that doesn't compile.
    return null;
  }
}

/** A page's pattern can take for ever, and only a script's timeout can stop a RegExp. */
function patternMismatches(checks: readonly PatternCheck[]): NodeId[] {
  if (checks.length === 0) return [];
  let failed: PatternCheck[] = [];
  const check = (): void => {
    failed = checks.filter(({ pattern, values }) => !values.every((value) => pattern.test(value)));
  };
  try {
    new Script('check()').runInContext(createContext({ check }), { timeout: PATTERN_TIMEOUT_MS });
  } catch (cause) {
    const problem = `The page's pattern attributes take more than ${PATTERN_TIMEOUT_MS} ms to check`;
    throw new PageLimitError(`${problem}, so :valid and :invalid can't be answered.`, { cause });
  }
  return failed.map(({ control }) => control);
}

const invalidOf = perTree((tree) => {
  const controls = new Set<NodeId>();
  const checks: PatternCheck[] = [];
  const unansweredGroups = new Set<readonly NodeId[]>();
  for (let node = 0; node < tree.size; node++) {
    const type = typeOfControl(tree, node);
    if (type === 'radio' && isRequired(tree, node) && checkedRadio(tree, node) === NONE) {
      if (tree.getAttribute(node, Name.Name)) unansweredGroups.add(radioGroup(tree, node));
    }
    if (type === '' || type === 'radio' || !isCandidate(tree, node)) continue;
    const pattern = patternOf(tree, node);
    if (breaksConstraint(tree, node)) controls.add(node);
    else if (pattern !== null) checks.push({ control: node, pattern, values: valuesOf(tree, node) });
  }
  for (const radio of [...unansweredGroups].flat()) if (isCandidate(tree, radio)) controls.add(radio);
  for (const control of patternMismatches(checks)) controls.add(control);
  const inOrder = Int32Array.from(controls).sort();
  return { controls, inOrder, forms: new Set(inOrder.map((control) => formOwner(tree, control))) };
});

/** `null` for an element that is neither valid nor invalid. */
export function isValid(tree: Tree, element: NodeId): boolean | null {
  if (tree.isHtml(element, Name.Form)) return !invalidOf(tree).forms.has(element);
  if (tree.isHtml(element, Name.Fieldset)) {
    const { inOrder } = invalidOf(tree);
    return countBelow(inOrder, element) === countBelow(inOrder, tree.end(element));
  }
  return isCandidate(tree, element) ? !invalidOf(tree).controls.has(element) : null;
}
