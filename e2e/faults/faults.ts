import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf, NAMESPACES, resourcePath, sleep, type KubeObject } from '@skein/kube';
import { binaryPath, type ControlPlane, type Fleet, type ManagedProcess, type TcpProxy } from '@skein/sandbox';
import type { Dice } from './dice.ts';

/** A fault on one target. It lasts until the target is usable again; what depends on it is not waited for. */
export interface Strike {
  target: string;
  /** `forMs` is how long the target stays broken. */
  run(forMs: number): Promise<void>;
}

export interface FaultKind {
  name: string;
  /** Restarting an API server costs seconds of processor time, so those faults are rare. */
  weight: number;
  aim(fleet: Fleet, dice: Dice): Strike;
}

function kill(process: ManagedProcess, how: 'kill' | 'stop' = 'kill'): Strike {
  const run = async (forMs: number) => {
    await process[how]();
    await sleep(forMs);
    await process.start();
  };
  return { target: process.logFile, run };
}

/** Three times as long as other faults, so that a frozen leader sometimes outlasts its lease. */
function freeze(process: ManagedProcess): Strike {
  const run = async (forMs: number) => {
    process.pause();
    await sleep(3 * forMs);
    process.resume();
  };
  return { target: process.logFile, run };
}

export function linkTarget(member: string): string {
  return `the link of ${member}`;
}

function onLink(damage: (link: TcpProxy) => void, lasting: boolean = true): FaultKind['aim'] {
  return ({ members }, dice) => {
    const { name, link } = dice.pick(members);
    if (!link) throw new Error('the fleet must be proxied');
    const run = async (forMs: number) => {
      damage(link);
      if (lasting) await sleep(forMs);
      link.restore();
    };
    return { target: linkTarget(name), run };
  };
}

/** Drops all of etcd's history, so that a watch which has to resume is told that it is too old. */
function compact({ client, etcd, etcdUrl }: ControlPlane): Strike {
  const run = async () => {
    const list = await client.request<KubeObject>('GET', resourcePath(NAMESPACES), {
      query: { limit: 1 },
      silenceMs: 2000,
    });
    await promisify(execFile)(binaryPath('etcdctl'), [
      '--endpoints',
      etcdUrl,
      'compact',
      String(list.metadata.resourceVersion),
    ]);
  };
  const missed = (error: unknown) => Promise.reject(new Missed(messageOf(error)));
  return { target: `the history of ${etcd.name}`, run: () => run().catch(missed) };
}

/** The fault did not happen, as when etcd is down or has nothing to compact. It does not count. */
export class Missed extends Error {}

/** The hub's half of the time. */
function anyPlane({ hub, members }: Fleet, dice: Dice): ControlPlane {
  return dice.oneIn(2) ? hub : dice.pick(members);
}

export const FAULT_KINDS: FaultKind[] = [
  { name: 'kill a hub', weight: 50, aim: ({ hubs }, dice) => kill(dice.pick(hubs)) },
  { name: 'stop a hub', weight: 15, aim: ({ hubs }, dice) => kill(dice.pick(hubs), 'stop') },
  { name: 'freeze a hub', weight: 30, aim: ({ hubs }, dice) => freeze(dice.pick(hubs)) },
  { name: 'kill an agent', weight: 90, aim: ({ members }, dice) => kill(dice.pick(members).agent) },
  { name: 'freeze an agent', weight: 50, aim: ({ members }, dice) => freeze(dice.pick(members).agent) },
  { name: 'kill an API server', weight: 10, aim: (fleet, dice) => kill(anyPlane(fleet, dice).apiServer) },
  { name: 'kill etcd', weight: 15, aim: (fleet, dice) => kill(anyPlane(fleet, dice).etcd) },
  { name: 'reset a stream', weight: 170, aim: onLink((link) => link.reset(), false) },
  { name: 'cut a stream', weight: 130, aim: onLink((link) => link.cut()) },
  { name: 'black-hole a stream', weight: 130, aim: onLink((link) => link.blackHole()) },
  { name: 'compact etcd', weight: 310, aim: (fleet, dice) => compact(anyPlane(fleet, dice)) },
];
