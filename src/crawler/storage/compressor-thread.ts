import { parentPort } from 'node:worker_threads';
import { packBody } from './body-codec.js';

parentPort?.on('message', (bodies: readonly Uint8Array[] | null) => {
  if (bodies === null) return parentPort?.close();
  const packed = bodies.map(packBody);
  parentPort?.postMessage(
    packed,
    packed.map(({ bytes }) => bytes.buffer as ArrayBuffer),
  );
});
// Says that it has loaded.
parentPort?.postMessage([]);
