// Installs both charts on a real kubelet, and uses them as a person would. It pulls no image.
// All of it runs in namespaces of its own, with no route out, and ends with them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, rmdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { ALL_TOOLS, ensureBinaries, eventually } from '@skein/sandbox';
import { step } from '../support/step.ts';
import { buildImages } from './images.ts';
import { enterNamespaces, missingPrerequisites, WORK } from './machine.ts';
import { startNode } from './node.ts';
import { printDiagnosis, runScenario } from './scenario.ts';

const CONTAINER_CGROUPS = ['/sys/fs/cgroup/{,*/}k8s.io', '/sys/fs/cgroup/{,*/}k8s.io/*/'];

const { values: flags } = parseArgs({
  options: {
    'etcd-members': { type: 'string', default: '1' },
    // `images` or `cluster` does only that half.
    only: { type: 'string' },
  },
});

/** `unshare` makes this script the first process of the new PID namespace. */
if (process.pid === 1) await inside();
else await outside();

async function outside(): Promise<void> {
  const missing = missingPrerequisites();
  if (missing) {
    console.error(missing);
    process.exit(2);
  }
  await ensureBinaries(ALL_TOOLS);
  mkdirSync(WORK, { recursive: true });
  const before = new Set(globSync(CONTAINER_CGROUPS));
  const namespaces = ['--mount', '--net', '--uts', '--ipc', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const child = spawn('unshare', [...namespaces, ...process.argv], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill('SIGKILL'));
  const [code] = await once(child, 'exit');

  // Control groups are the one thing that outlasts the namespaces. Each can go once its processes have.
  const made = globSync(CONTAINER_CGROUPS).filter((path) => !before.has(path));
  for (const path of made.toSorted().toReversed()) {
    await eventually(() => rmdirSync(path), { timeoutMs: 8000 });
  }
  process.exit(code ?? 1);
}

async function inside(): Promise<never> {
  enterNamespaces();
  if (flags.only !== 'cluster') await step('build the images', buildImages);
  if (flags.only === 'images') process.exit(0);
  const host = await step('start a cluster with a real kubelet', startNode);
  try {
    await runScenario(host, Number(flags['etcd-members']));
  } catch (error) {
    console.error(error);
    await printDiagnosis(host);
    process.exit(1);
  }
  process.exit(0);
}
