/** Holds each query of a callback to the templates that its other queries have shown the new pages to have. */
import type { Page } from '../../../document/page/page.js';
import { groupBy } from '../../../util/group-by.js';
import { readAt } from './candidates.js';
import { type Finding, mean, type QueryEvidence, type QueryFix, type QueryPlace } from './evidence.js';
import { ResultReader } from './reader.js';
import { buildTest, examineValueQuery } from './value-query.js';

/** A field belongs to some templates only, if its absence from another is less likely than this to be an accident. */
const ACCIDENT = 0.02;
const TEXTS_TRIED = 4;

type Template = ReadonlySet<Page>;

/** The pages that each selector of a list serves. */
function divide({ evidence: { query, places }, fix }: Finding): Template[] {
  const reader = new ResultReader(query);
  const served = groupBy(places, (place) => fix?.parts?.findIndex((part) => reader.run(part, place).length > 0) ?? -1);
  served.delete(-1);
  return Array.from(served.values(), (own) => new Set(own.map(({ page }) => page)));
}

/** Whether each of some sets of pages lies within a template of its own. */
function fitsTemplates(division: readonly Template[], templates: readonly Template[]): boolean {
  const homes = division.map((pages) => templates.find((template) => [...pages].every((page) => template.has(page))));
  return !homes.includes(undefined) && new Set(homes).size === homes.length;
}

/**
 * The way of dividing the pages that most lists fit, and then any other that several do. A page's frame may vary apart
 * from its product block.
 */
function findDivisions(findings: readonly Finding[]): Template[][] {
  let left = findings.map(divide).filter(({ length }) => length > 1);
  const found: Template[][] = [];
  while (left.length > 0) {
    const votes = left.map((templates) => left.filter((each) => fitsTemplates(each, templates)).length);
    const most = Math.max(...votes);
    if (most < 2 && found.length > 0) break;
    const best = left[votes.indexOf(most)];
    found.push(best);
    left = left.filter((each) => !fitsTemplates(each, best));
  }
  return found;
}

/** Whether the old pages show that a template's pages never have the field, as only books have an ISBN. */
function isAbsentFrom(template: Template, { query, examples }: QueryEvidence): boolean {
  const reader = new ResultReader(query);
  const [own, others] = [true, false].map((isOwn) =>
    examples
      .filter(({ after }) => (after !== undefined && template.has(after.page)) === isOwn)
      .map((example) => Number(reader.readOldValues(example).length > 0)),
  );
  return !own.includes(1) && (1 - mean(others)) ** own.length < ACCIDENT;
}

/** The fix that the template's pages give by themselves. */
function searchTemplate(template: Template, { query, examples, places }: QueryEvidence): QueryFix | undefined {
  const isOwn = (place: QueryPlace | undefined): boolean => place !== undefined && template.has(place.page);
  return examineValueQuery({
    query,
    examples: examples.map((example) => (isOwn(example.after) ? example : { ...example, after: undefined })),
    places: places.filter(isOwn),
  }).fix;
}

/** Adds a selector for a template to a fix, if one leaves the results on the other pages of `evidence` as they are. */
function extend(
  fix: QueryFix,
  part: QueryFix,
  template: Template,
  { query, places }: QueryEvidence,
): QueryFix | undefined {
  const reader = new ResultReader(query);
  const [paths, others] = [fix, part].map(({ texts }) =>
    texts.slice(0, TEXTS_TRIED).map((text) => reader.unwrap(text)),
  );
  for (const path of paths)
    for (const other of others) {
      const list = path === other ? path : reader.join([path, other]);
      const holds = (place: QueryPlace): boolean =>
        reader.run(list, place).join() === reader.run(template.has(place.page) ? other : path, place).join();
      const weakerBasis = fix.weakerBasis ?? part.weakerBasis;
      const agreement = Math.min(fix.agreement, part.agreement);
      if (places.every(holds)) return { texts: [reader.wrap(list)], notations: [], agreement, weakerBasis };
    }
  return undefined;
}

/** A list with one selector for each template. */
function searchEach(templates: readonly Template[], evidence: QueryEvidence): QueryFix | undefined {
  let fix: QueryFix | undefined;
  for (const [at, template] of templates.entries()) {
    const part = searchTemplate(template, evidence);
    if (part === undefined || part.parts !== undefined) return undefined;
    const places = evidence.places.filter(({ page }) => !templates.slice(at + 1).some((each) => each.has(page)));
    fix = fix === undefined ? part : extend(fix, part, template, { ...evidence, places });
    if (fix === undefined) return undefined;
  }
  return fix;
}

function listEmpty({ query, places }: QueryEvidence, { texts: [text] }: QueryFix): QueryPlace[] {
  const reader = new ResultReader(query);
  return places.filter((place) => readAt(reader, reader.unwrap(text), place).values.length === 0);
}

/** A value that every old page had, and that many new ones lack, is more likely in a template that the fix misses. */
function listGaps(evidence: QueryEvidence, fix: QueryFix): QueryPlace[] {
  const { query, examples, places } = evidence;
  const reader = new ResultReader(query);
  const wasAlwaysThere = mean(examples.map((example) => Number(reader.readOldValues(example).length > 0))) >= 0.95;
  const empty = wasAlwaysThere ? listEmpty(evidence, fix) : [];
  return empty.length >= places.length / 10 ? empty : [];
}

function refuse(
  { evidence, problem }: Finding,
  { texts: [suggestion] }: QueryFix,
  empty: readonly QueryPlace[],
): Finding {
  const reason = `The new pages have several templates, and the best selector finds nothing on ${empty.length} pages such as ${empty[0].page.url}.`;
  const accepts = buildTest(evidence, new ResultReader(evidence.query).current);
  return { evidence, problem, refusal: { status: 'ambiguous', reason, suggestion }, accepts };
}

function coverTemplates(finding: Finding, divisions: readonly Template[][]): Finding {
  const { evidence, problem, refusal } = finding;
  if (divisions.length === 0) return finding;
  // A list that divides the pages in another way than the other queries do may be right by luck.
  const isDoubtful = refusal?.status === 'ambiguous' || !fitsTemplates(divide(finding), divisions[0]);
  let fix: QueryFix | undefined;
  if (isDoubtful) for (const templates of divisions) fix ??= searchEach(templates, evidence);
  fix ??= finding.fix;
  if (fix === undefined) return finding;
  for (const template of divisions.flat()) {
    const places = evidence.places.filter(({ page }) => template.has(page));
    const isServed = listEmpty({ ...evidence, places }, fix).length < places.length;
    if (places.length === 0 || isServed || isAbsentFrom(template, evidence)) continue;
    const part = searchTemplate(template, evidence);
    const longer: QueryFix | undefined = part && extend(fix, part, template, evidence);
    if (longer === undefined) return refuse(finding, fix, places);
    fix = longer;
  }
  const gaps = listGaps(evidence, fix);
  if (gaps.length > 0) return refuse(finding, fix, gaps);
  const path = new ResultReader(evidence.query).unwrap(fix.texts[0]);
  return fix === finding.fix ? finding : { evidence, problem, fix, accepts: buildTest(evidence, path) };
}

/** A fix that misses a template gets a selector for it, or is refused. */
export function checkTemplates(findings: readonly Finding[]): Finding[] {
  const isOnPage = ({ evidence: { query } }: Finding): boolean =>
    query.parent === undefined && query.children.size === 0 && /^(?:css|xpath)$/.test(query.method);
  const byCallback = groupBy(findings.filter(isOnPage), ({ evidence }) => evidence.query.callback);
  const divisions = new Map(Array.from(byCallback, ([callback, own]) => [callback, findDivisions(own)]));
  return findings.map((finding) =>
    isOnPage(finding) ? coverTemplates(finding, divisions.get(finding.evidence.query.callback) ?? []) : finding,
  );
}
