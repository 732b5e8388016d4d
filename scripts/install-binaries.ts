// Makes sure that the programs that the tests run are there, and prints the path of each.
import { ensureBinaries } from '../packages/sandbox/src/binaries/ensure.ts';
import { binaryPath } from '../packages/sandbox/src/binaries/find.ts';
import { ALL_TOOLS } from '../packages/sandbox/src/binaries/releases.ts';

await ensureBinaries(ALL_TOOLS);
console.log(ALL_TOOLS.map((tool) => binaryPath(tool)).join('\n'));
