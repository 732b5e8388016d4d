import { availableParallelism, totalmem } from 'node:os';

/** Two for each core, since a file spends more than half of its time waiting. A file's fleet takes up to 4 GiB. */
const workers = Math.min(availableParallelism() * 2, Math.floor(totalmem() / 2 ** 32), 6);

const shared = {
  testEnvironment: '<rootDir>/scripts/jest/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.spec\\.ts$': '<rootDir>/scripts/jest/transform.js' },
};

const endToEnd = { ...shared, globalSetup: '<rootDir>/e2e/support/global-setup.js' };

export default {
  testTimeout: 120_000,
  maxWorkers: Math.max(workers, 2),
  watchman: false,
  testSequencer: '<rootDir>/scripts/jest/sequencer.js',
  globalSetup: '<rootDir>/scripts/jest/setup.js',
  globalTeardown: '<rootDir>/scripts/jest/teardown.js',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/{packages,scripts}/**/*.spec.ts'] },
    {
      ...endToEnd,
      displayName: 'e2e',
      testMatch: ['<rootDir>/e2e/**/*.spec.ts'],
      testPathIgnorePatterns: ['/node_modules/', '/e2e/browser/', '/e2e/upgrade/', '/e2e/versions/'],
    },
    // These need Chromium, which `npm test` does not.
    { ...endToEnd, displayName: 'browser', testMatch: ['<rootDir>/e2e/browser/*.spec.ts'] },
    // This builds the last release, and so needs the repository's history.
    {
      ...endToEnd,
      displayName: 'upgrade',
      testMatch: ['<rootDir>/e2e/upgrade/*.spec.ts'],
      testEnvironmentOptions: { pooled: false },
    },
    // This installs seven versions of Kubernetes, and the pool has only one.
    {
      ...endToEnd,
      displayName: 'versions',
      testMatch: ['<rootDir>/e2e/versions/*.spec.ts'],
      testEnvironmentOptions: { pooled: false },
    },
  ],
};
