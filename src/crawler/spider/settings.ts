import { inspect } from 'node:util';
import { ENCODING_RULES, type EncodingSettings } from '../../document/encoding/settings.js';
import { UsageError } from '../../util/errors.js';
import { nearest } from '../../util/nearest.js';
import type { Rules } from '../../util/setting-rules.js';
import { DOWNLOAD_RULES, type DownloadSettings } from '../downloader/settings.js';
import { OUTPUT_RULES, type OutputSettings } from '../feeds/settings.js';
import { STORE_RULES, type StoreSettings } from '../storage/settings.js';
import { CRAWL_RULES, type CrawlSettings } from './crawl-settings.js';

export interface Settings extends CrawlSettings, DownloadSettings, EncodingSettings, OutputSettings, StoreSettings {
  /** @internal What `filesStore`, and the paths of downloaded files, are relative to. */
  projectRoot?: string;
}

type SettingName = Exclude<keyof Settings, 'projectRoot'>;

const RULES: Rules<Pick<Settings, SettingName>> = {
  ...CRAWL_RULES,
  ...DOWNLOAD_RULES,
  ...ENCODING_RULES,
  ...OUTPUT_RULES,
  ...STORE_RULES,
};

const NAMES = Object.keys(RULES) as SettingName[];

/** These are spelt too differently for the nearest name to be the right one. */
const SCRAPY_NAMES: ReadonlyMap<string, keyof Settings> = new Map([
  ['CONCURRENT_REQUESTS', 'concurrency'],
  ['CONCURRENT_REQUESTS_PER_DOMAIN', 'perHost'],
  ['DEPTH_LIMIT', 'maxDepth'],
  ['DOWNLOAD_DELAY', 'delayMs'],
  ['DOWNLOAD_MAXSIZE', 'maxBytes'],
  ['DOWNLOAD_TIMEOUT', 'timeoutMs'],
  ['FILES_STORE', 'filesStore'],
  ['IMAGES_STORE', 'filesStore'],
  ['RETRY_TIMES', 'retries'],
  ['ROBOTSTXT_OBEY', 'robots'],
]);

const WHERE_LISTED = "weir's docs/reference/settings.md lists the settings.";

export interface SettingsLayer {
  /** Where the values come from, for errors. */
  readonly origin: string;
  readonly values: object;
}

function findMeant(written: string): string | undefined {
  return SCRAPY_NAMES.get(written) ?? nearest(written, NAMES);
}

function variableOf(name: string): string {
  return `WEIR_${name.replaceAll(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** `WEIR_DELAY_MS` sets `delayMs`. */
export function layersFromVariables(environment: NodeJS.ProcessEnv): SettingsLayer[] {
  return Object.entries(environment).flatMap(([variable, value]) => {
    if (!variable.startsWith('WEIR_')) return [];
    const name = NAMES.find((known) => variableOf(known) === variable);
    if (name !== undefined) return [{ origin: variable, values: { [name]: value } }];
    const meant = findMeant(variable.slice('WEIR_'.length));
    throw new UsageError(
      `Unknown variable ${variable}. ${meant ? `Did you mean ${variableOf(meant)}?` : WHERE_LISTED}`,
    );
  });
}

/** The settings that `-s` or a variable gives. */
export function overriddenNames(overrides: object, environment: NodeJS.ProcessEnv): string[] {
  return NAMES.filter((name) => name in overrides || variableOf(name) in environment);
}

/** What a crawl was given by `-s` or a variable still holds for its pages, unless it is `overridden` again. */
export function withOverridesOfCrawl(
  settings: Settings,
  overridden: readonly string[],
  { overrides }: { readonly overrides: Readonly<Record<string, unknown>> },
): Settings {
  return {
    ...settings,
    ...Object.fromEntries(Object.entries(overrides).filter(([name]) => !overridden.includes(name))),
  };
}

/** Takes layers from the weakest to the strongest. */
export function resolveSettings(layers: readonly SettingsLayer[]): Settings {
  const settings: Record<string, unknown> = Object.fromEntries(NAMES.map((name) => [name, RULES[name].fallback]));
  for (const { origin, values } of layers) {
    for (const [written, value] of Object.entries(values)) {
      const name = NAMES.find((known) => known === written);
      if (name === undefined) {
        const meant = findMeant(written);
        throw new UsageError(
          `Unknown setting "${written}" in ${origin}. ${meant ? `Did you mean "${meant}"?` : WHERE_LISTED}`,
        );
      }
      if (value === undefined) continue;
      const rule = RULES[name];
      settings[name] = rule.read(value);
      if (settings[name] !== undefined) continue;
      const given = 'secret' in rule ? '' : `, not ${inspect(value)}`;
      throw new UsageError(`${name} in ${origin} must be ${rule.expected}${given}.`);
    }
  }
  return settings as unknown as Settings;
}
