import { createHash } from 'node:crypto';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const LABELLED = /^(md5|sha-?(?:1|256|512)):(\S+)$/i;

/** RFC 4648, without padding. */
function base32(bytes: Buffer): string {
  const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0')).join('');
  return bits.replaceAll(/.{1,5}/g, (group) => BASE32[Number.parseInt(group.padEnd(5, '0'), 2)]);
}

/** SHA-1 in Base32, which is what the indexes of web archives expect. */
export function labelledDigest(...pieces: readonly Uint8Array[]): string {
  const hash = createHash('sha1');
  for (const piece of pieces) hash.update(piece);
  return `sha1:${base32(hash.digest())}`;
}

/** Gives nothing if there is no digest, or one of an unknown kind. */
export function matchesDigest(bytes: Buffer, labelled: string | undefined): boolean | undefined {
  const [, algorithm, written] = LABELLED.exec(labelled ?? '') ?? [];
  if (algorithm === undefined) return undefined;
  const digest = createHash(algorithm.replace('-', '').toLowerCase()).update(bytes).digest();
  const value = written.replace(/=+$/, '');
  return (
    value.toUpperCase() === base32(digest) ||
    value.toLowerCase() === digest.toString('hex') ||
    Buffer.from(value, 'base64').equals(digest)
  );
}
