/** Runs before each test file, in a process that has run other files. */
import { afterEach, vi } from 'vitest';
import { forgetSecrets } from '../../src/util/masking.js';

forgetSecrets();
afterEach(() => void vi.useRealTimers());
