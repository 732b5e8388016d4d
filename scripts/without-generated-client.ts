import type { Plugin } from 'esbuild';

/**
 * `KubeConfig` imports an HTTP client and the whole generated API, for two methods that Skein never calls. They would be
 * a third of each bundle and be loaded at each start.
 */
export const withoutGeneratedClient: Plugin = {
  name: 'without-generated-client',
  setup(bundler) {
    bundler.onResolve({ filter: /^(undici|\.\/gen\/index\.js)$/ }, ({ importer, path }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path, namespace: 'left-out' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'left-out' }, () => ({
      contents: `function leftOut() { throw new Error("the generated Kubernetes client is not in this bundle"); }
        export { leftOut as Agent, leftOut as ProxyAgent, leftOut as createConfiguration, leftOut as ServerConfiguration };`,
    }));
  },
};
