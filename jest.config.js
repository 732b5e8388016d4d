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

export default {
  testTimeout: 120_000,
  globalSetup: '<rootDir>/scripts/jest-setup.js',
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['<rootDir>/packages/**/*.spec.ts'] },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: ['<rootDir>/e2e/**/*.spec.ts'],
      globalSetup: '<rootDir>/e2e/support/global-setup.js',
      testEnvironment: '<rootDir>/e2e/support/environment.js',
    },
  ],
};
