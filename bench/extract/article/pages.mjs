// The labelled pages: 904 from the dev split of WCXB 1.0 (Murrough Foley, CC BY 4.0).
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { getPublicSuffix } from 'tough-cookie';

const FOLDER = fileURLToPath(new URL('../../../../shared/data/content/', import.meta.url));

export const FOLDS = 4;
export const hasLabelledPages = existsSync(FOLDER);

/** A domain's pages all fall on one side, and in one fold, so that no score comes from knowing a site. */
function placeByDomain({ id, url }) {
  const domain = url ? getPublicSuffix(new URL(url).hostname) : id;
  const digest = createHash('sha256').update(domain).digest();
  return { domain, keptAside: digest[0] % 4 === 0, fold: digest[1] % FOLDS };
}

export function readLabels() {
  const lines = gunzipSync(readFileSync(`${FOLDER}labels.jsonl.gz`))
    .toString()
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line)).map((label) => ({ text: '', ...label, ...placeByDomain(label) }));
}

export function readBody({ id }) {
  return gunzipSync(readFileSync(`${FOLDER}pages/${id}.html.gz`));
}

/** The page as many archives keep it: with no script, and so no JSON-LD. */
export function withoutScripts(body) {
  return Buffer.from(body.toString().replaceAll(/<script\b[^]*?<\/script\s*>/gi, ''));
}
