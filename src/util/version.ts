import { readFileSync } from 'node:fs';
import { ownFile } from './own-files.js';

const manifest: unknown = JSON.parse(readFileSync(ownFile('package.json'), 'utf8'));

export const VERSION: string =
  typeof manifest === 'object' && manifest !== null && 'version' in manifest ? String(manifest.version) : 'unknown';
