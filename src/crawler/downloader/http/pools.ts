import { once } from 'node:events';
import type { Socket } from 'node:net';
import { Client, type Dispatcher, Pool } from 'undici';
import { RecentMap } from '../../../util/recent-map.js';
import type { Connector } from '../connect/connector.js';
import type { Exchange } from '../exchange.js';
import { faultOf } from '../faults.js';
import { Http2Connection } from './http2.js';
import { LenientSocket, MAX_REPAIRED_HEAD_BYTES } from './lenient-socket.js';

/** Many servers hang up at 5 s, and a request may cross that. */
const IDLE_MS = 4000;
/** Over all origins, so that a crawl of many hosts doesn't run out of file descriptors. */
const MAX_IDLE_CONNECTIONS = 512;
/** Some servers close after each response without saying so, and none that is sane closes an idle socket in a second. */
const SILENT_CLOSE_MS = 50;
const SAFE_IDLE_MS = 900;

interface ExchangeDispatch extends Dispatcher.DispatchOptions {
  /** A request that crosses the server's closing of a connection is lost, so only some may take that risk. */
  readonly takesRisk: boolean;
  readonly connect: () => Promise<Socket>;
}

type IdleConnections = Set<LenientSocket | Http2Connection>;

/** The connection that was used longest ago makes room. */
function keepIdle(idle: IdleConnections, connection: LenientSocket | Http2Connection): void {
  idle.delete(connection);
  if (idle.add(connection).size <= MAX_IDLE_CONNECTIONS) return;
  const [oldest] = idle;
  idle.delete(oldest);
  oldest.close();
}

/** undici doesn't tell `connect` which request it is for. A client has one at a time, so this one notes it. */
class Http1Client extends Client {
  socket: LenientSocket | undefined;
  private current: ExchangeDispatch | undefined;
  private idleSince: number = 0;

  constructor(
    origin: URL,
    private readonly idle: IdleConnections,
  ) {
    super(origin, {
      connect: (_, callback) =>
        void this.current?.connect().then(
          (socket) => callback(null, (this.socket = new LenientSocket(socket)) as unknown as Socket),
          (error: Error) => callback(error, null),
        ),
      // Both count idle time only. The exchange has one timer for everything.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 1000,
      maxHeaderSize: MAX_REPAIRED_HEAD_BYTES,
    });
    this.on('drain', () => {
      this.current = undefined;
      this.idleSince = performance.now();
      if (this.socket?.destroyed === false) keepIdle(idle, this.socket);
    });
  }

  override dispatch(request: ExchangeDispatch, handler: Dispatcher.DispatchHandler): boolean {
    const { socket } = this;
    const send = (): boolean => super.dispatch(request, handler);
    this.current = request;
    if (socket !== undefined) this.idle.delete(socket);
    if (socket === undefined || socket.destroyed || request.takesRisk) return send();
    const idleMs = performance.now() - this.idleSince;
    if (idleMs > SAFE_IDLE_MS) socket.close();
    if (socket.requests > 1 || idleMs >= SILENT_CLOSE_MS) return send();
    void once(socket, 'close', { signal: AbortSignal.timeout(SILENT_CLOSE_MS) }).then(send, send);
    return false;
  }
}

/**
 * An undici `Pool` for each origin and proxy. undici's `Agent` would keep them by origin alone, and once it has
 * replaced a pool that is still in use, it closes each later one too, so that every request opens a connection.
 */
export class ConnectionPools {
  private readonly pools: Map<string, Pool> = new Map();
  private readonly sessions: Map<string, Http2Connection> = new Map();
  private readonly idle: IdleConnections = new Set();
  /** The origins that don't offer HTTP/2, or have answered it with HTTP_1_1_REQUIRED. */
  private readonly http1Only: RecentMap<true> = new RecentMap(10_000);
  /** The pools in which a request has met a closing connection before. */
  private readonly unreliable: RecentMap<true> = new RecentMap(MAX_IDLE_CONNECTIONS);

  constructor(
    private readonly connector: Connector,
    private readonly offersHttp2: boolean,
  ) {}

  send(exchange: Exchange): void {
    const { url, named, proxy } = exchange.plan;
    // A connection that only a named host may have must not serve a request without that right.
    const key = `${url.origin} ${named} ${proxy?.url.href}`;
    if (this.offersHttp2 && url.protocol === 'https:' && !this.http1Only.get(url.origin))
      this.sendHttp2(exchange, key).catch((error: unknown) => exchange.fail(error));
    else this.sendHttp1(exchange, key);
  }

  close(): void {
    for (const pool of this.pools.values()) void pool.destroy();
    for (const connection of this.idle) connection.close();
  }

  /** `opened` is a socket to use if the pool needs one. */
  private sendHttp1(exchange: Exchange, key: string, opened: Socket[] = []): void {
    const { method, path, headers, body } = exchange.plan.outgoing;
    // Spelt out, since undici reads an object that was spread several times more slowly.
    const request: ExchangeDispatch = {
      method,
      path,
      headers,
      body,
      takesRisk: exchange.isRead && !this.unreliable.get(key),
      connect: async () => opened.pop() ?? this.connector.connect(exchange.startDial(), ['http/1.1']),
    };
    (this.pools.get(key) ?? this.createPool(exchange.plan.url.origin, key)).dispatch(request, exchange);
    opened.pop()?.destroy();
  }

  private createPool(origin: string, key: string): Pool {
    const pool = new Pool(origin, { factory: (url) => new Http1Client(url, this.idle) });
    const dropIfUnused = (): void => {
      if (pool.stats.connected + pool.stats.size === 0 && this.pools.get(key) === pool) this.pools.delete(key);
    };
    pool.on('connectionError', dropIfUnused).on('disconnect', (_, targets) => {
      const { socket } = targets.at(-1) as Http1Client;
      if (socket?.isUnanswered === true && socket.requests > 1) this.unreliable.set(key, true);
      // An aborted request leaves undici's queue just after this event.
      queueMicrotask(dropIfUnused);
    });
    this.pools.set(key, pool);
    return pool;
  }

  private async sendHttp2(exchange: Exchange, key: string): Promise<void> {
    const { origin } = exchange.plan.url;
    let connection = this.sessions.get(key);
    if (connection?.isOpen !== true) {
      const socket = await this.connector.connect(exchange.startDial(), ['h2', 'http/1.1']);
      if (!('alpnProtocol' in socket && socket.alpnProtocol === 'h2')) {
        this.http1Only.set(origin, true);
        return this.sendHttp1(exchange, key, [socket]);
      }
      this.sessions.set(key, (connection = new Http2Connection(socket, origin, IDLE_MS)));
      socket.once('close', () => this.sessions.get(key) === connection && this.sessions.delete(key));
    }
    keepIdle(this.idle, connection);
    connection.send(exchange, ({ isUnprocessed, needsHttp1 }) => {
      const sendsAgain = needsHttp1 && (isUnprocessed || exchange.isRead);
      if (needsHttp1) this.http1Only.set(origin, true);
      if (isUnprocessed || sendsAgain) exchange.markUnsent();
      if (sendsAgain) return this.sendHttp1(exchange, key);
      const code = needsHttp1 ? 'HTTP_1_1_REQUIRED' : 'REFUSED_STREAM';
      exchange.fail(faultOf('reset', `the server turned the request away (${code})`));
    });
  }
}
