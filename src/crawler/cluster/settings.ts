/** Which settings a worker takes from its coordinator, and which belong to its own machine. */
import { UsageError } from '../../util/errors.js';
import { certificatesIn } from '../downloader/connect/tls.js';
import type { Manifest } from '../executor/manifest.js';
import type { LoadedSpider } from '../executor/project.js';
import type { RunStart } from '../spider/run.js';
import type { Settings } from '../spider/settings.js';

/** Paths, programs and connections never travel. */
const ALWAYS_OWN = [
  'dataDir',
  'projectRoot',
  'pageStore',
  'filesStore',
  'chromium',
  'logFormat',
  'extensions',
] as const;
/** The coordinator's, unless the worker is given its own with `-s` or a variable. */
const OWN_IF_GIVEN = ['concurrency', 'renderTabs', 'proxy', 'ca'] as const;
const WORKER_SETTINGS: readonly string[] = [...OWN_IF_GIVEN, 'chromium', 'logFormat'];

type SharedSettings = Omit<Settings, (typeof ALWAYS_OWN)[number]>;

/** What a worker needs in order to serve a run. */
export interface RunConfig {
  readonly kind: RunStart['kind'];
  readonly manifest: Manifest;
  readonly args: Readonly<Record<string, string>>;
  readonly settings: SharedSettings;
  /** What the keys in the coordinator's `pageStore` begin with, if workers are to write bodies there. */
  readonly storeId?: string;
}

function picked(settings: Settings, isWanted: (name: string) => boolean): Partial<Settings> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => isWanted(name)));
}

const isAlwaysOwn = (name: string): boolean => ALWAYS_OWN.some((own) => own === name);

export function sharedSettings(settings: Settings): SharedSettings {
  const shared = picked(settings, (name) => !isAlwaysOwn(name)) as SharedSettings;
  // Workers may not have the file.
  return { ...shared, ca: settings.ca && certificatesIn(settings.ca).join('') };
}

export function workerSettings(shared: SharedSettings, own: Settings, overridden: readonly string[]): Settings {
  const isOwn = (name: string): boolean => isAlwaysOwn(name) || (overridden.includes(name) && isForWorkers(name));
  return { ...shared, ...picked(own, isOwn), pageStore: null } as Settings;
}

export function isForWorkers(name: string): boolean {
  return WORKER_SETTINGS.includes(name);
}

export function coordinatorsOnly(names: readonly string[]): string {
  return `A worker takes ${names.join(', ')} from its coordinator. It can have its own ${WORKER_SETTINGS.join(', ')}.`;
}

export function checkFitForCluster({ spider, file }: LoadedSpider): void {
  if (!spider.parallel)
    throw new UsageError(
      `"${spider.name}" is not marked parallel, so it can't run in a cluster: each worker has its own copy of the ` +
        'spider. If its callbacks keep no state on `this`, set parallel = true.',
    );
  if (file === '')
    throw new UsageError(
      "In a cluster, give the spider by its name or its file, so that workers' code can be checked.",
    );
}
