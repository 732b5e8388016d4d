import { gzipSync } from 'node:zlib';
import type { KubeObject } from '@skein/kube';
import type { HelmRecord } from '../../model/release.ts';
import { readRecord } from './record.ts';

export interface RecordOptions {
  version?: number;
  status?: string;
  description?: string;
  manifest?: string;
  /** By name: a Job's events, and its phase if Helm has started it in this operation. */
  hooks?: Record<string, [events: string, phase?: string, weight?: number]>;
  /** Of every hook. Default: Job. */
  hookType?: { apiVersion: string; kind: string };
  /** YAML to add to every hook. */
  hookBody?: string;
  chart?: object;
  /** The day on which Helm began it. Default: its version. */
  begun?: number;
}

/** The Secret in which Helm keeps one revision of the release `shop`. */
export function recordSecret(options: RecordOptions = {}): KubeObject {
  const { version = 1, status = 'deployed', description, manifest, chart, begun = version } = options;
  const { apiVersion = 'batch/v1', kind = 'Job' } = options.hookType ?? {};
  const day = (number: number): string => `2020-01-0${number}T00:00:00.5+01:00`;
  const hooks = Object.entries(options.hooks ?? {}).map(([name, [events, phase, weight]]) => ({
    name,
    weight,
    events: events.split(','),
    manifest: `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n${options.hookBody ?? ''}`,
    // A hook that has not started may still show its run in an earlier revision.
    last_run: phase ? { started_at: day(9), phase } : { started_at: '2019-01-01T00:00:00Z', phase: 'Succeeded' },
  }));
  const deleted = status.startsWith('uninstall') ? day(8) : '';
  const info = { status, description, first_deployed: day(1), last_deployed: day(begun), deleted };
  const stored = JSON.stringify({ name: 'shop', namespace: 'shop', version, info, manifest, hooks, chart });
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: {
      namespace: 'shop',
      name: `shop.v${version}`,
      labels: { name: 'shop', version: String(version), status },
    },
    data: { release: btoa(gzipSync(stored).toString('base64')) },
  };
}

export function recordWith(options: RecordOptions): HelmRecord {
  const record = readRecord(recordSecret(options));
  if ('unreadable' in record) throw new Error(record.unreadable);
  return record;
}
