/** The check of snapshots for a project's tests. It loads the crawler only when it is called. */
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isRecord } from '../../document/page/arguments.js';
import { WeirError } from '../../util/errors.js';

export interface SnapshotOptions {
  /** A spider's name or its file. The default is every spider that has snapshots. */
  readonly spider?: string;
  /** The project's folder, or one inside it. The default is the current folder. */
  readonly project?: string | URL;
}

/**
 * Replays the pages that `weir snapshot` saved, with no network and no store, and gives their number. It rejects with
 * the differences if the spider's items or requests have changed, and also if there are no snapshots.
 */
export async function checkSnapshots(options: SnapshotOptions = {}): Promise<number> {
  const given: unknown = options;
  if (!isRecord(given) || Object.keys(given).some((name) => name !== 'spider' && name !== 'project'))
    throw new TypeError("checkSnapshots() takes the options spider and project, as in { spider: 'shop' }.");
  const { spider, project = '.' } = options;
  if (spider !== undefined && typeof spider !== 'string')
    throw new TypeError("The spider of checkSnapshots() must be a name or a file, such as 'shop'.");
  const { checkProject, describeCheck } = await import('./check.js');
  const checks = await checkProject(project instanceof URL ? fileURLToPath(project) : resolve(project), spider);
  const failed = checks.filter(({ differences }) => differences.length > 0);
  if (failed.length > 0)
    throw new WeirError(failed.map((check) => describeCheck(check, `weir snapshot ${check.spider}`)).join('\n\n'));
  return checks.reduce((sum, { checked }) => sum + checked, 0);
}
