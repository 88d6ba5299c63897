/** Shows a stored page in a frame that runs no script and loads nothing. Its elements are made one by one, never parsed. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { FrameContent, QueryLanguage } from '../../../inspect/views.js';
import { useAnswer } from '../ask.js';
import { count } from '../format.js';
import { handleKey } from '../keys.js';
import { Await, Empty } from '../parts.js';

const SVG = 'http://www.w3.org/2000/svg';
const NO_NODES: readonly number[] = [];

/** The frame's elements, and the ids that they have in weir's tree. */
interface Drawing {
  readonly elements: Map<number, Element>;
  readonly ids: Map<Element, number>;
}

function draw(document: Document, { nodes }: FrameContent, hasStyles: boolean): Drawing {
  const drawing: Drawing = { elements: new Map(), ids: new Map() };
  const root = document.documentElement;
  const content = document.createDocumentFragment();
  const made: Node[] = [];
  for (const name of root.getAttributeNames()) root.removeAttribute(name);
  for (const node of nodes) {
    const parent = node.parent === 0 ? content : made[node.parent];
    if ('text' in node) {
      made.push(parent.appendChild(document.createTextNode(node.text)));
      continue;
    }
    const tag = node.tag === 'style' && !hasStyles ? 'template' : node.tag;
    const element =
      node.parent === -1 ? root : node.isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
    for (const [name, value] of node.attributes)
      if (hasStyles || (name !== 'style' && name !== 'hidden')) element.setAttribute(name, value);
    made.push(element === root ? root : parent.appendChild(element));
    if (node.id === -1) continue;
    drawing.elements.set(node.id, element);
    drawing.ids.set(element, node.id);
  }
  // The frame's own head comes first, and stays.
  while (document.head.nextSibling !== null) document.head.nextSibling.remove();
  root.append(content);
  root.scrollTo(0, 0);
  return drawing;
}

function findDrawn({ ids }: Drawing, target: EventTarget | null): Element | null {
  // The frame has classes of its own, so instanceof can't tell.
  let element = target as Element | null;
  while (element !== null && !ids.has(element)) element = element.parentElement ?? null;
  return element;
}

function reveal(element: Element): void {
  const view = element.ownerDocument.defaultView;
  const { top, bottom } = element.getBoundingClientRect();
  // scrollIntoView() would move the inspector's own page too.
  if (view !== null && (top < 0 || bottom > view.innerHeight)) view.scrollBy(0, top - view.innerHeight / 3);
}

interface FrameProps {
  readonly content: FrameContent;
  readonly highlights: readonly number[] | undefined;
  /** The node to scroll to, in place of the first highlight. */
  readonly focus?: number;
  readonly onPick?: (node: number) => void;
}

export function Frame({ content, highlights = NO_NODES, focus, onPick }: FrameProps): JSX.Element {
  const [frame, setFrame] = useState<Document | null>(null);
  const [hasStyles, setHasStyles] = useState(true);
  const drawing = useMemo(() => frame && draw(frame, content, hasStyles), [frame, content, hasStyles]);
  const [unseen, setUnseen] = useState(0);

  useEffect(() => {
    if (frame === null || drawing === null) return undefined;
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    let hovered: Element | null = null;
    const hover = (element: Element | null): void => {
      hovered?.removeAttribute('data-weir-hover');
      (hovered = element)?.setAttribute('data-weir-hover', '');
    };
    const pick = ({ target }: MouseEvent): void => {
      const element = findDrawn(drawing, target);
      const node = element === null ? undefined : drawing.ids.get(element);
      if (node !== undefined) onPick?.(node);
    };
    for (const type of ['click', 'auxclick', 'dragstart', 'beforeinput'])
      frame.addEventListener(type, (event) => event.preventDefault(), options);
    frame.addEventListener('keydown', handleKey, options);
    frame.addEventListener('click', pick, options);
    if (onPick !== undefined)
      frame.addEventListener('mouseover', ({ target }) => hover(findDrawn(drawing, target)), options);
    frame.addEventListener('mouseout', () => hover(null), options);
    return () => (listening.abort(), hover(null));
  }, [drawing, onPick]);

  useEffect(() => {
    const marked = highlights.flatMap((node) => drawing?.elements.get(node) ?? []);
    for (const element of marked) element.setAttribute('data-weir-match', '');
    const seen = marked.filter((element) => element.checkVisibility());
    setUnseen(drawing === null ? 0 : highlights.length - seen.length);
    const target = focus !== undefined && highlights.includes(focus) ? drawing?.elements.get(focus) : seen.at(0);
    if (target !== undefined) reveal(target);
    return () => marked.forEach((element) => element.removeAttribute('data-weir-match'));
  }, [drawing, highlights, focus]);

  const notes = [
    unseen > 0 && `${count(unseen, 'match')} can't be seen here`,
    content.isCut && 'Only the start is shown',
    content.missingStyles > 0 && `${count(content.missingStyles, 'style sheet')} not loaded`,
    content.format === 'html'
      ? 'No scripts, no network'
      : `Shown as ${{ xml: 'XML', json: 'JSON', text: 'text', binary: 'bytes' }[content.format]}`,
  ];
  return (
    <>
      <iframe
        title="The stored page"
        src="/frame"
        tabindex={-1}
        sandbox="allow-same-origin"
        onLoad={({ currentTarget }) => setFrame(currentTarget.contentDocument)}
      />
      <footer class="spread dim">
        <span class="clipped">{notes.filter((note) => note !== false).join(' · ')}</span>
        {content.format === 'html' && (
          <label title="Turn them off to see what the page hides or covers">
            <input
              type="checkbox"
              checked={hasStyles}
              onChange={({ currentTarget }) => setHasStyles(currentTarget.checked)}
            />
            Styles
          </label>
        )}
      </footer>
    </>
  );
}

interface CopyProps {
  readonly run: number;
  readonly position: number;
  readonly query: string | undefined;
  readonly language: QueryLanguage | undefined;
  /** Its caption. */
  readonly children: ComponentChildren;
}

/** A page beside another, with a query's matches. */
export function StoredCopy({ run, position, query, language, children }: CopyProps): JSX.Element {
  const page = useAnswer('page', { run, position });
  const matches = useAnswer('matches', query ? { run, position, query, language } : null).value;
  return (
    <section class="frame">
      <header>
        {children}
        {matches !== undefined && <span class="dim fixed">{count(matches.count, 'match')}</span>}
      </header>
      <Await reply={page} doing="Reading the page">
        {({ response }) =>
          typeof response === 'string' ? (
            <Empty title={response} />
          ) : (
            <Frame content={response.frame} highlights={matches?.nodes} />
          )
        }
      </Await>
    </section>
  );
}
