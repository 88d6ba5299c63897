// The parsers under test. Each goes from bytes to a finished tree, and can list that tree for comparison.
import { spawnSync } from 'node:child_process';
import { parseDocument } from 'htmlparser2';
import { parse as parseWithNodeHtmlParser } from 'node-html-parser';
import { parse as parseWithParse5 } from 'parse5';
import { NodeKind, NONE } from '../../build/document/tree/layout.js';
import { parse } from '../../dist/index.js';

/** weir builds the tree on the first query, so this asks for the tree itself. */
export function parseWithWeir(bytes) {
  return parse(bytes, { contentType: 'text/html; charset=utf-8' }).tree;
}

/** A tree's elements, attributes and text as one string. `read` gives a node's text, or its tag and children. */
function outline(root, read) {
  const parts = [];
  const pending = [root];
  while (pending.length > 0) {
    const node = pending.pop();
    const { text, tag, attributes = [], children = [] } = typeof node === 'string' ? { text: node } : read(node);
    parts.push(tag ? `<${tag.toLowerCase()} ${attributes.toSorted().join('\0')}>` : (text ?? ''));
    if (tag) pending.push('</>');
    for (const child of children.toReversed()) pending.push(child);
  }
  return parts.join('');
}

function readWeirNode(tree, node) {
  if (tree.kind(node) === NodeKind.Text) return { text: tree.data(node) };
  const children = [];
  const content = tree.templateContent(node) === NONE ? node : tree.templateContent(node);
  for (let child = tree.firstChild(content); child !== NONE; child = tree.nextSibling(child)) children.push(child);
  if (!tree.isElement(node)) return { children };
  const attributes = [];
  for (let at = tree.firstAttribute(node); at !== NONE; at = tree.nextAttribute(at))
    attributes.push(tree.attributeValue(at));
  return { tag: tree.tagName(node), attributes, children };
}

export const ENGINES = [
  { name: 'weir', parse: parseWithWeir, outline: (tree) => outline(0, (node) => readWeirNode(tree, node)) },
  {
    name: 'parse5',
    parse: (bytes) => parseWithParse5(bytes.toString(), { scriptingEnabled: false }),
    outline: (document) =>
      outline(document, (node) => ({
        text: node.value,
        tag: node.tagName,
        attributes: node.attrs?.map(({ value }) => value),
        children: (node.content ?? node).childNodes,
      })),
  },
  {
    name: 'htmlparser2',
    parse: (bytes) => parseDocument(bytes.toString()),
    outline: (document) =>
      outline(document, (node) => ({
        text: node.type === 'text' ? node.data : undefined,
        tag: node.attribs && node.name,
        attributes: Object.values(node.attribs ?? {}),
        children: node.children,
      })),
  },
  {
    name: 'node-html-parser',
    parse: (bytes) => parseWithNodeHtmlParser(bytes.toString()),
    outline: (root) =>
      outline(root, (node) => ({
        text: node.nodeType === 3 ? node.text : undefined,
        tag: node.rawTagName,
        attributes: Object.values(node.attributes ?? {}),
        children: node.childNodes,
      })),
  },
];

const ROUND_MS = 300;

/** The mean milliseconds for each page. Pages take turns, so that the CPU can't learn one page's branches by heart. */
export function timeInProcess(engine, pages, budgetMs = ROUND_MS) {
  // An untimed pass lets the caches and the heap settle after the engine before.
  for (const { bytes } of pages) engine.parse(bytes);
  const totals = pages.map(() => 0);
  const start = performance.now();
  let passes = 0;
  for (; passes === 0 || performance.now() - start < budgetMs; passes++) {
    pages.forEach(({ bytes }, index) => {
      const before = performance.now();
      engine.parse(bytes);
      totals[index] += performance.now() - before;
    });
  }
  return totals.map((total) => total / passes);
}

/** Without these, glibc gives memory back after each page, and page faults make a C parser up to 3 times slower. */
const KEEP_MEMORY = {
  MALLOC_TRIM_THRESHOLD_: '2000000000',
  MALLOC_MMAP_THRESHOLD_: '2000000000',
  MALLOC_TOP_PAD_: '268435456',
};

/** An outside parser gets the files as arguments, and prints a line for each: the milliseconds of one parse. */
export function timeExternal({ name, command }, pages) {
  const { status, stdout } = spawnSync('sh', ['-c', `${command} "$@"`, name, ...pages.map(({ file }) => file)], {
    env: { ...KEEP_MEMORY, ...process.env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const times = stdout.trim().split('\n').map(Number);
  if (status === 0 && times.length === pages.length && times.every((time) => time > 0)) return times;
  throw new Error(`${name} should print ${pages.length} lines, each the milliseconds that one file takes to parse.`);
}
