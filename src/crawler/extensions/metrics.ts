/** Serves the stats of a command's runs in Prometheus's text format. It reads them at each scrape, so a page costs nothing. */
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../../util/errors.js';
import { printable } from '../../util/printable.js';
import type { Signals } from '../model/signals.js';
import { OTHERS, type Progress, type Stats } from '../model/stats.js';

const LOOPBACK = '127.0.0.1';
const ADDRESS = /^(?:(?:\[([^\]]+)\]|([^:[\]]+)):)?(\d{1,5})$/;
/** Each name is a time series, and a spider may make its names from what it scrapes. */
const MAX_COUNTER_SERIES = 100;

interface WatchedRun {
  readonly id: number;
  readonly readProgress: () => Progress;
}

/** A value, or the values for each of one more label's. */
type Reader = (progress: Progress, run: WatchedRun) => number | Iterable<readonly [label: string, value: number]>;

function sumBy<Each>(list: readonly Each[], read: (each: Each, at: number) => [string, number]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [label, value] of list.map(read)) sums.set(label, (sums.get(label) ?? 0) + value);
  return sums;
}

function listCounters({ counters = [] }: Stats): Map<string, number> {
  return sumBy(counters, ({ name, value }, at) => [at < MAX_COUNTER_SERIES ? name : OTHERS, value]);
}

/** A name that ends in `_total` is a counter's, and any other is a gauge's. */
const METRICS: Readonly<Record<string, readonly [help: string, read: Reader, label?: string]>> = {
  run_id: ["The run's number in the store.", (_, { id }) => id],
  queued_requests: ['Requests that wait or are under way.', ({ queued }) => queued],
  pages_total: ['Pages that reached a callback.', ({ summary }) => summary.pages],
  items_total: ['Items that were committed.', ({ summary }) => summary.items],
  requests_total: ['Requests sent, with retries and robots.txt.', ({ summary }) => summary.requests],
  retries_total: ['Requests that were tried again.', ({ summary }) => summary.retries],
  reused_pages_total: ['Pages taken from an earlier crawl.', ({ summary }) => summary.reused],
  errors_total: ['Requests that gave no page, and callbacks that threw.', ({ summary }) => summary.errors],
  failures_total: [
    'Requests that failed or were left out, by kind.',
    ({ summary }) => sumBy(summary.failures, ({ kind, count }) => [kind, count]),
    'kind',
  ],
  dropped_items_total: [
    'Items that were left out, by reason.',
    ({ summary: { dropped, duplicates, invalid } }) =>
      Object.entries({ transform: dropped, duplicate: duplicates, invalid }),
    'reason',
  ],
  spider_counter_total: [
    'What the spider counts with this.stats.inc().',
    ({ summary }) => listCounters(summary),
    'name',
  ],
};

/** The format has escapes for only three characters. Other controls are spelt out, for readers that end a line at one. */
function quote(value: string): string {
  const text = printable(value.toWellFormed());
  return `"${text.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

export class MetricsServer {
  private readonly runs: Map<string, WatchedRun> = new Map();
  private readonly server: Server = createServer((request, response) => {
    if (request.url?.split('?', 1)[0] !== '/metrics') response.writeHead(404).end('See /metrics\n');
    else response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(this.render());
  }).unref();

  /** Takes `PORT` or `HOST:PORT`, and gives the URL. */
  async listen(address: string): Promise<string> {
    const [, bracketed, host = bracketed ?? LOOPBACK, port]: readonly (string | undefined)[] =
      ADDRESS.exec(address) ?? [];
    if (port === undefined || Number(port) > 65_535)
      throw new UsageError(`--metrics takes a port, or a host and a port as in 0.0.0.0:9410, not "${address}".`);
    await once(this.server.listen(Number(port), host), 'listening').catch((error: unknown) => {
      throw new UsageError(`Can't serve metrics on port ${port}: ${messageOf(error)}. Give --metrics another.`);
    });
    return `http://${bracketed === undefined ? host : `[${host}]`}:${(this.server.address() as AddressInfo).port}/metrics`;
  }

  watch(signals: Signals): void {
    signals.on('runStarted', ({ id, spider }, _, readProgress) => this.runs.set(spider, { id, readProgress }));
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private render(): string {
    const lines: string[] = [];
    const declare = (name: string, help: string): unknown =>
      lines.push(`# HELP weir_${name} ${help}`, `# TYPE weir_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`);
    for (const [name, [help, read, label]] of Object.entries(METRICS)) {
      declare(name, help);
      for (const [spider, run] of this.runs) {
        const values = read(run.readProgress(), run);
        const series = `weir_${name}{spider=${quote(spider)}`;
        if (typeof values === 'number') lines.push(`${series}} ${values}`);
        else for (const [each, value] of values) lines.push(`${series},${label}=${quote(each)}} ${value}`);
      }
    }
    declare('resident_memory_bytes', "The process's memory, with the parts of the store that it has read.");
    return `${lines.join('\n')}\nweir_resident_memory_bytes ${process.memoryUsage.rss()}\n`;
  }
}
