import { batchesAfter, type ItemLog, START } from './item-log.js';
import { openOutput, type OutputTarget } from './json-lines.js';
import type { OutputSettings } from './settings.js';

export type Ending = 'succeeded' | 'failed' | 'paused' | 'abandoned';
export type OutputPlan = readonly OutputTarget[];

export interface OutputContext {
  readonly log: ItemLog;
  readonly folder: string;
  readonly onNote: (line: string) => void;
  readonly onError: (error: Error) => void;
  readonly onUnwanted: () => void;
}

export interface Outputs {
  wake(): void;
  close(ending: Ending): Promise<void>;
}

export function planOutputs(
  named: { readonly append: readonly string[]; readonly replace: readonly string[] },
  _settings: OutputSettings,
): Promise<OutputPlan> {
  const modes = ['append', 'replace'] as const;
  return Promise.resolve(modes.flatMap((mode) => named[mode].map((path) => ({ path, mode }))));
}

export function openOutputs(plan: OutputPlan, { log }: OutputContext): Promise<Outputs> {
  const sinks = plan.map(openOutput);
  return Promise.resolve({
    wake() {},
    async close(ending) {
      for (const { items } of batchesAfter(log, START)) for (const sink of sinks) sink.write(items);
      for (const sink of sinks) await sink.close(ending === 'succeeded');
    },
  });
}
