import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';

/**
 * An `import` of one of Node's modules reads all its exports, and so loads what they would load on demand: `node:http`
 * brings a whole second HTTP client, and `node:tls` every public CA. This takes each module as `require` does.
 */
export const requireBuiltIns: Plugin = {
  name: 'require-built-ins',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, kind }) =>
      kind === 'import-statement' && isBuiltin(path) ? { path, namespace: 'built-in' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};
