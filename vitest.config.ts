import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // A developer's proxy must not draw the tests' traffic.
    env: { no_proxy: '*' },
    // Many tests wait on a server or a delay, so no core need be kept free.
    maxWorkers: '100%',
    // No test measures time. These only end one that hangs, and must allow for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
