import type { Plugin } from 'esbuild';

/** By library: the modules that it requires for features which the agent never uses. */
const UNUSED: Record<string, string[]> = {
  // Schemas, its own logger, plugins' versions and injected requests.
  fastify: [
    '@fastify/ajv-compiler',
    '@fastify/fast-json-stringify-compiler',
    './logger-pino.js',
    'semver',
    'light-my-request',
  ],
  // The server, and the descriptors of its admin services.
  '@grpc/grpc-js': ['./server', './server-credentials', './server-interceptors', '@grpc/proto-loader'],
  // Every transport but the console.
  winston: ['./file', './http', './stream'],
  // Exemplars, and other ways to export.
  'prom-client': ['@opentelemetry/api', './lib/pushgateway', './lib/cluster'],
};

/** V8 keeps a bundle's whole text in memory, and these modules would be a third of the agent's. */
export const withoutUnusedParts: Plugin = {
  name: 'without-unused-parts',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ importer, path }) => {
      const library = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//.exec(importer.replaceAll('\\', '/'))?.[1] ?? '';
      return UNUSED[library]?.includes(path) ? { path, namespace: 'unused' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path }) => ({
      contents: `module.exports = function leftOut() { throw new Error("${path} is not in this bundle"); };`,
    }));
  },
};
