/** The keyboard. An element with `data-key` is what its key presses or focuses, and `data-row` marks a list's links. */
import type { JSX } from 'preact';

const SHORTCUTS = [
  ['r', 'All runs'],
  ['1 … 6', "A run's views"],
  ['/', 'Search, or type a selector'],
  ['j  k', 'Next and previous row; Enter opens it'],
  ['n  p', 'Next and previous page'],
  ['f  s  o  h  e', "A page's fields, selector, source, headers and encoding"],
  ['t', 'Light or dark'],
  ['Esc', 'Leave a text box'],
  ['?', 'This list'],
];

function moveAmongRows(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')];
  const at = rows.findIndex((row) => row === document.activeElement);
  rows.at(Math.max(Math.min(at + step, rows.length - 1), 0))?.focus();
}

export function handleKey(event: KeyboardEvent): void {
  const { key, metaKey, ctrlKey, altKey } = event;
  const { activeElement } = document;
  if (metaKey || ctrlKey || altKey) return;
  if (activeElement instanceof HTMLElement && activeElement.matches('input:not([type=checkbox]), textarea, select')) {
    if (key !== 'Escape') return;
    event.preventDefault();
    return activeElement.blur();
  }
  if (key === 'j' || key === 'k') return moveAmongRows(key === 'j' ? 1 : -1);
  const target = [...document.querySelectorAll<HTMLElement>('[data-key]')].findLast(({ dataset }) =>
    dataset.key?.split(' ').includes(key),
  );
  if (target === undefined) return;
  event.preventDefault();
  if (target.matches('input, textarea')) target.focus();
  else target.click();
}

export function KeyHelp(): JSX.Element {
  return (
    <>
      <button class="quiet" popovertarget="keys" data-key="?">
        Keys
      </button>
      <div id="keys" popover="auto" class="card">
        <h2>Keys</h2>
        <dl class="facts">
          {SHORTCUTS.map(([keys, effect]) => (
            <>
              <dt>{keys.split(/ +/).map((key) => (key === '…' ? ' … ' : <kbd>{key}</kbd>))}</dt>
              <dd>{effect}</dd>
            </>
          ))}
        </dl>
      </div>
    </>
  );
}
