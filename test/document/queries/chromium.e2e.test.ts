// Generated queries on generated pages, beside Chromium. QUERY_PAGES and QUERY_SEED make a longer or another run.
// A long one meets the last two departures of docs/reference/queries.md, in about one XPath in 10,000.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { closestCss, matchesCss, selectCss, selectFirstCss } from '../../../src/document/css/select.js';
import { parseHtml } from '../../../src/document/html/parser.js';
import { outerHtml } from '../../../src/document/html/serializer.js';
import { isAttributeRef, stringValue } from '../../../src/document/tree/node-ref.js';
import { Source } from '../../../src/document/tree/source.js';
import { evaluateXPath } from '../../../src/document/xpath/evaluate.js';
import { parseXPath } from '../../../src/document/xpath/parser.js';
import { QueryError } from '../../../src/util/errors.js';
import { launchChromium } from '../../support/chromium.js';
import { describeWithChromium } from '../../support/needs.js';
import { damage, makePage, makeRandom, makeSelector, makeStateSelector, makeXPath } from './generate.js';

const PAGES = Number(process.env.QUERY_PAGES ?? 60);
const SEED = Number(process.env.QUERY_SEED ?? 1);
const QUERIES_PER_PAGE = 40;

/** Runs in the browser. Nodes are named by their place in document order, as weir numbers them. */
function askBrowser(json) {
  const { html, asks } = JSON.parse(json);
  const doc = new DOMParser().parseFromString(html, 'text/html');
  const nodes = [doc];
  for (const walker = doc.createTreeWalker(doc); walker.nextNode();) nodes.push(walker.currentNode);
  const ids = new Map(nodes.map((node, id) => [node, id]));
  const name = (node) => (node === null ? -1 : (ids.get(node) ?? `${ids.get(node.ownerElement)}@${node.value}`));
  const evaluate = (query, from) => {
    const result = doc.evaluate(query, from);
    if (result.resultType === XPathResult.NUMBER_TYPE) return String(result.numberValue);
    if (result.resultType === XPathResult.STRING_TYPE) return result.stringValue;
    if (result.resultType === XPathResult.BOOLEAN_TYPE) return String(result.booleanValue);
    const sorted = doc.evaluate(query, from, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: sorted.snapshotLength }, (_, index) => sorted.snapshotItem(index));
  };
  const place = (node) =>
    ids.get(node) ?? ids.get(node.ownerElement) + ([...node.ownerElement.attributes].indexOf(node) + 1) / 100;
  const unite = (sets) => [...new Set(sets.flat())].sort((a, b) => place(a) - place(b)).map(name);
  const answer = ({ how, query, from }) => {
    const starts = from.map((id) => nodes[id]);
    if (how === 'matches') return starts.map((start) => start.matches(query));
    if (how === 'closest') return starts.map((start) => name(start.closest(query)));
    if (how === 'first') return starts.map((start) => name(start.querySelector(query)));
    if (how === 'select') return unite(starts.map((start) => [...start.querySelectorAll(query)]));
    const values = starts.map((start) => evaluate(query, start));
    return Array.isArray(values[0]) ? unite(values) : values;
  };
  const answers = asks.map((ask) => {
    try {
      return answer(ask);
    } catch {
      return 'error';
    }
  });
  return JSON.stringify({ outer: doc.documentElement.outerHTML, answers });
}

function askWeir(tree, { how, query, from }) {
  const name = (ref) => (typeof ref === 'number' && isAttributeRef(ref) ? `${ref | 0}@${stringValue(tree, ref)}` : ref);
  try {
    if (how === 'matches') return from.map((start) => matchesCss(tree, start, query));
    if (how === 'closest') return from.map((start) => closestCss(tree, start, query));
    if (how === 'first') return from.map((start) => selectFirstCss(tree, [start], query));
    return how === 'select' ? selectCss(tree, from, query) : evaluateXPath(tree, from, query).map(name);
  } catch (error) {
    if (error instanceof QueryError) return 'error';
    throw error;
  }
}

/** The document, one element, or many. A template is left out, because weir searches its content. */
function chooseStarts(random, tree, mayBeDocument) {
  if (mayBeDocument && random.below(2) === 0) return [0];
  const elements = selectCss(tree, [0], ':not(template)');
  return random.below(2) === 0
    ? [random.pick(elements)]
    : elements.filter((_, index) => index === 0 || random.below(3) === 0);
}

/** docs/reference/queries.md: a query may start with a combinator, :lang() takes a list, and one that is cut short is an error. */
function isSelectorRule({ query }, ours, theirs) {
  if (theirs === 'error') return /(?:^|,) *[>+~]|:lang\([^)]*[,'"]/.test(query);
  const count = (pattern) => query.split(pattern).length - 1;
  return (
    ours === 'error' &&
    (count('(') > count(')') || count('[') > count(']') || count(/["']/) % 2 === 1 || query.includes('/*'))
  );
}

/** docs/reference/queries.md: a wrong type is an error even where evaluation would never reach it. */
function isXPathRule({ query }, ours) {
  return ours === 'error' && /expected nodes/.test(errorOf(() => parseXPath(query)));
}

/** A page in a browser ties a control to a form that the parser has closed, as weir does. DOMParser doesn't. */
function hasFormOutsideAncestors(_ask, _ours, _theirs, tree) {
  const isOutside = (form, node) => form !== -1 && !(form < node && node < tree.end(form));
  return selectCss(tree, [0], '*').some((node) => isOutside(tree.parsedForm(node), node));
}

function errorOf(call) {
  try {
    call();
    return '';
  } catch (error) {
    return error.message;
  }
}

describeWithChromium('generated queries', () => {
  let browser;
  let tab;
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await browser.newPage();
  }, 60_000);
  afterAll(() => browser.close());

  async function expectAgreement(flavour, makeAsk, isDocumented = (..._args) => false) {
    const differences = [];
    let [compared, nonEmpty] = [0, 0];
    for (let page = 0; page < PAGES; page++) {
      const random = makeRandom(SEED * 1_000_003 + page * 7919);
      const html = makePage(random, flavour);
      const tree = parseHtml(Source.fromString(html));
      const asks = Array.from({ length: QUERIES_PER_PAGE }, () => makeAsk(random, tree));
      const { outer, answers } = JSON.parse(await tab.evaluate(askBrowser, JSON.stringify({ html, asks })));
      if (outer !== outerHtml(tree, tree.firstElementChild(0))) continue;
      asks.forEach((ask, index) => {
        const [ours, theirs] = [askWeir(tree, ask), answers[index]];
        compared++;
        if (ours !== 'error' && ours.some((value) => value !== false && value !== -1)) nonEmpty++;
        if (JSON.stringify(ours) === JSON.stringify(theirs) || isDocumented(ask, ours, theirs, tree)) return;
        const odd = Array.isArray(ours) && [...ours, ...theirs].find((id) => ours.includes(id) !== theirs.includes(id));
        const node = Number.isInteger(odd) && odd > 0 ? outerHtml(tree, odd).slice(0, 120) : '';
        differences.push({ ...ask, ours, theirs, node, html });
      });
    }
    expect(differences.toSorted((a, b) => a.query.length - b.query.length).slice(0, 3)).toEqual([]);
    expect(compared).toBeGreaterThan(PAGES * QUERIES_PER_PAGE * 0.9);
    expect(nonEmpty).toBeGreaterThan(compared / 40);
  }

  const askSelector = (random, tree) => {
    const how = random.pick(['select', 'select', 'select', 'first', 'matches', 'closest']);
    return { how, query: makeSelector(random), from: chooseStarts(random, tree, how === 'select' || how === 'first') };
  };
  const askXPath = (random, tree) => ({
    how: 'xpath',
    query: makeXPath(random),
    from: chooseStarts(random, tree, true),
  });
  const damaged = (makeAsk) => (random, tree) => {
    const ask = makeAsk(random, tree);
    return { ...ask, query: damage(random, ask.query) };
  };
  const timeout = 30_000 + PAGES * 500;

  it('selects what Chromium selects', { timeout }, () => expectAgreement('plain', askSelector));
  it('selects what Chromium selects in SVG and MathML', { timeout }, () => expectAgreement('foreign', askSelector));
  it('finds the form states that Chromium finds', { timeout }, () =>
    expectAgreement(
      'forms',
      (random) => ({ how: 'select', query: makeStateSelector(random), from: [0] }),
      hasFormOutsideAncestors,
    ),
  );
  it('refuses the selectors that Chromium refuses', { timeout }, () =>
    expectAgreement('plain', damaged(askSelector), isSelectorRule),
  );
  it('evaluates XPath as Chromium does', { timeout }, () => expectAgreement('plain', askXPath));
  it('refuses the XPath that Chromium refuses', { timeout }, () =>
    expectAgreement('plain', damaged(askXPath), isXPathRule),
  );
});
