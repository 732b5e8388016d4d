// Holds the API servers that the spec files of one run share. Prints its socket, and ends when its input does.
import { once } from 'node:events';
import { installCrd, wantedCrds } from '../../packages/hub/src/state/installation/crds.ts';
import { ApiServerPool } from '../../packages/sandbox/src/pool/pool.ts';
import { endSandbox } from '../../packages/sandbox/src/process/janitor.ts';

const pool = new ApiServerPool((client) => Promise.all(wantedCrds().map((crd) => installCrd(client, crd))));
console.log(await pool.listen());
await once(process.stdin.resume(), 'end');
// This kills the servers without waiting for any to be emptied.
await endSandbox();
process.exit();
