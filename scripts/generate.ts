// Writes the generated files: protobuf code, CRDs and the charts' schemas. With --check, fails if one is stale instead.
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { customResourceDefinitions } from '../packages/common/src/api/crds.ts';
import { valuesSchema } from './values-schema.ts';

const wanted = new Map<string, string>();

const scratch = mkdtempSync(join(tmpdir(), 'skein-generate-'));
try {
  execFileSync('buf', ['generate', '--output', scratch], { stdio: 'inherit' });
  for (const path of globSync('**/*.ts', { cwd: scratch })) wanted.set(path, readFileSync(join(scratch, path), 'utf8'));
} finally {
  rmSync(scratch, { recursive: true });
}

for (const crd of customResourceDefinitions()) {
  const yaml = stringify(JSON.parse(JSON.stringify(crd)), { version: '1.1', lineWidth: 120 });
  wanted.set(
    `deploy/crds/${crd.metadata.name}.yaml`,
    `# Generated from packages/common/src/api. Do not edit.\n${yaml}`,
  );
}

for (const path of globSync('deploy/charts/*/values.yaml')) {
  const schema = valuesSchema(readFileSync(path, 'utf8'));
  wanted.set(join(dirname(path), 'values.schema.json'), `${JSON.stringify(schema, null, 2)}\n`);
}

const changed = [...wanted].filter(([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text);
const extra = globSync(['packages/common/src/gen/**/*.ts', 'deploy/crds/*']).filter((path) => !wanted.has(path));

if (process.argv.includes('--check')) {
  for (const path of [...changed.map(([name]) => name), ...extra]) {
    console.error(`${path} is out of date: run "npm run generate"`);
    process.exitCode = 1;
  }
} else {
  for (const path of extra) rmSync(path);
  for (const [path, text] of changed) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
