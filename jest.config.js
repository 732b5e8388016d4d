const shared = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { target: 'esnext', parser: { syntax: 'typescript' }, experimental: { keepImportAttributes: true } } },
    ],
  },
};

const endToEnd = {
  ...shared,
  globalSetup: '<rootDir>/e2e/support/global-setup.js',
  testEnvironment: '<rootDir>/e2e/support/environment.js',
};

export default {
  testTimeout: 120_000,
  // A file spends about half its time waiting. More than two fleets at once would starve a small machine.
  maxWorkers: 2,
  globalSetup: '<rootDir>/scripts/jest-setup.js',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/packages/**/*.spec.ts'] },
    {
      ...endToEnd,
      displayName: 'e2e',
      testMatch: ['<rootDir>/e2e/**/*.spec.ts'],
      testPathIgnorePatterns: ['/node_modules/', '/e2e/browser/', '/e2e/upgrade/'],
    },
    // These need Chromium, which `npm test` does not.
    { ...endToEnd, displayName: 'browser', testMatch: ['<rootDir>/e2e/browser/*.spec.ts'] },
    // This builds the last release, and so needs the repository's history.
    { ...endToEnd, displayName: 'upgrade', testMatch: ['<rootDir>/e2e/upgrade/*.spec.ts'] },
  ],
};
