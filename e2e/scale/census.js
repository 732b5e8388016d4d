// Loaded into a hub with --import. On SIGUSR2 it collects garbage and logs what the process still holds.
import { getHeapSpaceStatistics } from 'node:v8';

process.report.excludeNetwork = true;
process.on('SIGUSR2', () => {
  globalThis.gc();
  // Compiled code comes and goes with what has run lately, and is no part of a leak.
  const data = getHeapSpaceStatistics().filter(({ space_name }) => !/code|trusted/.test(space_name));
  const heapBytes = data.reduce((sum, space) => sum + space.space_used_size, 0);
  const sockets = process.report
    .getReport()
    .libuv.filter(({ type, remoteEndpoint }) => type === 'tcp' && remoteEndpoint)
    .map(({ localEndpoint, remoteEndpoint }) => ({ from: localEndpoint.port, to: remoteEndpoint.port }));
  console.log(JSON.stringify({ census: { heapBytes, sockets } }));
});
