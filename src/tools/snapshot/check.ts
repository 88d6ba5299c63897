/** Replays saved snapshots with today's spider. It opens no store and no connection. */
import { resolve } from 'node:path';
import { type LoadedSpider, Project } from '../../crawler/executor/project.js';
import { UsageError, WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { count, printable } from '../../util/printable.js';
import { SpiderFiles } from '../repair/source/spider-files.js';
import { compareOutputs } from './compare.js';
import { SnapshotFolder } from './folder.js';
import type { PageSnapshot, SnapshotIndex } from './format.js';
import { describeOutput, leaveOut } from './output.js';
import { replayInputs } from './replay.js';
import { SecretFinder } from './secrets/finder.js';

const MOST_LINES = 12;

export interface SnapshotCheck {
  readonly spider: string;
  readonly checked: number;
  /** For each snapshot that differs, a heading and the lines below it. */
  readonly differences: readonly string[];
}

async function checkFolder(
  project: Project,
  folder: SnapshotFolder,
  index: SnapshotIndex,
  loaded: LoadedSpider,
  overrides: object,
): Promise<SnapshotCheck> {
  const { name, key, diffIgnore = [] } = loaded.spider;
  if (index.snapshots.length === 0) throw new WeirError(`${folder.show('index.json')} lists no snapshots.`);
  const inputs: PageSnapshot[] = [];
  for (const file of index.snapshots) inputs.push(await folder.readSnapshot(file));
  const settings = await project.settingsFor(loaded.spider, { ...index.settings, ...overrides });
  const results = await replayInputs({ ...index, source: await SpiderFiles.read(loaded), settings, inputs });
  // A log of a failed check must not show what the files don't.
  const secrets = new SecretFinder();
  secrets.readEnvironment(process.env);
  for (const { output } of results) {
    for (const request of output.requests) secrets.readRequest(request);
    for (const item of output.items) secrets.readValue(JSON.parse(item), false);
  }
  const hide = (text: string): string => secrets.conceal(text);
  const differences = results.flatMap((result, at) => {
    const [saved, now] = [inputs[at], describeOutput(result)].map((output) =>
      leaveOut(output, diffIgnore, inputs[at].varying ?? []),
    );
    const lines =
      result.explanation === undefined
        ? compareOutputs(saved, now, key, hide)
        : `threw: ${hide(result.explanation)}`.split('\n');
    if (lines.length === 0) return [];
    const heading = `${folder.show(index.snapshots[at])}: ${result.callback}() on ${inputs[at].request.url}`;
    const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
    return printable(maskSecrets([heading, ...lines.slice(0, MOST_LINES), ...more].join('\n  ')));
  });
  return { spider: name, checked: results.length, differences };
}

/** Checks one spider's snapshots, or those of every spider that has any. It throws if there are none. */
export async function checkProject(
  folder: string,
  nameOrFile: string | undefined,
  overrides: object = {},
): Promise<SnapshotCheck[]> {
  const project = Project.around(folder);
  if (nameOrFile !== undefined) {
    const loaded = await project.loadSpider(nameOrFile);
    const own = SnapshotFolder.ofSpider(project.root, loaded.spider.name);
    if (own.hasSnapshots) return [await checkFolder(project, own, await own.readIndex(), loaded, overrides)];
    throw new WeirError(
      `"${loaded.spider.name}" has no snapshots in ${own.show()}. Crawl, and then run weir snapshot.`,
    );
  }
  const checks: SnapshotCheck[] = [];
  for (const each of SnapshotFolder.listAll(project.root)) {
    const index = await each.readIndex();
    const loaded = await project
      .loadSpider(index.file === undefined ? index.spider : resolve(project.root, index.file))
      .catch((error: unknown) => {
        throw error instanceof UsageError ? new WeirError(`Can't check ${each.show()}. ${error.message}`) : error;
      });
    checks.push(await checkFolder(project, each, index, loaded, overrides));
  }
  if (checks.length > 0) return checks;
  throw new WeirError(`The project in ${project.root} has no snapshots. Crawl, and then run weir snapshot.`);
}

/** `command` takes the snapshots again. */
export function describeCheck({ spider, checked, differences }: SnapshotCheck, command: string): string {
  if (differences.length === 0) return `"${spider}" agrees with its ${count(checked, 'snapshot')}.`;
  const verdict = `"${spider}" differs from ${differences.length} of its ${count(checked, 'snapshot')}.`;
  return [...differences, `${verdict} If the change is right, take them again: ${command}`].join('\n\n');
}
