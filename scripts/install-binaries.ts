// Makes sure that the programs that the tests run are there, and prints the path of each.
import { ALL_TOOLS, binaryPath, ensureBinaries } from '../packages/sandbox/src/index.ts';

await ensureBinaries(ALL_TOOLS);
console.log(ALL_TOOLS.map((tool) => binaryPath(tool)).join('\n'));
