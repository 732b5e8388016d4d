import { messageOf, type Log } from '@skein/kube';
import fastify from 'fastify';
import { collectDefaultMetrics, register } from 'prom-client';
import { formatAddress, type Address } from './flags.ts';

/** Kubernetes allows 30 s by default; this leaves it time to see a clean exit. */
const STOP_DEADLINE_MS = 15_000;

export interface Service {
  /** Why the program cannot do its work yet, or `undefined` when it can. */
  notReady(): string | undefined;
  /** Does the work until the signal aborts, then cleans up. Rejecting ends the program with an error. */
  run(signal: AbortSignal): Promise<void>;
}

/** Takes the place of fastify's schema compilers, which it would otherwise load at once. */
function noSchemas(): never {
  throw new Error('these routes have no schemas');
}

/** Runs a service as a process: `/healthz`, `/readyz` and `/metrics`, and a clean stop on SIGTERM or SIGINT. */
export async function runServer(httpListen: Address, log: Log, service: Service): Promise<never> {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      if (stopping.signal.aborted) return;
      log.info('stopping', { signal });
      stopping.abort();
      setTimeout(() => exit(log, new Error('did not stop in time')), STOP_DEADLINE_MS);
    });
  }
  process.on('uncaughtException', (error) => exit(log, error, error.stack));

  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  const compilersFactory = { buildValidator: noSchemas, buildSerializer: noSchemas };
  const http = fastify({ requestTimeout: 10_000, bodyLimit: 1024, schemaController: { compilersFactory } });
  http.get('/healthz', (_, reply) => reply.send('ok\n'));
  http.get('/readyz', (_, reply) => {
    const cause = stopping.signal.aborted ? 'stopping' : service.notReady();
    return reply.code(cause ? 503 : 200).send(`${cause ?? 'ok'}\n`);
  });
  http.get('/metrics', async (_, reply) => reply.type(register.contentType).send(await register.metrics()));

  try {
    await http.listen(httpListen).catch((cause: unknown) => {
      throw new Error(`cannot serve --http-listen ${formatAddress(httpListen)}: ${messageOf(cause)}`, { cause });
    });
    await service.run(stopping.signal);
  } catch (error) {
    if (!stopping.signal.aborted) exit(log, error);
  }
  return exit(log);
}

function exit(log: Log, error?: unknown, stack?: string): never {
  if (error === undefined) log.info('stopped');
  else log.error(messageOf(error), { stack });
  process.exit(error === undefined ? 0 : 1);
}
