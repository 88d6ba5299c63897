/** How a query does on all of a callback's pages. */
import type { JSX } from 'preact';
import type { QueryCoverage } from '../../../inspect/views.js';
import { pageAddress, readQuery } from '../address.js';
import { count, figure, percent, shortenUrl } from '../format.js';
import { fillTone, Meter } from '../parts.js';

interface CoverageProps {
  readonly run: number;
  readonly position: number;
  readonly url: string;
  readonly coverage: QueryCoverage;
  readonly isWhole: boolean;
}

const SHOWN_VALUES = 5;
const COUNTED_VALUES = 10_000;

export function Coverage({ run, position, url, coverage, isWhole }: CoverageProps): JSX.Element {
  const { pages, withValue, blank, withSeveral, lost, values, distinctValues, failures, progress } = coverage;
  const { query, language, beside } = readQuery();
  const share = (withValue + blank) / Math.max(pages, 1);
  const notes = [
    blank > 0 && `On ${count(blank, 'page')} the first match has no text.`,
    withSeveral > 0 && `On ${count(withSeveral, 'page')} it has several matches.`,
    lost > 0 && `${count(lost, 'page')} could not be read from the cache.`,
  ].filter((note) => note !== false);
  return (
    <>
      <div class="score" role="status">
        <strong class={`toned ${fillTone(share)}`}>{percent(share)}</strong>
        <span>
          matches on {figure(withValue + blank)} of {count(pages, 'page')}
          {!isWhole && <span class="dim"> so far ({Math.floor(progress * 100)}% read)</span>}
        </span>
        {!isWhole && <span class="spinner" />}
      </div>
      <Meter share={share} tone={fillTone(share)} />
      {notes.length > 0 && <p class="dim">{notes.join(' ')}</p>}
      {values.length > 0 && (
        <>
          <h3>
            Commonest of {figure(distinctValues)}
            {distinctValues >= COUNTED_VALUES && '+'} value{distinctValues !== 1 && 's'}
          </h3>
          <ul class="values">
            {values.slice(0, SHOWN_VALUES).map(({ value, pages: amount }) => (
              <li class="spread">
                <bdi class="clipped" title={value}>
                  {value}
                </bdi>
                <span class="number dim">{figure(amount)}</span>
              </li>
            ))}
          </ul>
        </>
      )}
      {failures.length > 0 && (
        <>
          <h3>
            No value on {count(pages - withValue, 'page')}
            {failures.length < pages - withValue && `, of which the first ${failures.length}`}
          </h3>
          <ul class="values failures" aria-label="Pages with no value">
            {failures.map((page) => (
              <li>
                <a
                  class="mono clipped"
                  href={pageAddress(run, page.position, { tab: 'selector', query, language, beside })}
                  title={page.url}
                  aria-current={page.position === position}
                  data-row
                >
                  {shortenUrl(page.url, url)}
                </a>
              </li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}
