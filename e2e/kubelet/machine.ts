import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '@skein/sandbox';
import { ROOT } from '../support/paths.ts';

/** Images and logs, which stay after a run. */
export const WORK = join(ROOT, '.skein', 'kubelet');
export const NODE_IP = '10.200.0.1';
export const CNI_PLUGINS = '/usr/lib/cni';

const PROGRAMS = [
  'unshare',
  'ip',
  'nft',
  'conntrack',
  'buildah',
  'containerd',
  'ctr',
  'runc',
  'busybox',
  'kubelet',
  'kube-proxy',
  'coredns',
];

/** The kubelet sets these, and no namespace covers them. */
const SHARED_SYSCTLS = [
  'vm/overcommit_memory',
  'vm/panic_on_oom',
  'kernel/panic',
  'kernel/panic_on_oops',
  'kernel/keys/root_maxkeys',
  'kernel/keys/root_maxbytes',
];

export function missingPrerequisites(): string | undefined {
  const missing = PROGRAMS.filter((name) => !findProgram(name, process.env['PATH']));
  if (!existsSync(join(CNI_PLUGINS, 'ptp'))) missing.push(`the CNI plugins in ${CNI_PLUGINS}`);
  if (process.platform !== 'linux' || process.getuid?.() !== 0) missing.push('root on Linux');
  if (missing.length === 0) return undefined;
  return `This needs ${missing.join(', ')}. On Debian, as root:
  apt-get install buildah containerd runc containernetworking-plugins busybox-static iproute2 nftables conntrack
  micromamba create -p /tmp/kube -c conda-forge kubernetes-server=1.34 kubernetes-client=1.34 coredns
  export PATH=/tmp/kube/bin:$PATH`;
}

/** Its standard output. Throws, with its standard error, if it fails. */
export function run(command: string, ...args: string[]): string {
  return execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe' });
}

/** Furnishes fresh mount and network namespaces, so that what follows writes nothing to the machine. */
export function enterNamespaces(): void {
  // The API servers here dial pods and Services, so there must be no interface that leads anywhere else.
  const found = Object.keys(networkInterfaces());
  if (found.length > 0) throw new Error(`This needs an empty network namespace, but found ${found.join(', ')}.`);
  for (const folder of ['/run', '/var/lib', '/var/log']) run('mount', '-t', 'tmpfs', 'tmpfs', folder);
  for (const name of SHARED_SYSCTLS) {
    const copy = join('/run', name.replaceAll('/', '.'));
    writeFileSync(copy, readFileSync(`/proc/sys/${name}`));
    run('mount', '--bind', copy, `/proc/sys/${name}`);
  }
  // Among this namespace's own mounts only: unshare has already cut them off from the machine's.
  run('mount', '--make-rshared', '/');
  process.env['TMPDIR'] = '/run';
  for (const name of Object.keys(process.env)) if (/^(https?|all)_proxy$/i.test(name)) delete process.env[name];

  for (const command of [
    'link set lo up',
    'link add node0 type bridge',
    `address add ${NODE_IP}/24 dev node0`,
    'link set node0 up',
    'route add default dev node0',
  ]) {
    run('ip', ...command.split(' '));
  }
}
