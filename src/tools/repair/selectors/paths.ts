/** Lists the selectors that lead to an element, with what each would cost its reader and how likely it is to break. */
import { NONE } from '../../../document/tree/layout.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { words } from '../../../util/ascii.js';
import { type NamedElement, COST, listCompounds, listExclusions, listPositions, LONGEST_VALUE } from './compounds.js';
import { findLabel, type ValueLabel } from './labels.js';
import { readPageText } from './page-text.js';
import {
  type ElementCondition,
  containsText,
  equalsText,
  hasChild,
  not,
  type SelectorPath,
  type SelectorStep,
} from './syntax.js';

/** A path that costs this much rests on a generated name or a position. */
export const BRITTLE_COST: number = COST.generated;

const MOST_ANCESTORS = 8;

function toStep(
  { tag, conditions }: Omit<NamedElement, 'cost'>,
  axis: SelectorStep['axis'] = 'descendant',
): SelectorStep {
  return { axis, tag, conditions };
}

/** A chain breaks at its weakest step, and each further step adds a little. */
function join(steps: readonly SelectorStep[], ...costs: number[]): SelectorPath {
  const worst = Math.max(...costs);
  const rest = costs.reduce((sum, cost) => sum + cost, 0) - worst;
  return { steps, cost: worst + rest / 5 + (steps.length - 1) * COST.step };
}

/** A bare `span` says little by itself, and does no harm after a step that says where. */
function costWithin({ conditions, cost }: NamedElement): number {
  return conditions.length === 0 ? Math.min(cost, COST.name + cost / 10) : cost;
}

/** `:contains("Price")` also fits "List Price", so this adds what tells the two apart. */
function listLabelTests(
  tree: Tree,
  label: ValueLabel,
  variables: Readonly<Record<string, unknown>>,
): [ElementCondition[], number][] {
  const { text, colon, node } = label;
  const variable = Object.keys(variables).find((name) => variables[name] === text);
  const tests: [ElementCondition[], number][] = [[[containsText(text)], COST.label]];
  if (variable !== undefined) tests.push([[containsText(text, variable)], COST.hook]);
  if (!tree.isElement(node)) return tests;
  tests.push([[equalsText(text, undefined, colon)], COST.label - 0.1]);
  if (variable !== undefined) tests.push([[equalsText(text, variable, colon)], COST.hook - 0.1]);
  const longer = readPageText(tree)
    .find(text.replaceAll(' ', ''))
    .flatMap((other) =>
      words(tree.textContent(other).slice(0, LONGEST_VALUE + 1)).filter(
        (_, __, all) =>
          all.join(' ').length < LONGEST_VALUE && tree.tagName(tree.parentElement(other)) === tree.tagName(node),
      ),
    )
    .map((word) => word.replace(/[:：]$/, ''))
    .filter((word) => word !== '' && !text.includes(word));
  const others = [...new Set(longer)].slice(0, 3).map((word) => not(containsText(word)));
  return others.length === 0 ? tests : [...tests, [[containsText(text), ...others], COST.label + 2 * COST.step]];
}

/** From the label to the element: by its next sibling, or by the row that holds both. */
function listLabelPaths(
  tree: Tree,
  element: NodeId,
  own: readonly NamedElement[],
  { scope, variables = {}, text }: PathOptions,
): SelectorPath[] {
  const label = findLabel(tree, text ?? element);
  if (label === undefined || label.node <= scope) return [];
  const { node, beside } = label;
  const row = tree.parentElement(node);
  if (!label.isFirm && !(tree.isElement(node) && /^(?:h[2-6]|b|strong|summary|legend)$/.test(tree.tagName(node))))
    return [];
  const paths: SelectorPath[] = [];
  for (const [conditions, cost] of listLabelTests(tree, label, variables)) {
    const starts: [steps: SelectorStep[], cost: number, reached: NodeId][] = [];
    const named = (each: NodeId): NamedElement[] => [
      { tag: tree.tagName(each), conditions: [], cost: 0 },
      ...listCompounds(tree, each)
        .filter((one) => one.conditions.length === 1)
        .slice(0, 1),
    ];
    if (tree.isElement(node) && tree.isElement(beside) && tree.nextElementSibling(node) === beside)
      for (const first of named(node)) {
        const next = { axis: 'next', tag: tree.tagName(beside), conditions: [] } as const;
        starts.push([
          [toStep({ tag: first.tag, conditions: [...first.conditions, ...conditions] }), next],
          Math.max(cost, first.cost + 0.7),
          beside,
        ]);
      }
    if (row > scope)
      for (const first of named(row)) {
        starts.push([
          [toStep({ tag: first.tag, conditions: [...first.conditions, ...conditions] })],
          Math.max(cost, first.cost) + 2 * COST.step,
          row,
        ]);
        if (tree.isElement(node) && conditions.length === 1)
          starts.push([
            [
              toStep({
                tag: first.tag,
                conditions: [...first.conditions, hasChild(tree.tagName(node), conditions[0])],
              }),
            ],
            Math.max(cost, first.cost) + 3 * COST.step,
            row,
          ]);
      }
    for (const [steps, startCost, reached] of starts) {
      if (reached === element) paths.push({ steps, cost: startCost });
      else
        for (const last of own.slice(0, 3))
          paths.push(
            join(
              [...steps, toStep(last, tree.parent(element) === reached && reached === row ? 'child' : 'descendant')],
              startCost,
              costWithin(last),
            ),
          );
    }
  }
  return paths;
}

/** From the nearest ancestor that has a name, one child at a time. */
function listDescents(tree: Tree, element: NodeId, scope: NodeId): SelectorPath[] {
  const paths: SelectorPath[] = [];
  let [tags, positions]: SelectorStep[][] = [[], []];
  for (
    let node = element;
    node > scope && paths.length < MOST_ANCESTORS && tags.length < 2 * MOST_ANCESTORS;
    node = tree.parentElement(node)
  ) {
    tags = [toStep({ tag: tree.tagName(node), conditions: [] }, 'child'), ...tags];
    const places = listPositions(tree, node);
    const isAlone =
      places.length === 1 && places[0].conditions[0].xpath === '1' && tree.nextElementSibling(node) === NONE;
    positions = [isAlone ? tags[0] : toStep(places[0], 'child'), ...positions];
    const parent = tree.parent(node);
    const extra = tags.length * COST.step;
    if (parent === scope && scope !== ROOT)
      paths.push({ steps: tags, cost: COST.tag + extra }, { steps: positions, cost: COST.position + extra });
    else if (parent > scope) {
      const [first] = listCompounds(tree, parent).filter(
        ({ conditions, tag }) => conditions.length > 0 || /^(?:body|main|article)$/.test(tag),
      );
      if (first === undefined) continue;
      paths.push(
        {
          steps: [toStep(first), ...tags],
          cost: Math.max(first.cost, first.conditions.length === 0 ? COST.position : COST.tag) + extra,
        },
        { steps: [toStep(first), ...positions], cost: COST.position + first.cost / 5 + extra },
      );
    }
  }
  return paths;
}

export interface PathOptions {
  /** The node on which the query runs. The element lies in it, or in its next sibling. */
  readonly scope: NodeId;
  /** The text node that is wanted, whose label may be in the same element. */
  readonly text?: NodeId;
  /** Those of the XPath query, which may hold a label. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** Only paths of one step, for `matches()` and `closest()`. */
  readonly isAlone?: boolean;
}

/** Each path finds the element. Most find others too, so the caller must try them. */
export function listPaths(tree: Tree, element: NodeId, options: PathOptions): SelectorPath[] {
  const { scope } = options;
  const compounds = listCompounds(tree, element);
  if (options.isAlone === true) return compounds.map((each) => join([toStep(each)], each.cost));
  if (element === scope) return [{ steps: [{ axis: 'self', tag: '', conditions: [] }], cost: COST.hook }];
  if (element >= tree.end(scope)) {
    const sibling = tree.nextElementSibling(scope);
    if (sibling === NONE || element >= tree.end(sibling)) return [];
    const next = { axis: 'next', tag: tree.tagName(sibling), conditions: [] } as const;
    if (element === sibling) return [{ steps: [next], cost: COST.tag }];
    return listPaths(tree, element, { ...options, scope: sibling }).map(({ steps, cost }) => ({
      steps: [next, ...steps],
      cost: cost + COST.step,
    }));
  }
  const own = [...compounds, ...listExclusions(tree, element, scope)];
  const bare = compounds.filter(({ conditions }) => conditions.length === 0);
  const best = [...new Set([...own.slice(0, 3), ...bare])];
  const positions = listPositions(tree, element);
  // Any template may bring another <li> or <span> to a page.
  const isVague = ({ tag, conditions }: NamedElement): boolean =>
    scope === ROOT &&
    !tree.isXml &&
    conditions.length === 0 &&
    !/^(?:h1|title|main|article|time|address|table|form)$/.test(tag);
  const paths = [...own, ...positions].map((each) =>
    join([toStep(each)], isVague(each) ? COST.position + 2 : each.cost),
  );
  const text =
    tree.tagName(element) === 'a' || tree.tagName(element) === 'button' ? tree.textContent(element).trim() : '';
  if (/^\D{1,20}$/.test(text))
    paths.push(join([toStep({ tag: tree.tagName(element), conditions: [containsText(text)] })], COST.stem + 0.2));

  const previous = tree.previousElementSibling(element);
  if (previous !== NONE)
    for (const first of listCompounds(tree, previous).slice(0, 2))
      paths.push(
        join(
          [toStep(first), toStep(bare[0], 'next')],
          first.conditions.length === 0 && first.tag !== 'h1' ? COST.position : first.cost + COST.tag,
          costWithin(bare[0]),
        ),
      );
  let level = 0;
  for (
    let ancestor = tree.parentElement(element);
    ancestor > scope && level < MOST_ANCESTORS;
    ancestor = tree.parentElement(ancestor), level++
  ) {
    if (/^(?:html|body|tbody)$/.test(tree.tagName(ancestor))) continue;
    const near =
      level < 2 ? [...listExclusions(tree, ancestor, scope).slice(0, 2), ...listPositions(tree, ancestor)] : [];
    const named = listCompounds(tree, ancestor).filter(
      ({ tag, conditions }) => tag === '' || (conditions.length === 0 && (level < 3 || tag !== 'div')),
    );
    for (const first of [...named.slice(0, level < 4 ? 3 : 1), ...near]) {
      const firstCost = first.cost + level / 20;
      for (const last of [...best, ...own.slice(compounds.length, compounds.length + 2)]) {
        const lastCost = isVague(first) && isVague(last) ? COST.position : costWithin(last);
        paths.push(join([toStep(first), toStep(last)], firstCost, lastCost));
        if (level === 0) paths.push(join([toStep(first), toStep(last, 'child')], firstCost + 0.1, lastCost));
      }
      if (level === 0)
        for (const last of positions) paths.push(join([toStep(first), toStep(last, 'child')], firstCost, last.cost));
    }
  }
  paths.push(...listLabelPaths(tree, element, best, options), ...listDescents(tree, element, scope));
  return paths.sort((a, b) => a.cost - b.cost);
}
