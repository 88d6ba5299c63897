/** Turns what a callback gets into a snapshot's fields, and back. */
import { deflateRawSync } from 'node:zlib';
import { pageOf } from '../../crawler/executor/inline-executor.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { Settings } from '../../crawler/spider/settings.js';
import type { Page } from '../../document/page/page.js';
import type { RenderOptions } from '../../document/request/render.js';
import { MASK } from '../../util/masking.js';
import { restoreBody, saveBody } from './body.js';
import { restoreData, type SavedBody, type SavedRequest, type SavedResponse, saveData } from './format.js';

/** A PNG of one pixel. No secret could be taken out of a real screenshot. */
const BLANK_SCREENSHOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==';

export function maskFills(render: RenderOptions | undefined): RenderOptions | undefined {
  if (render?.actions === undefined) return render;
  return { ...render, actions: render.actions.map((each) => ('fill' in each ? { ...each, value: MASK } : each)) };
}

/** `isRead` tells whether the callback reads `page.request`. */
export function saveRequest(request: QueuedRequest, isRead: boolean): SavedRequest {
  const { url, method, callback, onError, depth, session, redirectedFrom, priority, acceptStatuses, headers } = request;
  const { body, idempotent, timeoutMs } = request;
  const known = { url, method, callback, onError, data: saveData(request.data), depth, session, redirectedFrom };
  const saved = { ...known, priority, acceptStatuses, idempotent, timeoutMs, render: maskFills(request.render) };
  if (!isRead) return saved;
  if (body === null) return { ...saved, headers };
  return {
    ...saved,
    headers,
    body: typeof body === 'string' ? saveBody(Buffer.from(body), 'utf-8') : saveBody(body, 'bytes'),
  };
}

export function restoreRequest({ data, headers = {}, body, ...rest }: SavedRequest): QueuedRequest {
  const content = body === undefined ? null : body.encoding === 'utf-8' ? body.text.join('') : restoreBody(body);
  return { ...rest, data: restoreData(data), headers, body: content };
}

function saveHeaders(headers: StoredResponse['headers']): string[] {
  return headers.map(([name, value]) => `${name}: ${value}`);
}

export function restoreHeaders(lines: readonly string[]): StoredResponse['headers'] {
  return lines.map((line) => {
    const colon = line.indexOf(': ');
    return [line.slice(0, colon), line.slice(colon + 2)];
  });
}

function savePageBody(page: Page): SavedBody {
  return saveBody(page.body, page.encoding.name);
}

export function saveResponse(response: StoredResponse, settings: Settings): SavedResponse {
  const { url, status, headers, fetchedAt, rendering } = response;
  const page = pageOf(response, settings);
  return {
    url,
    status,
    fetchedAt: new Date(fetchedAt).toISOString(),
    headers: saveHeaders(headers),
    rendering: rendering && {
      encoding: rendering.encoding,
      movedTo: rendering.movedTo,
      hasScreenshot: rendering.screenshot === undefined ? undefined : true,
      captured: (rendering.captured ?? []).map((each, index) => ({
        url: each.url,
        method: each.method,
        status: each.status,
        headers: saveHeaders(each.headers),
        body: savePageBody(page.captured[index]),
      })),
    },
    body: rendering === undefined ? savePageBody(page) : saveBody(response.body, 'utf-8'),
  };
}

export function restoreResponse({ url, status, fetchedAt, headers, rendering, body }: SavedResponse): StoredResponse {
  return {
    url,
    status,
    fetchedAt: Date.parse(fetchedAt),
    headers: restoreHeaders(headers),
    declaredCharset: null,
    body: restoreBody(body),
    rendering: rendering && {
      encoding: rendering.encoding,
      movedTo: rendering.movedTo,
      cookies: [],
      notices: [],
      screenshot: rendering.hasScreenshot === true ? BLANK_SCREENSHOT : undefined,
      captured: rendering.captured.map(({ body: content, ...head }) => ({
        ...head,
        headers: restoreHeaders(head.headers),
        packedBody: deflateRawSync(restoreBody(content)).toString('base64'),
      })),
    },
  };
}
