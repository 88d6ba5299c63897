import type { Provenance } from '../../document/page/provenance.js';
import { type AnyCallback, type ErrorCallback, Request, type RequestOptions } from '../../document/request/request.js';
import { parseData } from '../../util/json.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Spider } from '../spider/spider.js';

function toRequest(spider: Spider, queued: QueuedRequest): Request {
  const { url, method, headers, body, priority, acceptStatuses, idempotent, session, proxy, timeoutMs } = queued;
  const options: RequestOptions = {
    method,
    headers,
    body,
    callback: Reflect.get(spider, queued.callback) as AnyCallback,
    onError: queued.onError === undefined ? undefined : (Reflect.get(spider, queued.onError) as ErrorCallback),
    data: queued.data === undefined ? undefined : parseData(queued.data),
    priority,
    acceptStatuses,
    idempotent,
    render: queued.render ?? false,
    session,
    proxy,
    timeoutMs,
  };
  return new Request(url, options);
}

export function buildProvenance(spider: Spider, request: QueuedRequest): Provenance {
  return { depth: request.depth, redirects: request.redirectedFrom, buildRequest: () => toRequest(spider, request) };
}
