import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const END_TO_END = 'test/**/*.e2e.test.ts';
const BUILD = fileURLToPath(new URL('build/', import.meta.url)).replaceAll('\\', '/');

// `--mode quick` and `--mode e2e` each run one tier. With no mode, both run.
export default defineConfig(({ mode }) => ({
  // Node loads tsc's output itself. Through Vite, each module would be compiled again, and run several times slower.
  resolve: { alias: [{ find: /^(?:\.\.\/)+src\//, replacement: BUILD }] },
  test: {
    include: [mode === 'e2e' ? END_TO_END : 'test/**/*.test.ts'],
    exclude: mode === 'quick' ? [END_TO_END] : [],
    server: { deps: { external: [new RegExp(`^${BUILD.replaceAll(/[^\w/]/g, '\\$&')}`)] } },
    globalSetup: ['test/support/build-first.ts', ...(mode === 'test' ? [] : ['test/support/shared-chromium.ts'])],
    setupFiles: 'test/support/setup.ts',
    // Each worker loads weir once, for all its files. So a test must undo what it does to its process.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    env: {
      // A developer's proxy must not draw the tests' traffic.
      no_proxy: '*',
      // Nor may the AWS SDK ever look for credentials at a cloud's metadata address.
      AWS_EC2_METADATA_DISABLED: 'true',
      // Node reads extra certificates as it starts, which doubles the time. Only the installs need them.
      NODE_EXTRA_CA_CERTS: '',
      CA_CERTS_FOR_INSTALLS: process.env.NODE_EXTRA_CA_CERTS ?? '',
    },
    // Many tests wait on a server or a delay, so one worker can't keep a core busy.
    maxWorkers: Math.min(2 * availableParallelism(), 12),
    // No test measures time. These only end one that hangs, and must allow for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { interval: 20, timeout: 60_000 } },
  },
}));
