/** Chooses a few pages that together have every feature that any page has. */
import type { FeatureKind, FeaturePath, FeatureStep } from './features.js';
import type { SurveyedPage } from './survey.js';

/** More names than this in one family are data, such as ids, and not a part of the spider. */
const MOST_NAMES = 100;
/** So few pages with a name of their own may be chance. */
const MOST_ODD_PAGES = 4;

export class Feature {
  readonly pages: Set<SurveyedPage> = new Set();
  readonly children: Map<string, Feature> = new Map();

  constructor(readonly step: FeatureStep) {}

  enter(step: FeatureStep): Feature {
    const key = `${step.kind} ${step.id}`;
    let child = this.children.get(key);
    if (child === undefined) this.children.set(key, (child = new Feature(step)));
    return child;
  }

  absorb({ pages, children }: Feature): void {
    for (const page of pages) this.pages.add(page);
    for (const child of children.values()) this.enter(child.step).absorb(child);
  }
}

function toWildcard({ kind, family, label }: FeatureStep): FeatureStep {
  return { kind, id: `\0${family}`, label };
}

/** Whether the names come from the pages, so that to cover each would take most of the crawl. */
function areData(family: readonly Feature[]): boolean {
  const all = new Set(family.flatMap(({ pages }) => [...pages]));
  const odd = new Set(family.flatMap(({ pages }) => (pages.size === 1 ? [...pages] : [])));
  return family.length > MOST_NAMES || (odd.size > MOST_ODD_PAGES && odd.size > all.size / 2);
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** The order of a crawl's commits is chance, so it decides last. */
function comparePages(a: SurveyedPage, b: SurveyedPage): number {
  return a.bytes - b.bytes || compareText(a.request.url, b.request.url) || a.stored.position - b.stored.position;
}

export class Coverage {
  private readonly root: Feature = new Feature({ kind: 'other', id: '', label: '' });
  /** Each feature with its description, once `choose()` has run. */
  readonly features: Map<Feature, string> = new Map();

  /** `code` is the text of the spider's files. */
  constructor(private readonly code: string) {}

  add(page: SurveyedPage, paths: Iterable<FeaturePath>): void {
    for (const path of paths) {
      let feature = this.root;
      for (const step of path) (feature = feature.enter(step)).pages.add(page);
    }
  }

  /** A greedy set cover, less the pages that later ones made needless. */
  choose(): SurveyedPage[] {
    this.settle(this.root, []);
    const byPage = new Map<SurveyedPage, Feature[]>();
    for (const feature of this.features.keys())
      for (const page of feature.pages) if (byPage.get(page)?.push(feature) === undefined) byPage.set(page, [feature]);
    const gains = new Map(Array.from(byPage, ([page, features]) => [page, features.length]));
    const covers = new Map<Feature, number>();
    const chosen: SurveyedPage[] = [];
    while (covers.size < this.features.size) {
      const [best] = [...gains].reduce((a, b) => ((b[1] - a[1] || comparePages(a[0], b[0])) > 0 ? b : a));
      chosen.push(best);
      for (const feature of byPage.get(best) ?? []) {
        if (!covers.has(feature)) for (const page of feature.pages) gains.set(page, (gains.get(page) ?? 0) - 1);
        covers.set(feature, (covers.get(feature) ?? 0) + 1);
      }
    }
    return chosen.filter((page) => {
      const features = byPage.get(page) ?? [];
      if (features.some((feature) => covers.get(feature) === 1)) return true;
      for (const feature of features) covers.set(feature, (covers.get(feature) ?? 0) - 1);
      return false;
    });
  }

  /** The features that none of the paths has. */
  findMissing(paths: Iterable<FeaturePath>): Feature[] {
    const missing = new Set(this.features.keys());
    for (const path of paths) {
      let feature: Feature | undefined = this.root;
      for (const step of path) {
        const children: Feature['children'] | undefined = feature?.children;
        feature = children?.get(`${step.kind} ${step.id}`) ?? children?.get(`${step.kind} ${toWildcard(step).id}`);
        if (feature !== undefined) missing.delete(feature);
      }
    }
    return [...missing];
  }

  count(kind: FeatureKind, without: readonly Feature[]): number {
    return [...this.features.keys()].filter((each) => each.step.kind === kind && !without.includes(each)).length;
  }

  /** Joins the names that are data into one feature for each family, and lists the features. */
  private settle(parent: Feature, labels: readonly string[]): void {
    const families = new Map<string, Map<string, Feature>>();
    for (const [key, child] of parent.children) {
      if (child.step.family === undefined || this.isWritten(child.step)) continue;
      const { id } = toWildcard(child.step);
      families.set(id, (families.get(id) ?? new Map<string, Feature>()).set(key, child));
    }
    for (const family of families.values()) {
      if (!areData([...family.values()])) continue;
      for (const [key, member] of family) {
        parent.children.delete(key);
        parent.enter(toWildcard(member.step)).absorb(member);
      }
    }
    for (const child of parent.children.values()) {
      const path = [child.step.label, ...labels];
      this.features.set(child, path.join(' in '));
      this.settle(child, path);
    }
  }

  private isWritten({ literal }: FeatureStep): boolean {
    return literal !== undefined && !/^\d+$/.test(literal) && this.code.includes(literal);
  }
}
