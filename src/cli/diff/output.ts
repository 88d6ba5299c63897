/** A diff as JSON and as an HTML file. */
import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cannotWrite } from '../../crawler/feeds/files.js';
import type { RunDiff } from '../../crawler/replay/diff/diff.js';
import type { MissingRequest } from '../../crawler/replay/runs.js';
import { UsageError } from '../../util/errors.js';
import { visibleJson } from '../terminal.js';

/** One line. The missing requests may be millions, so they come last and are streamed. */
export function printDiffJson(diff: RunDiff, missing: Iterable<MissingRequest>): void {
  process.stdout.write(`${visibleJson(diff).slice(0, -1)},"missing":[`);
  let separator = '';
  for (const request of missing) {
    process.stdout.write(separator + visibleJson(request));
    separator = ',';
  }
  process.stdout.write(']}\n');
}

/** Shows before the work, and not after it, that the file can't be written. */
export function checkReportFile(file: string): void {
  if (file === '' || (existsSync(file) && statSync(file).isDirectory()))
    throw new UsageError('--report needs the name of a file, such as report.html.');
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

export async function writeReport(file: string, diff: RunDiff, missing: Iterable<MissingRequest>): Promise<void> {
  const { MISSING_SHOWN, reportOf } = await import('../../tools/report/report.js');
  const first: MissingRequest[] = [];
  for (const request of missing) if (first.push(request) === MISSING_SHOWN) break;
  try {
    writeFileSync(file, reportOf(diff, first));
  } catch (error) {
    throw cannotWrite(file, error);
  }
}
