import { constants, deflateRawSync } from 'node:zlib';
import { listOf } from '../../../document/page/arguments.js';
import type { RenderOptions } from '../../../document/request/render.js';
import type { HttpRequest } from '../../../document/request/request.js';
import { type CapturedResponse, headerOf, type StoredResponse } from '../../model/response.js';
import { faultOf } from '../faults.js';
import { isRedirect, resolveLocation } from '../location.js';

/** Keeps the responses that a request's `capture` asks for, in the order of their requests. */
export class Captures {
  private readonly parts: readonly string[];
  private readonly slots: (CapturedResponse | undefined)[] = [];
  /** Where a matching request was redirected to, with its place. */
  private readonly redirects: Map<string, number> = new Map();
  private size: number = 0;

  constructor(
    capture: RenderOptions['capture'],
    private readonly maxBytes: number,
  ) {
    this.parts = listOf(capture);
  }

  get responses(): CapturedResponse[] | undefined {
    return this.parts.length === 0 ? undefined : this.slots.filter((each) => each !== undefined);
  }

  /** Call as a request starts. If it matches, this gives the function that takes its response. */
  expect({ url, method }: HttpRequest): ((response: StoredResponse) => void) | undefined {
    const inherited = this.redirects.get(url);
    if (method === 'OPTIONS' || (inherited === undefined && !this.parts.some((part) => url.includes(part))))
      return undefined;
    this.redirects.delete(url);
    const slot = inherited ?? this.slots.push(undefined) - 1;
    return (response) => this.keep(slot, method, response);
  }

  /** A page with only some of its data would pass for whole, so past the limit it fails. */
  private keep(slot: number, method: string, response: StoredResponse): void {
    const { url, status, headers, body } = response;
    const target = isRedirect(response) ? resolveLocation(headerOf(response, 'location') ?? '', url) : null;
    if (target !== null) return void this.redirects.set(target.href.split('#', 1)[0], slot);
    this.size += headers.reduce((sum, [name, value]) => sum + name.length + value.length, body.length + url.length);
    if (this.size > this.maxBytes)
      throw faultOf('too-large', `its captured responses together pass maxBytes (${this.maxBytes})`);
    const packedBody = deflateRawSync(body, { level: constants.Z_BEST_SPEED }).toString('base64');
    this.slots[slot] = { url, method, status, headers, packedBody };
  }
}
