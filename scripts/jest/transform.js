// Gives jest each spec as one module, with only the parts of Skein that the spec uses. Jest loads every module anew for
// each spec, and the whole tree behind the packages' index files takes it a second.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { withoutGeneratedClient } from '../without-generated-client.ts';

/** Jest loads libraries itself, by path, because pnpm shows a library only to the package that depends on it. */
const librariesByPath = {
  name: 'libraries-by-path',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || /^(@skein\/|@kubernetes\/client-node|node:)/.test(path)) return undefined;
      if (path === '@jest/globals') return { external: true };
      const found = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
      return found.errors.length > 0 ? { errors: found.errors } : { path: found.path, external: true };
    });
  },
};

/** A module finds the files beside it through `import.meta`, which must therefore stay its own. */
const ownImportMeta = {
  name: 'own-import-meta',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      const source = await readFile(path, 'utf8');
      const contents = source.replaceAll(/import\.meta\.(url|filename|dirname)/g, (_, key) =>
        JSON.stringify(meta[key]),
      );
      return { contents, loader: 'ts' };
    });
  },
};

async function bundle(spec) {
  const { outputFiles } = await build({
    entryPoints: [spec],
    outfile: `${spec}.js`,
    write: false,
    bundle: true,
    platform: 'node',
    conditions: [],
    format: 'esm',
    sourcemap: 'external',
    sourcesContent: false,
    plugins: [withoutGeneratedClient, librariesByPath, ownImportMeta],
    logLevel: 'silent',
  });
  const text = (suffix) => outputFiles.find(({ path }) => path.endsWith(suffix)).text;
  return { code: text('.js'), map: text('.map') };
}

/** Jest asks for a spec's cache key, and then for its code unless that is cached. */
const bundles = new Map();

export default {
  async getCacheKeyAsync(_, spec) {
    const { code, map } = await bundle(spec);
    bundles.set(spec, { code, map });
    return createHash('sha256').update(spec).update(code).update(map).digest('hex').slice(0, 32);
  },
  processAsync: async (_, spec) => bundles.get(spec),
};
