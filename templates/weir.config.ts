import type { Settings } from 'weir-crawler';

// These hold for every spider. A spider's own `settings` outrank them, then WEIR_* variables, then -s.
export default {
  // The least gap between two requests to a host, and how many may be in flight to it.
  delayMs: 1000,
  perHost: 2,
  // Let a site's owner reach you:
  // userAgent: 'my-crawler (+https://example.com/contact)',
} satisfies Partial<Settings>;
