// Gives jest each spec as one module, with only the parts of Skein that the spec uses. Jest loads every module anew for
// each spec, and the whole tree behind the packages' index files takes it a second.
import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

// Each call of a plugin is a round trip from esbuild's process, so the filters let through only what needs one.

/** Any name but a path, `node:…` and `@skein/…`. Go's patterns have no lookahead. */
const LIBRARY = /^([^./@n]|n[^:]*$|@[^s]|@s[^k])/;

/** Where each library is, by the folder that imports it and its name. */
const libraries = new Map();

/** Jest loads libraries itself, by path, because pnpm shows a library only to the package that depends on it. */
const librariesByPath = {
  name: 'libraries-by-path',
  setup(bundler) {
    bundler.onResolve({ filter: LIBRARY }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData) return undefined;
      if (path === '@jest/globals') return { external: true };
      const key = `${resolveDir} ${path}`;
      if (!libraries.has(key)) libraries.set(key, await bundler.resolve(path, { kind, resolveDir, pluginData: true }));
      const found = libraries.get(key);
      return found.errors.length > 0 ? { errors: found.errors } : { path: found.path, external: true };
    });
  },
};

const root = fileURLToPath(new URL('../..', import.meta.url));
const usingImportMeta = globSync('{bench,e2e,packages/*/src,scripts}/**/*.ts', {
  cwd: root,
  exclude: (path) => path.endsWith('node_modules'),
}).filter((path) => readFileSync(root + path, 'utf8').includes('import.meta'));

/** A module finds the files beside it through `import.meta`, which must therefore stay its own. */
const ownImportMeta = {
  name: 'own-import-meta',
  setup(bundler) {
    bundler.onLoad({ filter: new RegExp(`/(${usingImportMeta.join('|')})$`) }, ({ path }) => {
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      const contents = readFileSync(path, 'utf8').replaceAll(/import\.meta\.(url|filename|dirname)/g, (_, key) =>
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
    plugins: [librariesByPath, ownImportMeta],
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
