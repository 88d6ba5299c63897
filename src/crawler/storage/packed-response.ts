/** Snapshots that pass between the cache and other machines, and are unpacked only if something here reads them. */
import type { Snapshot } from '../model/queued-request.js';
import { type PackedBody, unpackBody } from './body-codec.js';

export interface SizedBody extends PackedBody {
  /** Unpacked. */
  readonly length: number;
}

/** By identity, so that a copy with another body can't carry the packed form of the first. */
const bodies: WeakMap<Snapshot, SizedBody> = new WeakMap();

export function packedSnapshot(head: Omit<Snapshot, 'body'>, packed: SizedBody): Snapshot {
  let body: Uint8Array | undefined;
  const snapshot = {
    ...head,
    get body(): Uint8Array {
      return (body ??= unpackBody(packed.bytes));
    },
  };
  bodies.set(snapshot, packed);
  return snapshot;
}

export function packedBodyOf(snapshot: Snapshot): SizedBody | undefined {
  return bodies.get(snapshot);
}

/** All but the body, which is not read. */
export function headOf(snapshot: Snapshot): Omit<Snapshot, 'body'> {
  const head: Partial<Record<keyof Snapshot, unknown>> = {};
  for (const name of Object.keys(snapshot) as (keyof Snapshot)[]) if (name !== 'body') head[name] = snapshot[name];
  return head as Omit<Snapshot, 'body'>;
}
