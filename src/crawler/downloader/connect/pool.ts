import type { Connection } from '../http/connection.js';

/** Over all origins, so that a crawl of many hosts doesn't run out of file descriptors. */
const MOST_KEPT = 512;

/** The connections that can take another request. */
export class Pool {
  private readonly byKey: Map<string, Connection[]> = new Map();
  /** The one that was used longest ago comes first. */
  private readonly keys: Map<Connection, string> = new Map();
  /** Where a request has met a closing connection before. */
  private readonly distrusted: Set<string> = new Set();

  /** A request that crosses the server's closing is lost, and one that can't be repeated must not take that risk. */
  take(key: string, isRepeatable: boolean): Connection | undefined {
    const takesRisk = isRepeatable && !this.distrusted.has(key);
    const kept = this.byKey.get(key) ?? [];
    for (let i = kept.length - 1; i >= 0; i--) {
      const connection = kept[i];
      const fits = connection.isOpen && (takesRisk || connection.isDependable);
      if (!connection.isOpen || (fits && !connection.isShared)) this.forget(connection, key);
      if (fits) return connection;
    }
    return undefined;
  }

  distrust(key: string): void {
    if (this.distrusted.size === MOST_KEPT) this.distrusted.clear();
    this.distrusted.add(key);
  }

  keep(key: string, connection: Connection): void {
    if (!connection.isOpen) return;
    if (!this.keys.delete(connection)) {
      const kept = this.byKey.get(key);
      if (kept === undefined) this.byKey.set(key, [connection]);
      else kept.push(connection);
    }
    this.keys.set(connection, key);
    if (this.keys.size <= MOST_KEPT) return;
    const [[oldest, itsKey]] = this.keys;
    this.forget(oldest, itsKey);
    oldest.close();
  }

  close(): void {
    for (const connection of this.keys.keys()) connection.close();
    this.keys.clear();
    this.byKey.clear();
  }

  private forget(connection: Connection, key: string): void {
    const kept = this.byKey.get(key) ?? [];
    kept.splice(kept.lastIndexOf(connection), 1);
    if (kept.length === 0) this.byKey.delete(key);
    this.keys.delete(connection);
  }
}
