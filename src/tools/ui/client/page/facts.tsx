/** What a response was, beside how it looks. */
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ResponseView } from '../../../inspect/views.js';
import { useAnswer } from '../ask.js';
import { time } from '../format.js';
import { Await, Notice } from '../parts.js';

const BLOCK_LENGTH = 6000;
/** Only for colour, so these need not agree with the parser. */
const TAG = /(<[!/]?[a-zA-Z][^<>]*>)/;
const QUOTED = /("[^"]*")/;

/** The browser lays out only the blocks that are in view. Each ends with a line if it can, or else before a tag. */
function splitIntoBlocks(text: string): string[] {
  const blocks: string[] = [];
  for (let start = 0; start < text.length;) {
    const most = text.slice(start, start + BLOCK_LENGTH);
    const cuts =
      most.length < BLOCK_LENGTH
        ? []
        : [most.lastIndexOf('\n') + 1, most.lastIndexOf('<'), most.search(/[\ud800-\udbff]$/)];
    const block = most.slice(
      0,
      cuts.find((cut) => cut > 0),
    );
    blocks.push(block);
    start += block.length;
  }
  return blocks;
}

function colourTag(tag: string): JSX.Element {
  return <span>{tag.split(QUOTED).map((piece, at) => (at % 2 === 0 ? piece : <span>{piece}</span>))}</span>;
}

function SourceText({ text }: { readonly text: string }): JSX.Element {
  return useMemo(
    () => (
      <pre class="source mono">
        {splitIntoBlocks(text).map((block) => (
          <div>{block.split(TAG).map((piece, at) => (at % 2 === 0 ? piece : colourTag(piece)))}</div>
        ))}
      </pre>
    ),
    [text],
  );
}

export function Source(where: { readonly run: number; readonly position: number }): JSX.Element {
  return (
    <Await reply={useAnswer('source', { ...where })} doing="Reading the source">
      {({ text, isCut, isMasked }) => (
        <>
          {(isCut || isMasked) && (
            <Notice>
              <p>
                {isCut && 'This is only the start. '}
                {isMasked && 'What looks like a secret is masked. '}
                <code>weir cache show URL --raw</code> prints the body as it came.
              </p>
            </Notice>
          )}
          {text === '' ? <p class="dim">The body is empty.</p> : <SourceText text={text} />}
        </>
      )}
    </Await>
  );
}

function Facts({
  facts,
  isCode = false,
}: {
  readonly facts: ResponseView['headers'];
  readonly isCode?: boolean;
}): JSX.Element {
  return (
    <dl class={isCode ? 'facts mono' : 'facts'}>
      {facts.map(([label, value]) => (
        <>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

export function Headers({ response }: { readonly response: ResponseView }): JSX.Element {
  return (
    <>
      <h3>
        HTTP {response.status}, fetched {time(response.fetchedAt)}
      </h3>
      <Facts facts={response.headers} isCode />
    </>
  );
}

export function Encoding({ response: { encoding, warnings } }: { readonly response: ResponseView }): JSX.Element {
  if (encoding.length === 0) return <p class="dim">The body is not text, so it has no encoding.</p>;
  return (
    <>
      {warnings.map((warning) => (
        <Notice tone="warn">{warning}</Notice>
      ))}
      <Facts facts={encoding} />
    </>
  );
}
