// Finds folders that import each other. The linter sees only cycles between files, and only those that exist at run time.
import { globSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';

/** A relative path after `from`, `import` or `import(`. Type-only imports and re-exports match too. */
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*'(\.\.?\/[^']+)'/g;
const TEST_FILE = /\.(?:spec|fixture)\.tsx?$/;

/** For each folder, the folders that it imports, each with one import as an example. */
type FolderGraph = Map<string, Map<string, string>>;

/**
 * An import is counted where the two paths part. There a subfolder stands for everything below it, and the files that lie
 * directly in the shared folder stand for that folder.
 */
function foldersBetween(importer: string, imported: string): [from: string, to: string] {
  const from = posix.dirname(importer).split('/');
  const to = posix.dirname(imported).split('/');
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [from.slice(0, shared + 1).join('/'), to.slice(0, shared + 1).join('/')];
}

function graphOf(sources: ReadonlyMap<string, string>): FolderGraph {
  const graph: FolderGraph = new Map();
  for (const [file, text] of sources) {
    if (TEST_FILE.test(file)) continue;
    for (const [, path = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const [from, to] = foldersBetween(file, posix.join(posix.dirname(file), path));
      if (from !== to) graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file} imports ${path}`));
    }
  }
  return graph;
}

/** Takes each file's text by its path. Returns each cycle as a list of imports that form it. */
export function folderCycles(sources: ReadonlyMap<string, string>): string[][] {
  const graph = graphOf(sources);
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const visit = (folder: string, ancestors: string[], imports: string[]): void => {
    if (ancestors.includes(folder)) cycles.push(imports.slice(ancestors.indexOf(folder)));
    if (visited.has(folder)) return;
    visited.add(folder);
    for (const [next, example] of graph.get(folder) ?? []) visit(next, [...ancestors, folder], [...imports, example]);
  };
  for (const folder of graph.keys()) visit(folder, [], []);
  return cycles;
}

if (import.meta.main) {
  const files = globSync('packages/*/{src,web}/**/*.{ts,tsx}').map((file) => file.replaceAll(sep, '/'));
  if (files.length === 0) throw new Error('found no source files: run this from the root of the repository');
  const cycles = folderCycles(new Map(files.sort().map((file) => [file, readFileSync(file, 'utf8')])));
  for (const imports of cycles) console.error(`These imports form a cycle between folders:\n  ${imports.join('\n  ')}`);
  if (cycles.length > 0) process.exitCode = 1;
}
