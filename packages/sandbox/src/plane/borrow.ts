import { rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { ApiServer, ApiServerAddress } from './api-server.ts';
import { scratchDirectory } from '../process/janitor.ts';
import type { TestFile } from '../process/test-file.ts';

/** What a borrower asks of the pool. */
export interface LoanRequest {
  /** The admission plugins to turn off. */
  disabledAdmission: string[];
  /** Whether the server may have Skein's CRDs already. */
  forHub: boolean;
}

/** The pool's answer to a borrower. */
export type Loan = { address: ApiServerAddress } | { error: string };

/**
 * Takes an API server from the pool. It goes back only when the file has ended and its processes are dead, so that
 * nothing of this file can write to the next borrower's server.
 */
export async function borrowApiServer(file: TestFile, name: string, request: LoanRequest): Promise<ApiServer> {
  // Make the directory first. That registers the killing of the file's processes, which must precede the server's
  // return.
  const directory = scratchDirectory(name);
  const socket = connect(file.pool ?? '');
  file.afterwards.push(() => socket.destroy());
  socket.write(`${JSON.stringify(request)}\n`);
  const loan = await new Promise<Loan>((resolve, reject) => {
    const lines = createInterface(socket).on('error', reject);
    lines.once('line', (line) => resolve(JSON.parse(line) as Loan));
    lines.once('close', () => reject(new Error('the pool of API servers has ended')));
  });
  if ('error' in loan) throw new Error(`the pool has no API server for ${name}: ${loan.error}`);
  return {
    address: loan.address,
    directory,
    etcd: outOfReach(name, 'etcd'),
    apiServer: outOfReach(name, 'apiServer'),
    egress: outOfReach(name, 'egress'),
    stop: () => rm(directory, { recursive: true, force: true }),
  };
}

function outOfReach<T extends object>(name: string, part: string): T {
  return new Proxy({} as T, {
    get() {
      throw new Error(`${name} is borrowed from the pool: start it with "exclusive: true" to use its ${part}`);
    },
  });
}
