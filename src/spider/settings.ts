import { inspect } from 'node:util';
import { DOWNLOAD_RULES, type DownloadSettings } from '../download/settings.js';
import { UsageError } from '../model/errors.js';
import { nearest } from '../model/nearest.js';
import { type Rules, text, wholeNumber } from '../model/setting-rules.js';

export interface Settings extends DownloadSettings {
  /** The least gap between the starts of two requests to a host. */
  delayMs: number;
  /** Requests in flight to one host. */
  perHost: number;
  /** Requests in flight in all. */
  concurrency: number;
  /** The store's folder, under the project's root. */
  dataDir: string;
}

const RULES: Rules<Settings> = {
  ...DOWNLOAD_RULES,
  delayMs: wholeNumber(1000, 0),
  perHost: wholeNumber(2, 1),
  concurrency: wholeNumber(64, 1),
  dataDir: text('.weir'),
};

const NAMES = Object.keys(RULES) as (keyof Settings)[];

export interface SettingsLayer {
  /** Where the values come from, for errors. */
  readonly origin: string;
  readonly values: object;
}

function variableOf(name: string): string {
  return `WEIR_${name.replaceAll(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** `WEIR_DELAY_MS` sets `delayMs`. */
export function layersFromVariables(environment: NodeJS.ProcessEnv): SettingsLayer[] {
  return Object.entries(environment).flatMap(([variable, value]) => {
    if (!variable.startsWith('WEIR_')) return [];
    const name = NAMES.find((known) => variableOf(known) === variable);
    if (name === undefined)
      throw new UsageError(`Unknown variable ${variable}. Did you mean ${nearest(variable, NAMES.map(variableOf))}?`);
    return [{ origin: variable, values: { [name]: value } }];
  });
}

/** Takes layers from the weakest to the strongest. */
export function resolveSettings(layers: readonly SettingsLayer[]): Settings {
  const settings: Record<string, unknown> = Object.fromEntries(NAMES.map((name) => [name, RULES[name].fallback]));
  for (const { origin, values } of layers) {
    for (const [written, value] of Object.entries(values)) {
      const name = NAMES.find((known) => known === written);
      if (name === undefined)
        throw new UsageError(`Unknown setting "${written}" in ${origin}. Did you mean "${nearest(written, NAMES)}"?`);
      if (value === undefined) continue;
      settings[name] = RULES[name].read(value);
      if (settings[name] === undefined)
        throw new UsageError(`${name} in ${origin} must be ${RULES[name].expected}, not ${inspect(value)}.`);
    }
  }
  return settings as unknown as Settings;
}
