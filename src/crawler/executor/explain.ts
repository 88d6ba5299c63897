/** Says where in the spider's code an error came from. */
import { relative } from 'node:path';
import { isGeneratorObject } from 'node:util/types';
import type { Failure } from '../../document/request/request.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import type { RunSignals } from '../model/run-signals.js';
import type { RunEnd } from '../spider/run.js';
import { messageWithHint } from '../spider/scrapy-names.js';
import type { LoadedSpider } from './project.js';

/** The method, and the line of the spider's file that led to an error. */
function whereOf({ spider, file }: LoadedSpider, error: unknown, method: string): string {
  if (file === '') return `${spider.constructor.name}.${method}`;
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const line = /^:\d+/.exec(stack.split(file)[1] ?? '')?.[0] ?? '';
  return `${spider.constructor.name}.${method} (${relative(process.cwd(), file)}${line})`;
}

export function explain(loaded: LoadedSpider, error: unknown, method: string): string {
  return `${maskSecrets(messageWithHint(error))}\n  in ${whereOf(loaded, error, method)}`;
}

/** For an error that the spider's own code threw. */
export function thrownBy(loaded: LoadedSpider, error: unknown, method: string, url: string): Failure {
  const message = `${explain(loaded, error, method)}, on ${maskSecrets(url)}`;
  return { kind: 'callback', url, reason: whereOf(loaded, error, method), message };
}

/** A run's signals don't reach the further copies of its spider. */
const NO_SIGNALS: RunSignals = { on: () => NO_SIGNALS };

export async function callHook(
  loaded: LoadedSpider,
  name: 'open' | 'close',
  facts: RunEnd,
  signals: RunSignals = NO_SIGNALS,
): Promise<void> {
  try {
    const result: unknown = await (name === 'open'
      ? loaded.spider.open?.(facts, signals)
      : loaded.spider.close?.(facts));
    // Its body would never run.
    if (isGeneratorObject(result))
      throw new TypeError(`${name}() is a hook, and can't be a generator. Requests come from start() and callbacks.`);
  } catch (error) {
    throw new WeirError(explain(loaded, error, name), { cause: error });
  }
}
