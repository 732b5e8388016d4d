import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { CRDS } from '@skein/kube';
import { binaryPath, startControlPlane } from '@skein/sandbox';
import { installCrd, isEstablished, needsUpgrade, wantedCrds } from './crds.ts';

function crd(release: string | undefined, digest: string) {
  const annotations = release ? { 'skein.dev/release': release, 'skein.dev/schema-digest': digest } : undefined;
  return { apiVersion: '', kind: '', metadata: { name: '', annotations } };
}

it.each([
  [undefined, '', '1.10.0', true],
  ['1.9.0', 'other', '1.10.0', true],
  ['1.10.0-rc.2', 'other', '1.10.0', true],
  ['1.10.0-rc.2', 'other', '1.10.0-rc.10', true],
  ['1.10.0', 'other', '1.10.0', true],
  ['1.10.0', 'same', '1.10.0', false],
  ['1.10.0', 'other', '1.9.0', false],
  ['1.10.0', 'other', '1.10.0-rc.2', false],
  ['2.0.0-rc.1', 'other', '1.10.0', false],
])('a CRD from %s with the %s schema, under a hub of %s: upgraded is %s', (installed, digest, hub, expected) => {
  expect(needsUpgrade(crd(installed, digest), crd(hub, 'same'))).toBe(expected);
});

it('gets a CRD served that a killed API server left half installed', async () => {
  const plane = await startControlPlane({ exclusive: true });
  try {
    const wanted = wantedCrds().find(({ metadata }) => metadata.name.startsWith('resourcetypes'))!;
    await installCrd(plane.client, wanted);
    const halfway = await plane.client.get<any>(CRDS, wanted.metadata);
    await plane.apiServer.kill();
    const installing = { status: 'False', reason: 'Installing', message: 'the initial names have been accepted' };
    for (const each of halfway.status.conditions) if (each.type === 'Established') Object.assign(each, installing);
    const key = `/registry/apiextensions.k8s.io/customresourcedefinitions/${wanted.metadata.name}`;
    const input = JSON.stringify({ ...halfway, metadata: { ...halfway.metadata, resourceVersion: undefined } });
    execFileSync(binaryPath('etcdctl'), [`--endpoints=${plane.etcdUrl}`, 'put', key], { input });
    await plane.apiServer.start();

    expect(isEstablished(await plane.client.get(CRDS, wanted.metadata))).toBe(false);
    await installCrd(plane.client, wanted);
    expect(isEstablished(await plane.client.get(CRDS, wanted.metadata))).toBe(true);
  } finally {
    await plane.stop();
  }
});
