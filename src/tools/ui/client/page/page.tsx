/** A stored page, beside its fields, the selector bench, its source, its headers or its encoding. */
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PageView, QueryLanguage } from '../../../inspect/views.js';
import { amend, go, pageAddress, readQuery } from '../address.js';
import { useAnswer } from '../ask.js';
import { shortenUrl, size, time } from '../format.js';
import { Await, Badge, Empty, Notice } from '../parts.js';
import type { RunProps } from '../views/overview.js';
import { Bench } from './bench.js';
import { Encoding, Headers, Source } from './facts.js';
import { Fields } from './fields.js';
import { Frame, StoredCopy } from './frame.js';

const TABS = [
  { name: 'fields', title: 'Fields', keys: 'f' },
  { name: 'selector', title: 'Selector', keys: 's /' },
  { name: 'source', title: 'Source', keys: 'o' },
  { name: 'headers', title: 'Headers', keys: 'h' },
  { name: 'encoding', title: 'Encoding', keys: 'e' },
];

interface PageProps extends RunProps {
  readonly position: number;
}

/** The selector bench starts on the first page of the callback that has the most. */
export function FirstPage({ run }: RunProps): JSX.Element {
  const reply = useAnswer('callbacks', { run: run.id });
  const first = reply.value?.at(0)?.first;
  useEffect(() => {
    if (first !== undefined) go(pageAddress(run.id, first, { ...readQuery(), tab: 'selector' }), 'replace');
  }, [first]);
  return (
    <Await reply={reply} doing="Finding a page">
      {(callbacks) =>
        callbacks.length === 0 &&
        !reply.isLoading && (
          <Empty title="No page of this run reached a callback">
            <a href={`/runs/${run.id}/pages`}>See what became of its requests</a>
          </Empty>
        )
      }
    </Await>
  );
}

function PageBar({ run, page }: RunProps & { readonly page: PageView }): JSX.Element {
  const { url, callback, response, parent, previous, next, copies } = page;
  const { tab, query, language, field, beside = '' } = readQuery();
  const step = (position: number | null, label: string, key: string): JSX.Element => (
    <a
      class="button"
      href={position === null ? undefined : pageAddress(run.id, position, { tab, query, language, field, beside })}
      data-key={key}
      title={`${label} page of this callback`}
    >
      {label}
    </a>
  );
  return (
    <div class="toolbar unwrapped">
      {typeof response !== 'string' && (
        <Badge tone={response.status < 300 ? 'good' : response.status < 400 ? 'plain' : 'bad'}>{response.status}</Badge>
      )}
      <bdi class="mono clipped address" title={url}>
        {url}
      </bdi>
      <span class="dim clipped optional grow">
        {callback !== '' && `${callback}() · `}
        {typeof response !== 'string' && `${size(response.bytes)}${response.isRendered ? ' · rendered' : ''} · `}
        {parent === null ? (
          'a start page'
        ) : (
          <>
            from <a href={pageAddress(run.id, parent.position)}>{shortenUrl(parent.url, url)}</a>
          </>
        )}
      </span>
      {copies.length > 0 && (
        <select
          aria-label="Earlier copy"
          value={beside}
          onChange={({ currentTarget }) => go(amend({ beside: currentTarget.value }))}
        >
          <option value="">{beside === '' ? 'Show an earlier copy…' : 'Hide the earlier copy'}</option>
          {copies.map((copy) => (
            <option value={copy.run}>
              Run {copy.run}, {time(copy.fetchedAt)} ({copy.isSame ? 'same' : 'differs'})
            </option>
          ))}
        </select>
      )}
      <nav class="pager" aria-label="Pages">
        {step(previous, 'Previous', 'p')}
        {step(next, 'Next', 'n')}
      </nav>
    </div>
  );
}

export function PageScreen({ run, position }: PageProps): JSX.Element {
  const given = readQuery();
  const where = { run: run.id, position };
  const reply = useAnswer('page', where, { keepsLast: true });
  const page = reply.value;
  const tab = TABS.find(({ name }) => name === given.tab)?.name ?? (page?.items === 0 ? 'source' : 'fields');
  const language = (['css', 'xpath'] satisfies QueryLanguage[]).find((each) => each === given.language);
  const query = given.query?.trim() || undefined;
  const item = `${position}.${given.item ?? 0}`;
  const hasBody = typeof page?.response === 'object';
  const matches = useAnswer('matches', tab === 'selector' && query && hasBody ? { ...where, query, language } : null, {
    keepsLast: true,
  });
  const origins = useAnswer(
    'origins',
    tab === 'fields' && given.field !== undefined && !reply.isStale && page?.items !== 0 ? { run: run.id, item } : null,
  );
  const origin = origins.value?.find(({ name }) => name === given.field);
  const [focus, setFocus] = useState<number>();
  // A node's number means another node on the next page.
  const [shownFor, setShownFor] = useState(position);
  useEffect(() => {
    if (!matches.isStale) setShownFor(position);
  }, [matches.isStale, position]);
  const highlights = reply.isStale
    ? undefined
    : tab === 'fields'
      ? origin?.nodes
      : shownFor === position
        ? matches.value?.nodes
        : undefined;
  const pick = (node: number): void => {
    setFocus(node);
    go(amend({ tab: 'selector', node, query: null }));
  };
  return (
    <Await reply={reply} doing="Reading the page">
      {(shown) => {
        const { response } = shown;
        const copy = shown.copies.find((each) => String(each.run) === given.beside);
        return (
          <>
            <PageBar run={run} page={shown} />
            <div class="workbench">
              <div class="frames">
                {copy !== undefined && (
                  <StoredCopy
                    run={copy.run}
                    position={copy.position}
                    query={tab === 'selector' ? query : undefined}
                    language={language}
                  >
                    <a href={pageAddress(copy.run, copy.position, { tab, query, language })}>Run {copy.run}</a>
                    <span class="dim grow">{time(copy.fetchedAt)}</span>
                  </StoredCopy>
                )}
                <section class="frame" key="own">
                  {copy !== undefined && (
                    <header>
                      <strong>Run {run.id}</strong>
                      <span class="dim">{copy.isSame ? 'the same bytes' : 'differs'}</span>
                    </header>
                  )}
                  {shown.problem !== null && <Notice tone="bad">{shown.problem}</Notice>}
                  {typeof response === 'string' ? (
                    <Empty title={response} />
                  ) : (
                    <Frame
                      content={response.frame}
                      highlights={highlights}
                      focus={focus}
                      onPick={reply.isStale ? undefined : pick}
                    />
                  )}
                </section>
              </div>
              <aside>
                <nav class="tabs" aria-label="About the page">
                  {TABS.map(({ name, title, keys }) => (
                    <a href={amend({ tab: name })} data-key={keys} aria-current={name === tab ? 'page' : undefined}>
                      {title}
                      {name === 'encoding' && typeof response !== 'string' && response.warnings.length > 0 && (
                        <Badge tone="warn">!</Badge>
                      )}
                    </a>
                  ))}
                </nav>
                <div class="panel" key={tab}>
                  {tab === 'fields' && !reply.isStale && <Fields {...where} page={shown} origins={origins} />}
                  {tab === 'selector' && (
                    <Bench
                      {...where}
                      page={shown}
                      query={query}
                      language={language}
                      matches={matches}
                      onFocus={setFocus}
                      onPick={pick}
                    />
                  )}
                  {typeof response === 'string' && tab !== 'fields' && tab !== 'selector' && (
                    <p class="dim">{response}</p>
                  )}
                  {typeof response !== 'string' && tab === 'source' && <Source {...where} />}
                  {typeof response !== 'string' && tab === 'headers' && <Headers response={response} />}
                  {typeof response !== 'string' && tab === 'encoding' && <Encoding response={response} />}
                </div>
              </aside>
            </div>
          </>
        );
      }}
    </Await>
  );
}
