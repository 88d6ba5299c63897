/** The small pieces that the views share. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ShownValue, RunRow } from '../../inspect/views.js';
import type { Reply } from './ask.js';
import { count, figure, percent } from './format.js';

const COPIED_MS = 1500;

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

interface Parent {
  readonly children?: ComponentChildren;
}

export const STATUS_TONES: Readonly<Record<RunRow['status'], Tone>> = {
  running: 'info',
  good: 'good',
  failed: 'bad',
  partial: 'warn',
  paused: 'warn',
  interrupted: 'warn',
  imported: 'plain',
};

export function Badge({ tone = 'plain', children }: Parent & { readonly tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Status({ run }: { readonly run: RunRow }): JSX.Element {
  return (
    <span class="badges">
      <Badge tone={STATUS_TONES[run.status]}>{run.status}</Badge>
      {run.isAccepted && <Badge>accepted</Badge>}
      {run.isBaseline && <Badge>baseline</Badge>}
    </span>
  );
}

export function Notice({ tone = 'plain', children }: Parent & { readonly tone?: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </div>
  );
}

export function Empty({ title, children }: Parent & { readonly title: string }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function CopyButton({ text, label = 'Copy' }: { readonly text: string; readonly label?: string }): JSX.Element {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), COPIED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not allowed'),
    );
  return <button onClick={copy}>{outcome ?? label}</button>;
}

export function Command({ text }: { readonly text: string }): JSX.Element {
  return (
    <div class="command">
      <code>{text}</code>
      <CopyButton text={text} />
    </div>
  );
}

export function Meter({ share, tone = 'info' }: { readonly share: number; readonly tone?: Tone }): JSX.Element {
  return (
    <span class={`meter ${tone}`} role="img" aria-label={percent(share)}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function fillTone(share: number): Tone {
  return share >= 0.9 ? 'good' : share >= 0.1 ? 'warn' : 'bad';
}

export function Tile({
  amount,
  label,
  tone = 'plain',
  href,
}: {
  readonly amount: number;
  readonly label: string;
  readonly tone?: Tone;
  readonly href?: string;
}): JSX.Element {
  return (
    <a class={`tile ${amount === 0 ? 'plain' : tone}`} href={href}>
      <strong>{figure(amount)}</strong> {label}
    </a>
  );
}

export function LiveProgress({ run: { pages, queued, items } }: { readonly run: RunRow }): JSX.Element {
  return (
    <div class="live" role="status">
      <span class="spinner" />
      <span>
        {count(pages, 'page')} done, {figure(queued)} queued, {count(items, 'item')}
      </span>
      <Meter share={pages / Math.max(pages + queued, 1)} />
    </div>
  );
}

export function Value({ cell }: { readonly cell: ShownValue | null }): JSX.Element {
  return <bdi class={`value is-${cell?.kind ?? 'empty'}`}>{cell?.text ?? '–'}</bdi>;
}

interface AwaitProps<Answer> {
  readonly reply: Reply<Answer>;
  /** What the user is waiting for. */
  readonly doing: string;
  readonly children: (answer: Answer) => ComponentChildren;
}

/** Shows an answer, or that it is on its way, or why there is none. */
export function Await<Answer>({ reply, doing, children }: AwaitProps<Answer>): JSX.Element {
  const { value, error, isLoading, retry } = reply;
  return (
    <>
      {error !== undefined && (
        <Notice tone="bad">
          <pre class={error.includes('\n') ? 'mono' : ''}>{error}</pre>
          {!error.startsWith('Invalid ') && <button onClick={retry}>Try again</button>}
        </Notice>
      )}
      {value === undefined && isLoading && (
        <p class="loading" role="status">
          <span class="spinner" /> {doing}…
        </p>
      )}
      {value !== undefined && children(value)}
    </>
  );
}
