import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { ensureBinaries } from '../binaries/ensure.ts';
import { binaryPath } from '../binaries/find.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { ManagedProcess } from '../process/managed-process.ts';
import { LOOPBACK, reservePort } from '../process/ports.ts';
import { answersOk } from '../process/probe.ts';

export interface PrometheusOptions {
  /** What it scrapes, in the text format. It is called at each scrape. */
  metrics: () => string | Promise<string>;
  /** Default 250. */
  scrapeIntervalMs?: number;
  /** Default: a free one. Reserve one first if an agent's flags must name it. */
  port?: number;
  /** The content of `--web.config.file`, for TLS or passwords. With it, the start does not wait for readiness. */
  web?: object;
  signal?: AbortSignal | undefined;
}

export interface Prometheus {
  /** For `--prometheus-url`. */
  url: string;
  process: ManagedProcess;
  stop(): Promise<void>;
}

/** A real Prometheus on loopback, with one target that this process serves. It first scrapes some 5 s after its start. */
export async function startPrometheus(options: PrometheusOptions): Promise<Prometheus> {
  const { metrics, scrapeIntervalMs = 250, web, signal } = options;
  await ensureBinaries(['prometheus'], { signal });
  const [port, targetPort] = [options.port ?? (await reservePort()), await reservePort()];
  const target = createServer((_, response) => {
    response.setHeader('Content-Type', 'text/plain; version=0.0.4');
    Promise.try(metrics).then(
      (text) => response.end(`${text}\n`),
      () => response.writeHead(500).end(),
    );
  });
  await once(target.listen(targetPort, LOOPBACK).unref(), 'listening');

  const directory = scratchDirectory('prometheus');
  const file = (name: string, content: object): string => {
    writeFileSync(join(directory, name), JSON.stringify(content));
    return join(directory, name);
  };
  const config = {
    global: { scrape_interval: `${scrapeIntervalMs}ms` },
    scrape_configs: [
      { job_name: 'sandbox', honor_labels: true, static_configs: [{ targets: [`${LOOPBACK}:${targetPort}`] }] },
    ],
  };
  const url = `${web && 'tls_server_config' in web ? 'https' : 'http'}://${LOOPBACK}:${port}`;
  const server = new ManagedProcess({
    name: 'prometheus',
    command: binaryPath('prometheus'),
    args: [
      `--config.file=${file('prometheus.yaml', config)}`,
      `--web.config.file=${file('web.yaml', web ?? {})}`,
      `--web.listen-address=${LOOPBACK}:${port}`,
      `--storage.tsdb.path=${join(directory, 'data')}`,
    ],
    logFile: join(directory, 'prometheus.log'),
    ready: async () => web !== undefined || answersOk(`${url}/-/ready`),
    signal,
  });
  const stop = async (): Promise<void> => {
    await server.dispose();
    target.close().closeAllConnections();
  };
  await server.start().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { url, process: server, stop };
}
