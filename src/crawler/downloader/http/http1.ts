import type { Socket } from 'node:net';
import { type buildConnector, Client } from 'undici';
import { codeOf } from '../../../util/errors.js';
import { faultOf } from '../faults.js';
import { type Connection, IDLE_MS, type Outgoing, type Receiver } from './connection.js';
import { LenientSocket } from './lenient-socket.js';

/** undici wants an origin, but is given its socket and each Host header. */
const NO_ORIGIN = 'http://unused.invalid';

/** Some servers close after each response without saying so, and none that is sane closes an idle socket in a second. */
const SILENT_CLOSE_MS = 50;
const SHORTEST_PATIENCE_MS = 900;

function explained(error: Error): Error {
  return codeOf(error) === 'UND_ERR_INVALID_ARG' ? faultOf('bad-request', `it can't be sent: ${error.message}`) : error;
}

export class Http1Connection implements Connection {
  readonly isShared: boolean = false;
  private readonly socket: LenientSocket;
  private readonly client: Client;
  private hasConnected: boolean = false;
  private responses: number = 0;
  private idleSince: number = 0;

  constructor(socket: Socket) {
    this.socket = new LenientSocket(socket);
    // Until undici listens, there is nobody to tell.
    this.socket.on('error', () => {});
    this.client = new Client(NO_ORIGIN, {
      connect: (_, callback) => queueMicrotask(() => this.handOver(callback)),
      // Both count idle time only. The exchange has one timer for everything.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 1000,
    });
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  get isDependable(): boolean {
    const idleMs = performance.now() - this.idleSince;
    return idleMs < SHORTEST_PATIENCE_MS && (this.responses > 1 || idleMs > SILENT_CLOSE_MS);
  }

  send({ method, authority, path, headers, body }: Outgoing, receiver: Receiver): () => void {
    this.client.dispatch(
      { method, path, headers: { host: authority, ...headers }, body },
      {
        onRequestStart: () => {
          this.socket.expectResponse(method, receiver);
          receiver.onSend();
        },
        onResponseData: (_, bytes) => receiver.onData(bytes),
        onResponseEnd: () => {
          this.responses++;
          this.idleSince = performance.now();
          receiver.onEnd();
        },
        onResponseError: (_, error) => receiver.onError(explained(error)),
      },
    );
    return () => this.close();
  }

  close(): void {
    void this.client.destroy();
    this.socket.destroy();
  }

  private handOver(callback: buildConnector.Callback): void {
    if (this.hasConnected || !this.isOpen) callback(faultOf('reset', 'the server closed the connection at once'), null);
    else callback(null, this.socket as unknown as Socket);
    this.hasConnected = true;
  }
}
