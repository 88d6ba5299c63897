/** Takes a large file from a worker's disk to its coordinator's, through a Redis list that holds a few pieces at a time. */
import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { FileWriter } from '../downloader/body/file-body.js';
import { DownloadError } from '../downloader/faults.js';
import type { TemporaryFile } from '../model/response.js';

const PIECE_BYTES = 512 * 1024;
const MAX_PIECES = 8;
const POLL_MS = 5;
/** A list that nobody reads for this long is given up, and Redis drops it. */
const PATIENCE_MS = 60_000;

export function nameFileList(prefix: string, task: string): string {
  return `${prefix}:file:${task}`;
}

/** It just stops if the coordinator does. */
export async function sendFile(redis: Redis, list: string, path: string, isOver: () => boolean): Promise<void> {
  for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES }) as AsyncIterable<Buffer>) {
    let [length] = await Promise.all([redis.rpush(list, piece), redis.pexpire(list, PATIENCE_MS)]);
    for (const giveUpAt = performance.now() + PATIENCE_MS; length >= MAX_PIECES; length = await redis.llen(list)) {
      if (isOver() || performance.now() > giveUpAt) return;
      await sleep(POLL_MS);
    }
  }
}

/** `sent` is the worker's own copy, and `ended` its task. A piece that Redis lost or repeated shows in the hash. */
export async function receiveFile(
  redis: Redis,
  list: string,
  sent: TemporaryFile,
  folder: string,
  ended: Promise<unknown>,
): Promise<TemporaryFile> {
  let hasEnded = false;
  void ended.then(() => (hasEnded = true));
  const writer = new FileWriter(folder);
  try {
    while (writer.size < sent.bytes) {
      const isLastLook = hasEnded;
      const piece = await redis.lpopBuffer(list).catch(() => null);
      if (piece !== null) writer.write(piece);
      else if (isLastLook) break;
      else await sleep(POLL_MS);
    }
    const file = writer.finish();
    if (file.sha256 === sent.sha256) return file;
    throw new DownloadError({ code: 'reset', message: 'it was lost on its way from a worker', sent: true, head: null });
  } catch (error) {
    writer.discard();
    throw error;
  }
}
