/** Asks the server, and follows the answer as it comes in. */
import { useEffect, useState } from 'preact/hooks';
import type { AnswerLine, Answers, Question } from '../protocol.js';
import { type QueryValues, withQuery } from './address.js';

const RETRY_MS = 1000;

export interface Reply<Value> {
  readonly value: Value | undefined;
  readonly error: string | undefined;
  readonly isLoading: boolean;
  /** The value answers the question before this one. */
  readonly isStale: boolean;
  readonly retry: () => void;
}

export interface AskOptions<Value> {
  /** How long to wait before asking again, if at all. */
  readonly refreshMs?: (value: Value) => number | undefined;
  /** Keeps the last answer on the screen until the next comes, so that typing doesn't flicker. */
  readonly keepsLast?: boolean;
}

async function* readLines<Value>(address: string, signal: AbortSignal): AsyncGenerator<AnswerLine<Value>, void, void> {
  try {
    const response = await fetch(address, { signal });
    if (!response.ok || response.body === null)
      return yield { kind: 'error', message: (await response.text()) || `The server answered ${response.status}.` };
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const [first, ...others] = chunk.value.split('\n');
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? '';
      // Each line outdates those before it.
      if (lines.length > 0) yield JSON.parse(lines[lines.length - 1]) as AnswerLine<Value>;
    }
  } catch {
    // The caller reads on only if the answer has not ended, so this is as if the stream broke off.
  }
  yield {
    kind: 'error',
    message: 'The inspector has stopped. Run weir ui again, and this view comes back.',
    isTransient: true,
  };
}

function whenVisible(action: () => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  if (document.hidden) document.addEventListener('visibilitychange', action, { once: true, signal });
  else action();
}

/** With `null` for its parameters, nothing is asked. */
export function useAnswer<Name extends Question>(
  question: Name,
  parameters: QueryValues | null,
  { refreshMs, keepsLast = false }: AskOptions<Answers[Name]> = {},
): Reply<Answers[Name]> {
  type Value = Answers[Name];
  const address = parameters === null ? null : withQuery(`/api/${question}`, parameters);
  const [state, setState] = useState<{ address?: string; value?: Value; error?: string; isWhole?: boolean }>({});
  const [tries, setTries] = useState(0);

  useEffect(() => {
    if (address === null) return setState({});
    const asking = new AbortController();
    const { signal } = asking;
    const askLater = (delayMs: number | undefined): void => {
      if (delayMs !== undefined) setTimeout(whenVisible, delayMs, () => void ask(), signal);
    };
    const ask = async (): Promise<void> => {
      for await (const line of readLines<Value>(address, signal)) {
        if (signal.aborted) return;
        if (line.kind === 'error') {
          const isTransient = line.isTransient === true;
          setState((last) => ({
            address,
            error: line.message,
            value: isTransient && last.address === address ? last.value : undefined,
          }));
          return askLater(isTransient ? RETRY_MS : undefined);
        }
        setState({ address, value: line.value, isWhole: line.kind === 'whole' });
        if (line.kind === 'whole') return askLater(refreshMs?.(line.value));
      }
    };
    void ask();
    return () => asking.abort();
  }, [address, tries]);

  const isCurrent = state.address === address;
  const value = isCurrent || (keepsLast && address !== null) ? state.value : undefined;
  const error = isCurrent ? state.error : undefined;
  const isLoading = address !== null && error === undefined && !(isCurrent && state.isWhole === true);
  const retry = (): void => {
    setState({});
    setTries(tries + 1);
  };
  return { value, error, isLoading, isStale: !isCurrent, retry };
}
