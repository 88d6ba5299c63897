import { SURFACE } from '../../util/own-files.js';

/** All that `weir-crawler` exports. In dist/, `scripts/bundle.mjs` takes it from the bundle, with no loader of ES modules. */
export async function importSurface(): Promise<object> {
  return (await import(SURFACE)) as object;
}
