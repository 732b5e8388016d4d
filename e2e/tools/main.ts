// Uses the API proxy with other people's clients, unchanged: Helm 3, stern, k9s and Argo CD.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import {
  ALL_TOOLS,
  consistently,
  ensureBinaries,
  eventually,
  findProgram,
  scratchDirectory,
  startFleet,
} from '@skein/sandbox';
import { kubectl, skein, startCommand, type Running } from '../support/commands.ts';
import { deployment, placement } from '../support/fixtures.ts';
import { PROGRAMS } from '../support/paths.ts';
import { step as runStep } from '../support/step.ts';
import { checkArgoCd } from './argo-cd.ts';

const tools = process.env['SKEIN_TOOLS_BIN'] ?? '';
const missing = [
  ...['helm', 'stern', 'k9s', 'argocd', 'redis-server'].filter((name) => !findProgram(name, tools)),
  ...['script', 'unshare', 'ip', 'git'].filter((name) => !findProgram(name, process.env['PATH'])),
];
if (missing.length > 0) {
  console.error(`This needs ${missing.join(', ')}. On Debian:
  apt-get install util-linux iproute2 git
  micromamba create -p /tmp/tools -c conda-forge 'kubernetes-helm<4' stern k9s argocd-cli redis-server
  export SKEIN_TOOLS_BIN=/tmp/tools/bin`);
  process.exit(2);
}
// Argo CD listens on every interface, so all of this runs in a network namespace that has only loopback.
if (Object.keys(networkInterfaces()).length > 0) {
  await ensureBinaries(ALL_TOOLS);
  process.exit(spawnSync('unshare', ['--map-root-user', '--net', ...process.argv], { stdio: 'inherit' }).status ?? 1);
}
execFileSync('ip', ['link', 'set', 'lo', 'up']);

const fleet = await startFleet({
  programs: PROGRAMS,
  members: 2,
  controllers: 'workloads',
  apiProxy: true,
  agentArgs: ['--pod-access', 'exec'],
});
const home = scratchDirectory('tools');
const proxy = join(home, 'kubeconfig');
const env = { KUBECONFIG: proxy, HOME: home, K9S_CONFIG_DIR: home, K9S_LOGS_DIR: home, TERM: 'xterm' };

/** A step that fails does not keep the later ones from running. */
function step(title: string, action: () => Promise<unknown>): Promise<unknown> {
  return runStep(title, action).catch((error: unknown) => {
    console.error(`FAILED: ${title}`, error);
    process.exitCode = 1;
  });
}

function start(tool: string, args: string): Running {
  return startCommand(join(tools, tool), [...args.split(' '), '--namespace=shop'], { env });
}

async function succeeds({ result }: Running): Promise<void> {
  const { code, stderr } = await result;
  assert.equal(code, 0, stderr);
}

/** k9s on a terminal of its own. It reads its keys from a named pipe. */
function startK9s(view: string) {
  const keys = join(home, `keys-${view}`);
  execFileSync('mkfifo', [keys]);
  const inner = `stty cols 200 rows 40; exec "$K9S" --splashless --namespace shop --command ${view}`;
  const running = startCommand('sh', ['-c', 'exec script -qfc "$0" /dev/null <>"$1"', inner, keys], {
    env: { ...env, K9S: join(tools, 'k9s') },
  });
  const screen = () => stripVTControlCharacters(running.stdout);
  return {
    press: (text: string) => writeFileSync(keys, text),
    shows: (pattern: RegExp) => eventually(() => assert.match(screen(), pattern), { timeoutMs: 30_000 }),
    stop: () => running.stop('SIGTERM'),
  };
}

try {
  for (const [tool, args] of [
    ['helm', 'version --short'],
    ['stern', '--version'],
    ['k9s', 'version --short'],
  ] as const)
    console.log(tool, execFileSync(join(tools, tool), args.split(' '), { env, encoding: 'utf8' }).split('\n')[0]);
  await skein(fleet, `kubeconfig --proxy --output-file ${proxy}`);
  await kubectl(proxy, 'create namespace shop');
  const chart = join(home, 'chart');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  for (const object of [deployment('shop', 'web', { replicas: 2, image: '{{ .Values.image }}' }), placement('shop')])
    writeFileSync(join(chart, 'templates', `${object.kind}.yaml`), JSON.stringify(object));

  for (const [verb, image] of [
    ['install', 'app:1'],
    ['upgrade', 'app:2'],
  ]) {
    await step(`helm ${verb} --wait waits for the last cluster`, async () => {
      const release = fleet.member('west').node!.set('Hold', { image });
      const helm = start('helm', `${verb} web ${chart} --set image=${image} --wait --timeout 60s`);
      await eventually(async () => {
        const east = fleet.member('east');
        assert.match(await kubectl(east, '-n shop get deploy web -o wide'), new RegExp(image!));
        await kubectl(east, '-n shop rollout status deploy/web');
      });
      // Helm looks every two seconds.
      await consistently(() => assert.ok(helm.running), { forMs: 5000 });
      release();
      await succeeds(helm);
    });
  }
  await step('helm upgrade --atomic rolls a crashing release back', async () => {
    const { code, stderr } = await start('helm', `upgrade web ${chart} --set image=app:broken --atomic --timeout 12s`)
      .result;
    assert.equal(code, 1);
    assert.match(stderr, /has been rolled back/);
  });

  await step('stern follows the pods of both clusters, and those that come later', async () => {
    const stern = start('stern', 'deploy/web --color never');
    await eventually(() => assert.equal(stern.stdout.match(/\.(east|west) app started app:2/g)?.length, 4));
    await kubectl(proxy, '-n shop set image deploy/web app=app:3');
    await eventually(() => assert.equal(stern.stdout.match(/\.(east|west) app started app:3/g)?.length, 4));
    await kubectl(proxy, '-n shop rollout status deploy/web');
    await stern.stop();
  });

  // Otherwise k9s asks GitHub for its latest version.
  writeFileSync(join(home, 'config.yaml'), 'k9s:\n  skipLatestRevCheck: true\n');
  await step("k9s lists pods, shows a pod's log, and deletes it", async () => {
    const names = async () => (await kubectl(proxy, '-n shop get pods -o name')).trim().split('\n');
    const [first] = await eventually(async () => (assert.equal((await names()).length, 4), names()));
    const k9s = startK9s('pods');
    await k9s.shows(/web-\S+\.east[^]*web-\S+\.west|web-\S+\.west[^]*web-\S+\.east/);
    k9s.press('l');
    await k9s.shows(/started.app:3/);
    await k9s.stop();
    const again = startK9s('po');
    await again.shows(/web-\S+\.(east|west)/);
    // Ctrl-K.
    again.press('\v');
    await eventually(async () => assert.ok(!(await names()).includes(first!)));
    await again.stop();
  });
  for (const [view, pattern] of [
    ['replicasets', /web-[0-9a-f]{10}/],
    ['events', /replicaset\/web-\w+\.(east|west)/],
  ] as const) {
    await step(`k9s lists ${view}`, async () => {
      const k9s = startK9s(view);
      await k9s.shows(pattern);
      await k9s.stop();
    });
  }
  await checkArgoCd(fleet, tools);
} finally {
  await fleet.stop();
}
