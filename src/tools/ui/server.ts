/** The inspector's server. It serves the app, and passes each question to a reader. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { stream } from 'hono/streaming';
import { codeOf, messageOf, WeirError } from '../../util/errors.js';
import { ownFile } from '../../util/own-files.js';
import { COMMON_HEADERS, findRefusal, FRAME_POLICY } from './guards.js';
import type { AnswerLine } from './protocol.js';
import type { InspectedProject } from './reader-messages.js';
import { Readers } from './readers.js';

const USUAL_PORT = 8124;
const PATIENCE_MS = 30_000;
/** A selector or a search travels in the address. */
const MOST_HEADER_BYTES = 256 * 1024;
const HTML = { 'content-type': 'text/html; charset=utf-8' };
const ASSETS = { 'app.js': 'text/javascript', 'app.css': 'text/css', 'icon.svg': 'image/svg+xml' };

export interface InspectorOptions extends InspectedProject {
  /** Without one, the usual port if it is free, and otherwise any. */
  readonly port?: number;
  readonly patienceMs?: number;
}

export interface InspectorServer {
  readonly url: string;
  close(): Promise<void>;
}

function readAsset(name: string): string {
  return readFileSync(ownFile(`dist/ui/${name}`), 'utf8');
}

function createApp(readers: Readers): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(async (context, next) => {
    for (const [name, value] of Object.entries(COMMON_HEADERS)) context.header(name, value);
    const refusal = findRefusal(context.env.incoming);
    return refusal === undefined ? next() : context.text(refusal.reason, refusal.status, { allow: 'GET, HEAD' });
  });
  app.get('/api/:question', (context) => {
    context.header('content-type', 'application/x-ndjson; charset=utf-8');
    if (context.env.incoming.method === 'HEAD') return context.body(null);
    const unwanted = new AbortController();
    context.env.outgoing.on('close', () => unwanted.abort());
    return stream(context, async (body) => {
      const asked = { question: context.req.param('question'), parameters: context.req.query() };
      const last = await readers
        .ask(asked, unwanted.signal, (line) => void body.writeln(JSON.stringify(line)))
        .catch((error: unknown): AnswerLine => ({ kind: 'error', message: messageOf(error) }));
      await body.writeln(JSON.stringify(last));
    });
  });
  for (const [name, type] of Object.entries(ASSETS)) {
    const content = readAsset(name);
    app.get(`/${name}`, (context) => context.body(content, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  const [frame, shell] = [readAsset('frame.html'), readAsset('index.html')];
  app.get('/frame', (context) => context.body(frame, 200, { ...HTML, 'content-security-policy': FRAME_POLICY }));
  // The app reads its view from the address, and says so if there is no such view.
  app.get('*', (context) => context.body(shell, /^\/(?:$|runs\/)/.test(context.req.path) ? 200 : 404, HTML));
  return app;
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
  } catch (error) {
    if (port === undefined && codeOf(error) === 'EADDRINUSE') return listen(server, 0);
    throw new WeirError(`Can't serve on port ${port ?? USUAL_PORT}: ${messageOf(error)}. Choose another with --port.`);
  }
}

export async function serveInspector({
  port,
  patienceMs = PATIENCE_MS,
  ...project
}: InspectorOptions): Promise<InspectorServer> {
  const server = createServer({ maxHeaderSize: MOST_HEADER_BYTES });
  await listen(server, port);
  const readers = new Readers(project, patienceMs);
  const answer = getRequestListener(createApp(readers).fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void answer(request, response));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await readers.close();
    },
  };
}
