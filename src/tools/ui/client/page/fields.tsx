/** A page's items, and where each field came from. */
import type { JSX } from 'preact';
import type { FieldOrigin, OriginQuery, PageView } from '../../../inspect/views.js';
import { amend, benchValues, pageAddress, readQuery } from '../address.js';
import { type Reply, useAnswer } from '../ask.js';
import { count, figure, quote, shortenUrl } from '../format.js';
import { Await, Badge, Empty, Value } from '../parts.js';

interface FieldsProps {
  readonly run: number;
  readonly position: number;
  readonly page: PageView;
  readonly origins: Reply<readonly FieldOrigin[]>;
}

function QueryLine({ chain, source, nodes }: OriginQuery): JSX.Element {
  const calls = chain.map(({ method, query }) => `.${method}${query === '' ? '' : `(${quote(query)})`}`);
  const language = chain[0].method;
  // Queries on a card join into one for the whole page, unless a list or a combinator would change its meaning.
  const isJoinable =
    language === 'css' && chain.every(({ method, query }) => method === 'css' && !/,|:scope/.test(query));
  const whole =
    isJoinable || (chain.length === 1 && /^(?:css|xpath)$/.test(language))
      ? chain.map(({ query }) => query).join(' ')
      : undefined;
  return (
    <div class="origin-query">
      <code>page{calls.join('')}</code>
      <span class="spread dim">
        <span class="mono clipped" title={source?.code}>
          {source !== null && `${source.file}:${source.line}`}
        </span>
        {nodes.length === 0 && <Badge tone="warn">finds no element</Badge>}
        {whole !== undefined && (
          <a class="fixed" href={amend(benchValues(whole, language))}>
            Try on all pages
          </a>
        )}
      </span>
    </div>
  );
}

function Origin({
  run,
  page: { parent, url },
  origin,
}: Pick<FieldsProps, 'run' | 'page'> & { readonly origin: FieldOrigin | undefined }): JSX.Element {
  return (
    <>
      {origin?.today && (
        <p>
          Today's code gives <Value cell={origin.today} /> here.
        </p>
      )}
      {origin?.evidence === 'likely' && <p class="dim">Probably, going by its value or its line:</p>}
      {origin?.queries.map((query) => (
        <QueryLine {...query} />
      ))}
      {origin?.evidence === 'data' && (
        <p>
          It came as callback data
          {parent !== null && (
            <>
              {' '}
              from <a href={pageAddress(run, parent.position)}>{shortenUrl(parent.url, url)}</a>
            </>
          )}
          .
        </p>
      )}
      {(origin?.evidence ?? 'none') === 'none' && (
        <p class="dim">
          No CSS or XPath query was seen to change it. It may be a constant, or come from JSON, the URL or another page.
        </p>
      )}
    </>
  );
}

export function Fields({ run, position, page, origins }: FieldsProps): JSX.Element {
  const { item = '0', field: chosen } = readQuery();
  const index = Number(item);
  const reply = useAnswer('item', page.items === 0 ? null : { run, item: `${position}.${item}` }, { keepsLast: true });
  if (page.items === 0)
    return (
      <Empty title="This page gave no item">
        <p>Click anything on it to get a selector.</p>
      </Empty>
    );
  const step = (to: number, label: string): JSX.Element => (
    <a class="button" href={to >= 0 && to < page.items ? amend({ item: to }) : undefined}>
      {label}
    </a>
  );
  return (
    <>
      {page.items > 1 && (
        <nav class="spread" aria-label="Items">
          <strong class="grow">
            Item {figure(index + 1)} of {figure(page.items)}
          </strong>
          {step(index - 1, 'Previous item')}
          {step(index + 1, 'Next item')}
        </nav>
      )}
      <Await reply={reply} doing="Reading the item">
        {({ fields, hiddenFields }) => (
          <div class="choices">
            {fields.map(({ name, ...cell }) => (
              <div class="choice" key={name} aria-current={name === chosen}>
                <a
                  class="field"
                  href={amend({ field: name === chosen ? null : name })}
                  aria-expanded={name === chosen}
                  data-row
                >
                  <bdi class="mono dim clipped">{name}</bdi>
                  <Value cell={cell} />
                </a>
                {name === chosen && (
                  <div class="origin">
                    <Await reply={origins} doing="Running the callback">
                      {(all) => <Origin run={run} page={page} origin={all.find((each) => each.name === name)} />}
                    </Await>
                  </div>
                )}
              </div>
            ))}
            {hiddenFields > 0 && (
              <p class="dim">The item has {count(hiddenFields, 'more field')}, which an export shows.</p>
            )}
          </div>
        )}
      </Await>
      {chosen === undefined && (
        <p class="dim">Click a field to see its query and its element. That runs the spider's callback on this page.</p>
      )}
    </>
  );
}
