/** What surrounds a value on its pages: its label, its names and its position. They decide where the values can't. */
import { isUndisplayed } from '../../../document/page/hidden.js';
import type { Page } from '../../../document/page/page.js';
import { NONE } from '../../../document/tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { perTree } from '../../../document/tree/per-tree.js';
import { type NodeId, ROOT } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { groupBy } from '../../../util/group-by.js';
import { findLabel } from '../selectors/labels.js';
import { isStyleClass, splitName } from '../selectors/names.js';
import { listAttributes, listElements, readPageText } from '../selectors/page-text.js';
import { spread } from './evidence.js';
import { listAncestors } from './locate.js';

const PAGES_READ = 6;
/** In nodes. */
const LARGEST_CARD = 150;
const NAMING = /^(?:class|id|itemprop|rel|name|property|data-.*)$/;
/** Words that could be in the name of anything. */
const FILLER = new Set(
  'our your product item value val text txt content main current now amount label info detail details pdp page the js el new field data attr box wrap wrapper container block section link component module styles view display test testid id'.split(
    ' ',
  ),
);
/** Names that sites use for one thing, each with the first of its kind. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  [
    'price cost',
    'name title heading headline',
    'sku code',
    'stock availability',
    'brand maker manufacturer',
    'description summary desc',
    'rating stars score',
    'image img photo picture',
    'author byline',
    'date published',
    'color colour',
  ].flatMap((line) => line.split(' ').map((word, _, [first]) => [word, first] as const)),
);
/** A price that is not the one to pay. */
const FORMER =
  /\b(?:was|old|former|original|previous|prev|yesterday|before|regular|lowest|rrp|msrp|uvp|strike|strikethrough|struck|crossed|compare|list ?price|price ?list|line through)\b/;
/** A part of the page that is about something else. */
const ELSEWHERE =
  /\b(?:related|recommend\w*|similar|also|upsell|sponsor\w*|promo\w*|advert\w*|ads?|sidebar|aside|nav|footer|recent\w*|viewed|popular|trending|cart)\b/;

export interface NodeProfile {
  readonly tag: string;
  readonly label: string | undefined;
  /** The text of a link, such as "Next". */
  readonly caption: string | undefined;
  /** The words in its own names, or else in its parent's. */
  readonly names: readonly string[];
  /** The tags down to it, each with its place among its like. */
  readonly position: string;
  readonly isFormer: boolean;
  readonly isElsewhere: boolean;
  readonly isInCard: boolean;
  readonly isInLink: boolean;
  readonly isUnseen: boolean;
}

export interface Resemblance {
  readonly label: 'same' | 'other' | 'unknown';
  /** From 0 to 1. */
  readonly names: number;
  readonly isSamePosition: boolean;
  readonly isSameCaption: boolean;
  readonly isHeading: boolean;
  /** It is marked as a former or a list price, and the old one wasn't. */
  readonly isFormer: boolean;
  readonly isElsewhere: boolean;
  readonly score: number;
}

export interface SeenNode {
  readonly page: Page;
  readonly scope: NodeId;
  readonly ref: NodeRef;
}

function readNames(tree: Tree, element: NodeId): string[] {
  return listAttributes(tree, element)
    .filter(({ name, value }) => NAMING.test(name) && value.length < 200)
    .flatMap(({ name, value }) => {
      if (name === 'class') return value.split(/\s+/).filter((each) => !isStyleClass(each));
      return /^[a-z][\w:-]*$/i.test(value) && !/\d/.test(value) ? [value] : name.startsWith('data-') ? [name] : [];
    })
    .flatMap(splitName);
}

const namesOf = perTree((tree) => {
  const known = new Map<NodeId, string[]>();
  return (element: NodeId): string[] =>
    known.get(element) ?? known.set(element, readNames(tree, element)).get(element) ?? [];
});

function readFirmLabel(tree: Tree, node: NodeId, scope: NodeId): string | undefined {
  const label = findLabel(tree, node);
  return label?.isFirm === true && label.node >= scope ? label.text.toLowerCase() : undefined;
}

/** Whether an element is one of several cards: it has a link, and a sibling that is built like it. */
function isCard(tree: Tree, element: NodeId): boolean {
  const spell = (root: NodeId): string =>
    listElements(tree, root)
      .map((each) => tree.tagName(each))
      .join(' ');
  if (tree.end(element) - element > LARGEST_CARD) return false;
  const own = spell(element);
  const siblings = [tree.previousElementSibling(element), tree.nextElementSibling(element)];
  return (
    /(?:^| )a(?: |$)/.test(own) &&
    own !== 'a' &&
    siblings.some((each) => each !== NONE && tree.end(each) - each <= LARGEST_CARD && spell(each) === own)
  );
}

function readPosition(tree: Tree, chain: readonly NodeId[]): string {
  const step = (element: NodeId): string => {
    let index = 0;
    for (
      let each = tree.firstElementChild(tree.parent(element));
      each !== element;
      each = tree.nextElementSibling(each)
    )
      index++;
    return `${tree.tagName(element)}${index}`;
  };
  return chain.map(step).join('<');
}

function readProfile({ page: { tree }, scope, ref }: SeenNode): NodeProfile {
  const node = nodeOfRef(ref);
  const chain = listAncestors(tree, node, ROOT, 30);
  const inScope = chain.filter((each) => each > scope);
  const [element = NONE] = chain;
  const text = readPageText(tree);
  const names = chain.map(namesOf(tree));
  const own = names
    .slice(0, 3)
    .filter((_, at) => at === 0 || text.slice(chain[at]).length <= text.slice(element).length + 30);
  // The parts of a card are often named after it, as in `.tile-price`.
  const ofScope = chain.includes(scope) && element !== scope ? namesOf(tree)(scope) : [];
  const tags = chain.map((each) => tree.tagName(each));
  const label = readFirmLabel(tree, node, scope);
  const lead = /^\D{0,20}(?=\d)/.exec(tree.textContent(node).trim())?.[0] ?? '';
  const near = [
    ...own.flat(),
    label ?? '',
    lead.toLowerCase(),
    tree.attributeNamed(chain[0] ?? ROOT, 'style')?.replace('-', ' ') ?? '',
  ].join(' ');
  return {
    tag: tags.slice(0, 3).includes('h1') ? 'h1' : (tags[0] ?? ''),
    label,
    caption: tags[0] === 'a' && (isAttributeRef(ref) || ref === element) ? text.slice(element) || undefined : undefined,
    names:
      own
        .map((words) => [...new Set(words.filter((word) => !FILLER.has(word) && !ofScope.includes(word)))])
        .find((words) => words.length > 0) ?? [],
    position: readPosition(tree, inScope.slice(0, 4)),
    isFormer:
      /\d/.test(text.slice(node)) &&
      (tags.slice(0, 3).some((tag) => /^(?:s|del|strike)$/.test(tag)) || FORMER.test(near)),
    isElsewhere: inScope
      .slice(0, 5)
      .some((_, at) => !/^(?:body|html)$/.test(tags[at]) && ELSEWHERE.test([tags[at], ...names[at]].join(' '))),
    isInCard: inScope.slice(0, 5).some((each) => isCard(tree, each)),
    isInLink: tags.slice(0, Math.min(inScope.length, 3)).includes('a'),
    isUnseen: tags.includes('head') || chain.some((each) => isUndisplayed(tree, each)),
  };
}

/** What holds on most of the pages. */
export function buildProfile(nodes: readonly SeenNode[]): NodeProfile {
  const all = spread(nodes, PAGES_READ).map(readProfile);
  const usual = <Key extends keyof NodeProfile>(key: Key): NodeProfile[Key] | undefined =>
    [...groupBy(all, (each) => String(each[key])).values()].find((group) => group.length * 2 > all.length)?.[0][key];
  return {
    tag: usual('tag') ?? '',
    label: usual('label'),
    caption: usual('caption'),
    names: usual('names') ?? [],
    position: usual('position') ?? '',
    isFormer: usual('isFormer') ?? all.some(({ isFormer }) => isFormer),
    isElsewhere: usual('isElsewhere') ?? false,
    isInCard: usual('isInCard') ?? false,
    isInLink: usual('isInLink') ?? false,
    isUnseen: usual('isUnseen') ?? false,
  };
}

function compareWords(...lists: [readonly string[], readonly string[]]): number {
  const [a, b] = lists.map((words) => [...new Set(words.map((word) => SYNONYMS.get(word) ?? word))]);
  return a.filter((word) => b.includes(word)).length / Math.max(new Set([...a, ...b]).size, 1);
}

export function compareProfiles(before: NodeProfile, after: NodeProfile): Resemblance {
  const hasLabels = before.label !== undefined && after.label !== undefined;
  const labelWords = (profile: NodeProfile): string[] =>
    splitName(profile.label ?? '').filter((word) => !FILLER.has(word));
  const shared = compareWords(labelWords(before), labelWords(after));
  const label = !hasLabels
    ? 'unknown'
    : before.label === after.label || shared === 1
      ? 'same'
      : shared === 0
        ? 'other'
        : 'unknown';
  // A label may have become a name, as "Price" does in `.price`, or a name a label.
  const names = Math.max(
    compareWords(before.names, after.names),
    hasLabels
      ? shared
      : Math.max(compareWords(labelWords(before), after.names), compareWords(before.names, labelWords(after))),
  );
  const isSamePosition = before.position !== '' && before.position === after.position;
  const isSameCaption = before.caption !== undefined && before.caption === after.caption;
  const isHeading = before.tag === 'h1' && after.tag === 'h1';
  const isFormer = after.isFormer && !before.isFormer;
  // The names of regions mislead too often to outweigh a label.
  const isElsewhere =
    (after.isInCard && !before.isInCard) || (after.isElsewhere && !before.isElsewhere && label !== 'same');
  const score =
    { same: 3, other: -1, unknown: 0 }[label] +
    2.5 * names +
    (isSameCaption ? 3 : 0) +
    (isSamePosition ? 1 : 0) +
    (isHeading ? 2.5 : before.tag === after.tag ? 0.3 : 0) -
    (isElsewhere ? 2 : 0) -
    // A value that has become a link is more likely another page's.
    (after.isInLink && !before.isInLink ? 1 : 0) -
    (before.isFormer === after.isFormer ? 0 : 3) -
    (before.isUnseen === after.isUnseen ? 0 : 3);
  return { label, names, isSamePosition, isSameCaption, isHeading, isFormer, isElsewhere, score };
}
