import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export function diskBytesOf(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const stats = names.flatMap((name) => statSync(join(folder, name), { throwIfNoEntry: false }) ?? []);
  // A prune on a full disk leaves holes in a file.
  return stats.reduce((sum, stat) => sum + (stat.isFile() ? Math.min(stat.size, stat.blocks * 512) : 0), 0);
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${Math.round(bytes)} B` : `${(bytes / 1000 ** power).toFixed(1)} ${'kMGT'[power - 1]}B`;
}
