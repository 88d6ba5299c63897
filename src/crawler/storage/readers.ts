/** LMDB's table of readers, which names each process by its id, and holds a file lock on that id while it lives. */
import { constants } from 'node:os';
import * as lmdb from 'lmdb';

/** What lmdb-js has beneath its declared interface. */
interface Native {
  readonly Txn: new (env: unknown, flags: number) => { readonly address: number };
  readonly resetTxn: (address: number) => void;
}

const READ_ONLY = 0x20000;

/**
 * Lists this process as a reader for as long as the result is kept, with no response held. Gives nothing if a process
 * with the same id is listed, as one in another container can be. An ordinary read would spin for 10 s, and then crash.
 */
export function registerReader(root: lmdb.RootDatabase): object | undefined {
  const { Txn, resetTxn } = (lmdb as unknown as { nativeAddon: Native }).nativeAddon;
  try {
    const transaction = new Txn((root as unknown as { env: unknown }).env, READ_ONLY);
    resetTxn(transaction.address);
    return transaction;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === constants.errno.EAGAIN) return undefined;
    throw error;
  }
}

/** The ids of the live processes that have the file open, in whichever container. */
export function listReaders(root: lmdb.RootDatabase): number[] {
  root.readerCheck();
  return Array.from(root.readerList().matchAll(/^ *(\d+) /gm), ([, pid]) => Number(pid));
}
