// A dedicated hub that the last release's chart and programs installed, upgraded with this checkout's.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { install, prepareNamespace } from '../install/charts.ts';
import { LocalPods, untilReady, type LocalPod } from '../install/local-pods.ts';
import { eventually, helm, kubectl, ROOT, scratchDirectory, skein, useControlPlane } from '../support/index.ts';
import { buildRelease, RELEASED_COMMIT } from './release.ts';

const host = useControlPlane({ name: 'host' });
const files = scratchDirectory('chart');

test('helm upgrade takes no right from a service account, until the tenant rules are turned on', async () => {
  const released = dirname((await buildRelease()).hub);
  const archive = join(files, 'chart.tgz');
  const tree = `${RELEASED_COMMIT}:deploy/charts/skein-hub`;
  execFileSync('git', ['archive', '--prefix=skein-hub/', '--output', archive, tree], { cwd: ROOT });
  await prepareNamespace(host, 'skein-system');
  await helm(host, `install skein-hub ${archive} -n skein-system`);

  const pods = new LocalPods(host, 'skein-system');
  const running = new Map<string, LocalPod>();
  const roll = async (...parts: string[]) => {
    for (const part of parts) {
      const old = running.get(part);
      if (old) await Promise.all([old.process, ...old.sidecars].map((each) => each.kill()));
      running.set(part, await pods.run(part === '-etcd' ? 'StatefulSet' : 'Deployment', `skein-hub${part}`));
    }
    await untilReady(running.get('')!);
  };
  pods.programs = released;
  await roll('-certificates', '-etcd', '-api-server', '-controllers', '');

  const admin = join(files, 'admin');
  const server = `https://127.0.0.1:${running.get('-api-server')!.port(6443)}`;
  await skein(host, `kubeconfig --server ${server} --output-file ${admin}`);
  await kubectl(admin, 'create serviceaccount ci');
  await kubectl(admin, 'create rolebinding ci --clusterrole edit --serviceaccount default:ci');
  const ci = join(files, 'ci');
  await skein(admin, `kubeconfig --service-account default/ci --output-file ${ci}`);
  const works = () => eventually(() => kubectl(ci, 'get --raw /apis/skein.dev/v1alpha1/namespaces/default/placements'));
  const checked = async () =>
    JSON.parse((await skein.try(admin, 'check -o json')).stdout).checks.find(
      ({ check }: any) => check === 'tenant-rules',
    );
  await works();

  await helm(host, 'upgrade skein-hub deploy/charts/skein-hub -n skein-system --reset-then-reuse-values');
  pods.programs = undefined;
  // The new API server may be up before the new hub, or after it.
  await roll('-certificates', '-api-server');
  await works();
  await roll('');
  await eventually(async () =>
    expect(await kubectl(admin, '-n skein-system get configmap skein-hub-info -o yaml')).toContain('tenantRules: ""'),
  );
  await kubectl(ci, 'create configmap after-the-upgrade');
  expect(await checked()).toMatchObject({ result: 'warn', message: expect.stringContaining('tenants.rules=all') });

  await install(host, 'skein-hub', { tenants: { rules: 'all' } });
  await roll('');
  await eventually(() =>
    expect(kubectl(ci, 'get --raw /api/v1/namespaces/default/configmaps')).rejects.toThrow('is for members'),
  );
  expect(await checked()).toMatchObject({ result: 'pass' });
  await skein(admin, `kubeconfig --service-account default/ci --output-file ${ci}-again`);
  await works();
}, 900_000);
