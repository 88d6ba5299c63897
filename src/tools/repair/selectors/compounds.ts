/** The ways to name one element, each with its cost. */
import { NONE } from '../../../document/tree/layout.js';
import { type NodeId } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { words } from '../../../util/ascii.js';
import { findStem, isGenerated, isStyleClass } from './names.js';
import { listAttributes, listElements, readPageText } from './page-text.js';
import { type ElementCondition, hasAttribute, hasClass, isAtPosition, not } from './syntax.js';

export const COST = {
  hook: 1,
  data: 1.6,
  name: 2,
  label: 2.6,
  tag: 3,
  stem: 3.5,
  plainTag: 5,
  style: 6,
  generated: 8,
  position: 9,
  /** For each step but the first, and each further condition. */
  step: 0.6,
} as const;

const MOST_NAMES = 6;
export const LONGEST_VALUE = 40;
const TAG_COSTS: Readonly<Record<string, number>> = {
  h1: 1.5,
  title: 2,
  main: 2,
  div: COST.plainTag,
  span: COST.plainTag,
  p: 4,
};
/** Attributes that exist to name an element. */
const HOOKS = /^(?:id|itemprop|data-(?:test|qa|cy|automation)[\w-]*)$/;
const NAMING = /^(?:name|property|rel|role|itemtype|aria-label|type|for|action|headers|slot)$/;

export interface NamedElement {
  readonly tag: string;
  readonly conditions: readonly ElementCondition[];
  readonly cost: number;
}

function costOfClass(name: string): number {
  return isGenerated(name) ? COST.generated : isStyleClass(name) ? COST.style : COST.name;
}

function readClasses(tree: Tree, element: NodeId): string[] {
  return words(tree.attributeNamed(element, 'class') ?? '');
}

function listConditions(tree: Tree, element: NodeId): [ElementCondition, number][] {
  const found: [ElementCondition, number][] = [];
  for (const name of readClasses(tree, element)) {
    found.push([hasClass(name), costOfClass(name)]);
    const stem = isGenerated(name) ? findStem(name) : undefined;
    if (stem !== undefined) found.push([hasAttribute('class', stem, '*='), COST.stem]);
  }
  const text = readPageText(tree).slice(element);
  for (const { name, value } of listAttributes(tree, element)) {
    const isData = name.startsWith('data-');
    // An attribute that repeats the value would select this page's alone.
    const isName = value !== '' && value.length <= LONGEST_VALUE && (value !== text || !isData);
    if (isName && (HOOKS.test(name) || isData || NAMING.test(name))) {
      const cost = HOOKS.test(name) ? COST.hook : isData ? COST.data : COST.name;
      found.push([hasAttribute(name, value), isGenerated(value) || /^\d+$/.test(value) ? COST.generated + 0.5 : cost]);
    }
    if (isData && !HOOKS.test(name))
      found.push([hasAttribute(name), isGenerated(name) ? COST.generated : COST.name + 0.2]);
    const stem = name === 'id' ? /^[a-z][a-z_-]{2,}(?=\d)/i.exec(value)?.[0] : undefined;
    if (stem !== undefined) found.push([hasAttribute(name, stem, '^='), COST.stem]);
    const part =
      name === 'href' || name === 'src' ? /(?<![/:])\/[a-z][\w-]*\/|[?&][a-z]+=/i.exec(value)?.[0] : undefined;
    if (part !== undefined) found.push([hasAttribute(name, part, '*='), COST.stem]);
  }
  return found.sort((a, b) => a[1] - b[1]).slice(0, MOST_NAMES);
}

/** The ways to name an element by itself, the cheapest first. */
export function listCompounds(tree: Tree, element: NodeId): NamedElement[] {
  const tag = tree.tagName(element);
  const conditions = listConditions(tree, element);
  const compounds: NamedElement[] = [
    { tag, conditions: [], cost: Object.hasOwn(TAG_COSTS, tag) ? TAG_COSTS[tag] : COST.tag },
  ];
  conditions.forEach(([condition, cost], at) => {
    // People write a.next and meta[name=...], and leave out a div.
    const tagCost = /^(?:a|meta|link|img|form|input|table)$/.test(tag) ? -0.1 : 0.3;
    compounds.push({ tag: '', conditions: [condition], cost }, { tag, conditions: [condition], cost: cost + tagCost });
    for (const [other, otherCost] of conditions.slice(at + 1, 4))
      compounds.push({ tag: '', conditions: [condition, other], cost: otherCost + 2 * COST.step });
  });
  return compounds.sort((a, b) => a.cost - b.cost);
}

/** An element that differs from its like only by a class that it lacks, as `.price` does from `.price.old`. */
export function listExclusions(tree: Tree, element: NodeId, scope: NodeId): NamedElement[] {
  const own = readClasses(tree, element);
  const tag = tree.tagName(element);
  const compounds = new Map<string, NamedElement>();
  const around = own.length === 0 ? tree.parent(element) : scope;
  for (const other of listElements(tree, around)) {
    const classes = readClasses(tree, other);
    const shared = own.find((name) => classes.includes(name));
    if (shared === undefined && (own.length > 0 || tree.tagName(other) !== tag || tree.parent(other) !== around))
      continue;
    // To leave out what is new would fit the baseline, and be wrong.
    for (const name of classes.filter((each) => !own.includes(each) && !/(?:^|[-_])new(?:$|[-_])/i.test(each))) {
      const conditions = [...(shared === undefined ? [] : [hasClass(shared)]), not(hasClass(name))];
      const cost =
        Math.max(shared === undefined ? COST.plainTag : costOfClass(shared), costOfClass(name)) + 3 * COST.step;
      compounds.set(`${shared} ${name}`, { tag: shared === undefined ? tag : '', conditions, cost });
    }
    if (compounds.size >= MOST_NAMES) break;
  }
  return [...compounds.values()];
}

export function listPositions(tree: Tree, element: NodeId): NamedElement[] {
  const tag = tree.tagName(element);
  let [position, count] = [0, 0];
  for (let each = tree.firstElementChild(tree.parent(element)); each !== NONE; each = tree.nextElementSibling(each)) {
    if (tree.tagName(each) === tag) count++;
    if (each === element) position = count;
  }
  const compounds = [{ tag, conditions: [isAtPosition(position)], cost: COST.position }];
  return position === count && count > 1
    ? [...compounds, { tag, conditions: [isAtPosition('last')], cost: COST.position + 0.1 }]
    : compounds;
}
