// Checks the built parser against itself and against Chromium.
import { isUtf8 } from 'node:buffer';
import { parseHtml } from '../../build/document/html/parser.js';
import { outerHtml } from '../../build/document/html/serializer.js';
import { Namespace, NodeKind, NONE } from '../../build/document/tree/layout.js';
import { Source } from '../../build/document/tree/source.js';

const NAMESPACES = { svg: Namespace.Svg, math: Namespace.MathMl };

function parseOn(scanPath, { bytes, scripting, fragment }) {
  const source = isUtf8(bytes) ? Source.fromUtf8(bytes) : Source.fromString(bytes.toString());
  const context = fragment && { name: fragment, namespace: NAMESPACES[fragment] ?? Namespace.Html };
  return parseHtml(source, { scanPath, scripting, context });
}

/** Everything in a tree, with each node's extent, as one string. */
function describe(tree, root = 0) {
  let text = root === 0 && tree.facts.quirks ? 'quirks' : '';
  const ancestors = [root];
  for (let node = root + 1; node < tree.end(root); node++) {
    while (tree.end(ancestors.at(-1)) <= node) ancestors.pop();
    if (tree.parent(node) !== ancestors.at(-1)) throw new Error(`Node ${node} has the wrong parent.`);
    ancestors.push(node);
    text += `\n${tree.end(node) - node} `;
    if (tree.isElement(node)) {
      text += `<${tree.namespace(node)}:${tree.tagName(node)}`;
      for (let at = tree.firstAttribute(node); at !== NONE; at = tree.nextAttribute(at)) {
        text += ` ${tree.attributeName(node, at)}=${JSON.stringify(tree.attributeValue(at))}`;
      }
      if (tree.templateContent(node) !== NONE) text += `{${describe(tree, tree.templateContent(node))}}`;
    } else if (tree.kind(node) === NodeKind.Doctype) {
      text += `doctype ${tree.facts.doctype.name ?? ''}`;
    } else {
      text += (tree.kind(node) === NodeKind.Comment ? '!' : '') + JSON.stringify(tree.data(node));
    }
  }
  return text;
}

export function describeWithWeir(input, scanPath = 'simd') {
  return describe(parseOn(scanPath, input));
}

/** What is wrong with the parse of an input, if anything: a crash, or two scan paths that disagree. */
export function faultIn(input) {
  try {
    const tree = parseOn('simd', input);
    const plain = parseOn('plain', input);
    if (describe(tree) !== describe(plain)) return 'the scan paths give different trees';
    for (let node = 0; node < tree.size; node++) {
      if (tree.parsedForm(node) !== plain.parsedForm(node)) return 'the scan paths give different form owners';
    }
    outerHtml(tree, tree.size - 1);
    return undefined;
  } catch (error) {
    return error.stack;
  }
}

/** Runs in the browser, and gives what `describe` gives. A DOMParser's document has scripting off and loads nothing. */
function describeInBrowser(inputs) {
  const namespaces = [
    'http://www.w3.org/1999/xhtml',
    'http://www.w3.org/2000/svg',
    'http://www.w3.org/1998/Math/MathML',
  ];
  const linesOf = (parent) => {
    const lines = [];
    for (const node of parent.childNodes) {
      const inner = linesOf(node);
      let label = (node.nodeType === 8 ? '!' : '') + JSON.stringify(node.data);
      if (node.nodeType === 10) label = `doctype ${node.name}`;
      if (node.nodeType === 1) {
        label = `<${namespaces.indexOf(node.namespaceURI)}:${node.localName}`;
        for (const { name, value } of node.attributes) label += ` ${name}=${JSON.stringify(value)}`;
        if (node instanceof HTMLTemplateElement) label += `{${textOf(node.content)}}`;
      }
      lines.push(`\n${inner.length + 1} ${label}`, ...inner);
    }
    return lines;
  };
  const textOf = (parent) => linesOf(parent).join('');
  const inert = new DOMParser().parseFromString('<!doctype html>', 'text/html');
  return inputs.map(({ html, fragment }) => {
    if (fragment === undefined) {
      const parsed = new DOMParser().parseFromString(html, 'text/html');
      return (parsed.compatMode === 'BackCompat' ? 'quirks' : '') + textOf(parsed);
    }
    const context = inert.createElementNS(namespaces[['svg', 'math'].indexOf(fragment) + 1], fragment);
    context.innerHTML = html;
    return textOf(context.content ?? context);
  });
}

export function describeWithChromium(tab, inputs) {
  return tab.evaluate(
    describeInBrowser,
    inputs.map(({ bytes, fragment }) => ({ html: bytes.toString(), fragment })),
  );
}

/** Cuts an input down for as long as `stillFails` holds. It is given many candidates, and says which fail. */
export async function shrink(input, stillFails) {
  let pieces = input.bytes.toString().match(/<[^<>]{0,200}>|[^<]{1,2000}|</g) ?? [];
  for (const byCharacter of [false, true]) {
    if (byCharacter && pieces.join('').length < 400) pieces = Array.from(pieces.join(''));
    for (let size = Math.ceil(pieces.length / 2); size >= 1;) {
      const cuts = Array.from({ length: Math.ceil(pieces.length / size) }, (_, index) =>
        pieces.toSpliced(index * size, size),
      );
      const failing = (await stillFails(cuts.map((cut) => ({ ...input, bytes: Buffer.from(cut.join('')) })))).indexOf(
        true,
      );
      if (failing === -1) size >>= 1;
      else pieces = cuts[failing];
    }
  }
  return { ...input, bytes: Buffer.from(pieces.join('')) };
}
