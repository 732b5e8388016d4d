import { expect } from '@jest/globals';
import { eventually, skein, type Cluster, type Running } from '../support/index.ts';
import {
  clusterName,
  memberRecord,
  placementRecords,
  prepareHub,
  store,
  workRecord,
  type Recorded,
} from './recorded-fleet.ts';

const HOSTILE = '<img src=x onerror="document.title=1"> \x1b[2J\x1b]0;title\x07';
const isSilent = (name: string) => name >= clusterName(100) && name < clusterName(160);

/** `shop/web` is on every cluster: sixty are silent, and the last has drifted. `team/api` awaits approval on two. */
export async function storeLargeFleet(plane: Cluster, size: number): Promise<void> {
  const names = Array.from({ length: size }, (_, i) => clusterName(i));
  const last = clusterName(size - 1);
  const web = Object.fromEntries(
    names.map((name): [string, Recorded] => [name, isSilent(name) ? { reason: 'ClusterUnreachable' } : {}]),
  );
  web[last] = { reason: 'Drifted', message: HOSTILE, drifted: 1 };
  const stages = [
    { name: 'canary', phase: 'AwaitingApproval', clusters: 1, updated: 1, available: 1 },
    { name: '(rest)', phase: 'Waiting', clusters: 1, updated: 0, available: 0 },
  ];
  const drift = [{ path: '/data/colour', wanted: '"blue"', found: HOSTILE, manager: 'kubectl-edit' }];
  await prepareHub(plane, 'shop', 'team', 'calm');
  await store(plane, [
    ...names.map((name) => memberRecord(name, isSilent(name))),
    ...placementRecords('shop', 'web', web),
    ...placementRecords('team', 'api', { 'store-000': {}, 'store-001': { revision: 1 } }, stages),
    workRecord('shop', 'web', last, [{ state: 'Drifted', message: HOSTILE, drift }]),
  ]);
}

export async function serveUi(kubeconfig: string, words: string): Promise<{ running: Running; url: URL }> {
  const running = skein.start(kubeconfig, words, { timeoutMs: 600_000 });
  await eventually(async () =>
    expect(running.stdout + running.stderr).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#[\w-]{32}$/m),
  );
  return { running, url: new URL(running.stdout) };
}
