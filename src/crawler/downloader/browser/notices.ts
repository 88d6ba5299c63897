import { maskSecrets } from '../../../util/masking.js';
import { printable } from '../../../util/printable.js';
import type { Notice } from '../../model/response.js';

/** Each completes "3 pages ...". */
const LABELS = {
  request: 'rendered without a sub-request',
  script: 'with a script error',
  busy: 'taken while still changing',
  pending: 'taken with work still pending',
  cut: 'that a script cut short',
  click: 'on which a repeated click found nothing',
  scroll: 'that were not scrolled to their end',
  window: 'on which an action led to a window or a file',
  screenshot: 'too large for a screenshot',
  form: 'with a form that a script tried to submit',
  shadow: 'with text in shadow DOM',
  tree: 'with a tree that HTML cannot express',
  encoding: 'rendered from a doubtful encoding',
} as const;

const MAX_MESSAGE_LENGTH = 400;

/** Why a rendered page may not be whole. It keeps the first of each kind, and counts the rest. */
export class RenderNotices {
  private readonly kinds: Map<keyof typeof LABELS, { readonly message: string; count: number }> = new Map();

  add(kind: keyof typeof LABELS, message: string): void {
    const first = this.kinds.get(kind);
    if (first !== undefined) first.count++;
    else this.kinds.set(kind, { message: printable(maskSecrets(message).slice(0, MAX_MESSAGE_LENGTH)), count: 1 });
  }

  get notices(): Notice[] {
    return Array.from(this.kinds, ([kind, { message, count }]) => ({
      label: LABELS[kind],
      message: count === 1 ? message : `${message} (and ${count - 1} more)`,
    }));
  }
}

/** A URL for a message. Its query may hold a token. */
export function shortened(url: string): string {
  return maskSecrets(url).replace(/([?#]).*/s, (_, sign) => (sign === '?' ? '?...' : ''));
}
