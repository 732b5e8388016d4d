// Argo CD's real application controller and repo server, which sync a git repository to the hub.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { consistently, eventually, scratchDirectory, type Access, type Fleet } from '@skein/sandbox';
import { parse } from 'yaml';
import { kubectl, startCommand } from '../support/commands.ts';
import { crd, deployment, placement, type AnyObject } from '../support/fixtures.ts';
import { ROOT } from '../support/paths.ts';
import { step } from '../support/step.ts';

const API = 'argoproj.io/v1alpha1';

function inArgo(apiVersion: string, kind: string, name: string, rest: object, labels?: object): object {
  const metadata = { namespace: 'argocd', name, labels: { 'app.kubernetes.io/part-of': 'argocd', ...labels } };
  return { apiVersion, kind, metadata, ...rest };
}

function clusterSecret({ name, server, caPem, user }: Access): object {
  const tlsClientConfig = { caData: btoa(caPem), certData: btoa(user.certificatePem), keyData: btoa(user.keyPem) };
  const stringData = { name, server, config: JSON.stringify({ tlsClientConfig }) };
  return inArgo('v1', 'Secret', name, { stringData }, { 'argocd.argoproj.io/secret-type': 'cluster' });
}

/** The manual's own health script for Placements. */
function settings(): object {
  const page = readFileSync(join(ROOT, 'docs/tasks/deploy-tools.md'), 'utf8');
  return parse(/^```yaml\n(data:\n {2}resource\.customizations[^]*?)^```/m.exec(page)![1]!);
}

export async function checkArgoCd(fleet: Fleet, tools: string): Promise<void> {
  const home = scratchDirectory('argo');
  const apply = (...objects: object[]) =>
    kubectl(fleet, 'apply -f -', { input: objects.map((each) => JSON.stringify(each)).join('\n') });
  const destinations = [fleet.hub.access, await fleet.throughProxy()];
  const anything = [{ group: '*', kind: '*' }];
  await kubectl(fleet, 'create namespace argocd');
  await apply(
    ...['Application', 'AppProject'].map((kind) =>
      crd('argoproj.io', kind, { versions: ['v1alpha1'], subresources: {} }),
    ),
  );
  await eventually(() =>
    apply(
      inArgo('v1', 'ConfigMap', 'argocd-cm', settings()),
      inArgo('v1', 'Secret', 'argocd-secret', { stringData: { 'server.secretkey': 'unused' } }),
      inArgo(API, 'AppProject', 'default', {
        spec: {
          sourceRepos: ['*'],
          destinations: [{ server: '*', namespace: '*' }],
          clusterResourceWhitelist: anything,
        },
      }),
      ...destinations.map(clusterSecret),
    ),
  );

  const env = { HOME: home, TMPDIR: home, KUBECONFIG: fleet.hub.kubeconfig, ARGOCD_FAKE_IN_CLUSTER: 'true' };
  const paths = { ARGOCD_ASK_PASS_SOCK: join(home, 'ask'), ARGOCD_SSH_DATA_PATH: home, ARGOCD_TLS_DATA_PATH: home };
  const start = (program: string, args: string, name?: string) =>
    startCommand(join(tools, program), args.split(' '), {
      cwd: home,
      env: { ...env, ...paths, ARGOCD_GPG_ENABLED: 'false', ARGOCD_BINARY_NAME: name },
      timeoutMs: 600_000,
    });
  const redis = '--redis 127.0.0.1:6379';
  const programs = [
    start('redis-server', '--bind 127.0.0.1'),
    start('argocd', `${redis} --address 127.0.0.1 --metrics-address 127.0.0.1 --disable-tls`, 'argocd-repo-server'),
    start(
      'argocd',
      `${redis} -n argocd --repo-server 127.0.0.1:8081 --repo-server-plaintext`,
      'argocd-application-controller',
    ),
  ];
  try {
    for (const { name, server } of destinations)
      await step(`Argo CD syncs to the ${name}, and reads the whole fleet's health`, () =>
        checkApplication(name, server),
      );
  } catch (error) {
    for (const { stderr } of programs) console.error(stderr.slice(-3000));
    throw error;
  } finally {
    await Promise.all(programs.map((each) => each.stop('SIGKILL')));
  }

  async function checkApplication(name: string, server: string): Promise<void> {
    const namespace = `argo-${name}`;
    const repository = join(home, name);
    const git = (args: string) => execFileSync('git', args.split(' '), { cwd: repository, encoding: 'utf8' }).trim();
    mkdirSync(repository);
    git('init -q');
    await kubectl(fleet, `create namespace ${namespace}`);
    const deploy = (...objects: AnyObject[]) => {
      writeFileSync(join(repository, 'all.yaml'), objects.map((each) => JSON.stringify(each)).join('\n---\n'));
      git('add .');
      git('-c user.name=test -c user.email=test@example.com commit -qm change');
      const source = { repoURL: `file://${repository}`, path: '.', targetRevision: git('rev-parse HEAD') };
      const syncPolicy = { automated: { prune: true, selfHeal: true } };
      return apply(
        inArgo(API, 'Application', name, {
          spec: { project: 'default', source, destination: { server, namespace }, syncPolicy },
        }),
      );
    };
    const is = (health: string) => async () => {
      const { status } = JSON.parse(await kubectl(fleet, `-n argocd get application ${name} -o json`));
      const found = [status?.sync?.revision, status?.sync?.status, status?.health?.status];
      assert.deepEqual(found, [git('rev-parse HEAD'), 'Synced', health], JSON.stringify(status));
    };

    const release = fleet.member('west').node!.set('Hold', { namespace });
    await deploy(deployment(namespace), placement(namespace));
    await eventually(() => kubectl(fleet.member('east'), `-n ${namespace} rollout status deploy/web`));
    await eventually(is('Progressing'));
    await consistently(is('Progressing'));
    release();
    await eventually(is('Healthy'));
    await deploy(deployment(namespace, 'web', { image: 'app:broken' }), placement(namespace));
    await eventually(is('Degraded'));
    await deploy(deployment(namespace, 'other'), placement(namespace));
    await eventually(is('Healthy'));
    for (const member of fleet.members)
      await eventually(async () =>
        assert.equal(await kubectl(member, `-n ${namespace} get deploy -o name`), 'deployment.apps/other\n'),
      );
  }
}
