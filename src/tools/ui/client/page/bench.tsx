/** The selector bench. weir's engine answers every query, and the browser's never. */
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ElementChoices, PageView, QueryLanguage, QueryMatches } from '../../../inspect/views.js';
import { amend, go, pageAddress, readQuery } from '../address.js';
import { type Reply, useAnswer } from '../ask.js';
import { count, figure, quote } from '../format.js';
import { Await, Badge, CopyButton, Empty } from '../parts.js';
import { Coverage } from './coverage.js';

interface BenchProps {
  readonly run: number;
  readonly position: number;
  readonly page: PageView;
  readonly query: string | undefined;
  readonly language: QueryLanguage | undefined;
  readonly matches: Reply<QueryMatches>;
  readonly onFocus: (node: number) => void;
  readonly onPick: (node: number) => void;
}

function Suggestions({
  choices,
  query,
  onPick,
}: Pick<BenchProps, 'query' | 'onPick'> & { readonly choices: ElementChoices }): JSX.Element {
  const { path, suggestions, sampledPages } = choices;
  return (
    <section aria-label="Suggestions">
      <nav class="path mono" aria-label="Elements around it">
        {path.map(({ node, label }, at) => (
          <button class="quiet" aria-current={at === path.length - 1} onClick={() => onPick(node)}>
            {label}
          </button>
        ))}
      </nav>
      {suggestions.length === 0 && <p class="dim">No selector was found for this element. Try one around it.</p>}
      <div class="choices">
        {suggestions.map((each) => (
          <a
            class="choice spread"
            href={amend({ query: each.query })}
            aria-current={each.query === query}
            title={each.value}
            data-row
          >
            <code class="grow">{each.query}</code>
            {each.isBrittle && <Badge tone="warn">brittle</Badge>}
            {each.matches > 1 && <Badge>{count(each.matches, 'match')}</Badge>}
            <span class="dim fixed" title="Of a sample of this callback's pages">
              {each.pagesMatched}/{count(sampledPages, 'page')}
            </span>
          </a>
        ))}
      </div>
    </section>
  );
}

function Matches({ matches, onFocus }: Pick<BenchProps, 'onFocus'> & { readonly matches: QueryMatches }): JSX.Element {
  const { count: amount, results, hints } = matches;
  return (
    <section aria-label="On this page">
      <h3>
        {amount === 0 ? 'No match' : count(amount, 'match')} on this page
        {results.length < amount && `, of which the first ${results.length}`}
      </h3>
      <ol class="values results">
        {results.map(({ node, text }) => (
          <li>
            <button class="quiet mono clipped" title={text} onClick={() => node !== null && onFocus(node)}>
              <bdi>{/\S/.test(text) ? text : JSON.stringify(text)}</bdi>
            </button>
          </li>
        ))}
      </ol>
      {hints.map(({ message, fix }) => (
        <p>
          {message}{' '}
          {fix !== undefined && (
            <a href={amend({ query: fix, node: null })}>
              Try <code>{fix}</code>
            </a>
          )}
        </p>
      ))}
    </section>
  );
}

export function Bench({ run, position, page, query, language, matches, onFocus, onPick }: BenchProps): JSX.Element {
  const { node, query: typed = '' } = readQuery();
  const { callback, response } = page;
  const choices = useAnswer('suggestions', node === undefined ? null : { run, position, node, language });
  const coverage = useAnswer('coverage', query === undefined ? null : { run, callback, query, language }, {
    keepsLast: true,
  });
  const callbacks = useAnswer('callbacks', { run }).value ?? [];
  const box = useRef<HTMLTextAreaElement>(null);
  const best = choices.value?.suggestions.at(0)?.query;
  useEffect(() => {
    if (best !== undefined && query === undefined) go(amend({ query: best }), 'replace');
  }, [best, query]);
  useEffect(() => {
    if (query === undefined && node === undefined) box.current?.focus();
  }, []);
  const switchTo = (name: string): void => {
    const first = callbacks.find((each) => each.name === name)?.first;
    if (first !== undefined) go(pageAddress(run, first, { tab: 'selector', query, language }));
  };
  const format = typeof response === 'string' ? undefined : response.frame.format;
  return (
    <>
      <div class="spread query">
        <textarea
          rows={1}
          ref={box}
          class="mono grow"
          data-key="/"
          aria-label="Selector"
          placeholder="CSS or XPath"
          spellcheck={false}
          autocomplete="off"
          value={typed}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          onInput={({ currentTarget }) => go(amend({ query: currentTarget.value, node: null }), 'replace')}
        />
        <select
          aria-label="Language"
          value={language ?? ''}
          onChange={({ currentTarget }) =>
            go(amend({ language: currentTarget.value, ...(node !== undefined && { query: null }) }), 'replace')
          }
        >
          <option value="">Auto</option>
          <option value="css">CSS</option>
          <option value="xpath">XPath</option>
        </select>
        {query !== undefined && matches.value !== undefined && (
          <CopyButton text={`page.${matches.value.language}(${quote(query)})`} />
        )}
      </div>
      {format !== 'html' && format !== 'xml' && (
        <p class="dim">
          This response has no elements to select.{format === 'json' && ' A callback reads it with page.json().'}
        </p>
      )}
      <Await reply={choices} doing="Looking for selectors">
        {(value) => <Suggestions choices={value} query={query} onPick={onPick} />}
      </Await>
      {query === undefined && node === undefined && (
        <Empty title="Click anything on the page">
          <p>
            Or type a selector, such as{' '}
            <a href={amend({ query: 'h1::text' })}>
              <code>h1::text</code>
            </a>{' '}
            or{' '}
            <a href={amend({ query: '//a/@href' })}>
              <code>//a/@href</code>
            </a>
            . It runs on every stored page of this callback.
          </p>
        </Empty>
      )}
      <Await reply={matches} doing="Running the query">
        {(value) => <Matches matches={value} onFocus={onFocus} />}
      </Await>
      {query !== undefined && matches.error === undefined && (
        <section class="card" aria-label="On all pages" aria-busy={coverage.isStale}>
          <label>
            On all pages of
            <select value={callback} onChange={({ currentTarget }) => switchTo(currentTarget.value)}>
              {!callbacks.some(({ name }) => name === callback) && <option value={callback}>{callback}()</option>}
              {callbacks.map(({ name, pages }) => (
                <option value={name}>{name === '' ? 'the import' : `${name}() · ${figure(pages)}`}</option>
              ))}
            </select>
          </label>
          <Await reply={coverage} doing="Reading the pages">
            {(value) => (
              <Coverage run={run} position={position} url={page.url} coverage={value} isWhole={!coverage.isLoading} />
            )}
          </Await>
        </section>
      )}
    </>
  );
}
