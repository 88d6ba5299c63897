/** Turns a parsed selector into closures over one tree. They match from right to left. */
import { languageTest } from '../tree/language.js';
import type { NodeId } from '../tree/records.js';
import { textsOf } from '../tree/texts.js';
import type { Tree } from '../tree/tree.js';
import { directionOf } from './direction.js';
import { allOf, ALWAYS, anyOf, type Matcher, NEVER } from './matcher.js';
import { bindAttribute, bindIdOrClass, bindType, type ElementFilter, wholeMatcher } from './names.js';
import { bindNth } from './nth.js';
import { after, before } from './relations.js';
import { STATES } from './states.js';
import type { ComplexSelector, Compound, SimpleSelector } from './syntax.js';

/** RFC 4647: "extended filtering". */
function isInLanguageRange(language: string, range: string): boolean {
  if (language === '' || range === '') return language === range;
  const subtags = language.split('-');
  const [primary, ...rest] = range.split('-');
  if (primary !== '*' && primary !== subtags[0]) return false;
  let next = 1;
  return rest.every((wanted) => {
    if (wanted === '*') return true;
    while (next < subtags.length && subtags[next] !== wanted && subtags[next].length > 1) next++;
    return subtags[next++] === wanted;
  });
}

function isPlain({ parts }: Compound): boolean {
  return parts.every(({ kind }) => kind === 'class' || kind === 'id');
}

export class SelectorBinder {
  constructor(
    private readonly tree: Tree,
    /** The element that `:scope` stands for, or `NONE`. */
    private readonly scope: NodeId,
  ) {}

  compound({ type, parts }: Compound, further: Matcher = ALWAYS): ElementFilter {
    const { pattern, matches } = bindType(this.tree, type);
    const all = [matches];
    for (const part of parts) all.push(this.simple(part));
    all.push(further);
    return { pattern, matches: allOf(all) };
  }

  chain([first, ...rest]: ComplexSelector): ElementFilter {
    return rest.reduce((left, compound, index) => {
      // Asking again multiplies along a chain, so only a short one of names and classes may.
      const isCheap = index < 2 && [first, ...rest.slice(0, index)].every(isPlain);
      return this.compound(
        compound,
        after(this.tree, wholeMatcher(this.tree, left), compound.combinator ?? ' ', isCheap),
      );
    }, this.compound(first));
  }

  list(selectors: readonly ComplexSelector[]): Matcher {
    return anyOf(selectors.map((selector) => wholeMatcher(this.tree, this.chain(selector))));
  }

  /** The argument of `:has()`, which is matched from left to right. `further` is asked of its last element. */
  relative(selector: ComplexSelector, further: Matcher = ALWAYS): Matcher {
    return selector.reduceRight<Matcher>(
      (right, compound) =>
        before(this.tree, compound.combinator ?? ' ', wholeMatcher(this.tree, this.compound(compound, right))),
      further,
    );
  }

  private simple(part: SimpleSelector): Matcher {
    const { tree, scope } = this;
    switch (part.kind) {
      case 'never':
        return NEVER;
      case 'scope':
        return (element) => element === scope;
      case 'id':
      case 'class':
        return bindIdOrClass(tree, part.kind, part.tests);
      case 'attribute':
        return bindAttribute(tree, part);
      case 'state': {
        const isInState = STATES.get(part.value);
        return isInState === undefined ? NEVER : (element) => isInState(tree, element);
      }
      case 'nth':
        return bindNth(tree, part, typeof part.among === 'string' ? ALWAYS : this.list(part.among));
      case 'lang':
        return languageTest(tree, (language) => part.ranges.some((range) => isInLanguageRange(language, range)));
      case 'dir':
        return (element) => directionOf(tree, element) === part.value;
      case 'is':
        return this.list(part.selectors);
      case 'not': {
        const matches = this.list(part.selectors);
        return (element) => !matches(element);
      }
      case 'has':
        return anyOf(part.selectors.map((selector) => this.relative(selector)));
      case 'contains':
        return textsOf(tree).search(part.value);
    }
  }
}
