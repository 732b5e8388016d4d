import { describe, expect, test } from '@jest/globals';
import { formatFilled, parseFilled, type Filled, type Override } from '@skein/common';
import { getAt, parseJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { toShard } from '../../model/shard.ts';
import { renderWork, type WorkContent, type Works } from '../../model/works.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { renderWorks } from '../render/render.ts';

const digester = new Digester(Buffer.alloc(32));

function kind(apiVersion: string, name: string, content: object): KubeObject {
  return { apiVersion, kind: name, metadata: { name: 'web' }, ...content };
}

function work(object: KubeObject, overrides: Override[], filled?: Filled, previous: Works = new Map()) {
  const manifest = { ...toManifest(object, digester), filled: filled && formatFilled(filled) };
  const { works } = renderWorks({
    revision: { shards: [toShard('/app', '', [manifest], digester)], overrides },
    cluster: { name: 'east' },
    namespaced: false,
    shareOf: () => undefined,
    leftOut: [],
    previous,
    hooks: {} as Hooks,
    digester,
  });
  return works.get('') as WorkContent;
}

function render(...input: Parameters<typeof work>) {
  const [rendered] = work(...input).manifests.values();
  return {
    object: parseJson<KubeObject>(rendered?.json ?? ''),
    digest: rendered?.digest,
    ...parseFilled(rendered?.filled),
  };
}

const ROLLING = { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } };
const RECREATE = [{ patch: { spec: { strategy: { type: 'Recreate' } } } }];
const rolling = kind('apps/v1', 'Deployment', { spec: { strategy: ROLLING } });

describe('a default that an override makes invalid', () => {
  const balanced = {
    type: 'LoadBalancer',
    allocateLoadBalancerNodePorts: true,
    externalTrafficPolicy: 'Cluster',
    ipFamilyPolicy: 'SingleStack',
  };
  test.each<[string, string, object, object, object]>([
    ['apps/v1', 'Deployment', { strategy: ROLLING }, { strategy: { type: 'Recreate' } }, {}],
    [
      'apps/v1',
      'StatefulSet',
      { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 0 } } },
      { updateStrategy: { type: 'OnDelete' } },
      {},
    ],
    [
      'v1',
      'Service',
      balanced,
      { type: 'NodePort' },
      { externalTrafficPolicy: 'Cluster', ipFamilyPolicy: 'SingleStack' },
    ],
    ['v1', 'Service', balanced, { type: 'ClusterIP' }, { ipFamilyPolicy: 'SingleStack' }],
    ['v1', 'Service', balanced, { type: 'ExternalName' }, {}],
    ['batch/v1', 'Job', { podReplacementPolicy: 'TerminatingOrFailed' }, { podFailurePolicy: { rules: [] } }, {}],
  ])('is dropped from a %s %s, case %#', (apiVersion, name, spec, patch, stays) => {
    const { object } = render(kind(apiVersion, name, { spec }), [{ patch: { spec: patch } }]);
    expect(object['spec']).toEqual({ ...stays, ...patch });
  });

  test('is dropped from a subject that becomes a service account', () => {
    const subjects = [{ kind: 'User', name: 'ci', apiGroup: 'rbac.authorization.k8s.io' }];
    const { object } = render(kind('rbac.authorization.k8s.io/v1', 'RoleBinding', { subjects }), [
      { jsonPatch: [{ op: 'replace', path: '/subjects/0/kind', value: 'ServiceAccount' }] },
    ]);
    expect(object['subjects']).toEqual([{ kind: 'ServiceAccount', name: 'ci' }]);
  });

  test('stays if it has another value, or a later override makes it valid again', () => {
    const rollingUpdate = { maxSurge: 1, maxUnavailable: '25%' };
    const written = kind('apps/v1', 'Deployment', { spec: { strategy: { rollingUpdate } } });
    expect(getAt(render(written, RECREATE).object, '/spec/strategy/rollingUpdate')).toEqual(rollingUpdate);
    const back = { patch: { spec: { strategy: { type: 'RollingUpdate' } } } };
    expect(render(rolling, [...RECREATE, back]).object).toEqual(rolling);
  });

  test('is dropped although a stored Work still has it', () => {
    const { shard, differences } = work(rolling, RECREATE);
    const patch = JSON.stringify([{ op: 'replace', path: '/spec/strategy/type', value: 'Recreate' }]);
    const stored = new Map([...differences].map(([key, difference]) => [key, { ...difference, patch }]));
    const { object } = render(rolling, RECREATE, undefined, new Map([['', renderWork(shard, stored, digester)]]));
    expect(object['spec']).toEqual({ strategy: { type: 'Recreate' } });
  });
});

describe('what is left to the member', () => {
  const CLASS = '/spec/storageClassName';
  const claim = kind('v1', 'PersistentVolumeClaim', { spec: { storageClassName: 'hub' } });
  const containers = [
    { name: 'app', image: 'app:1', imagePullPolicy: 'IfNotPresent', ports: [{ containerPort: 80, protocol: 'TCP' }] },
  ];
  const pod = kind('v1', 'Pod', { spec: { containers, securityContext: {}, tolerations: [{ key: 'a' }] } });
  const POLICY = '/spec/containers/0/imagePullPolicy';
  const podFilled = {
    local: [{ path: '/spec/tolerations' }],
    standard: [POLICY, '/spec/containers/0/ports/0/protocol', '/spec/securityContext'],
  };
  const image = (value: string): Override => ({ patch: { spec: { containers: [{ name: 'app', image: value }] } } });

  test.each<[Override, string[]]>([
    [{ patch: { metadata: { labels: { a: 'b' } } } }, [CLASS]],
    [{ jsonPatch: [{ op: 'test', path: CLASS, value: 'hub' }] }, [CLASS]],
    [{ jsonPatch: [{ op: 'copy', from: CLASS, path: '/spec/volumeName' }] }, [CLASS]],
    [{ patch: { spec: { storageClassName: 'hub' } } }, []],
    [{ patch: { spec: { storageClassName: 'fast' } } }, []],
    [{ jsonPatch: [{ op: 'replace', path: CLASS, value: 'hub' }] }, []],
    [{ jsonPatch: [{ op: 'remove', path: CLASS }] }, []],
  ])('after %j is %j', (override, paths) => {
    const { local } = render(claim, [override], { local: [{ path: CLASS }] });
    expect(local.map(({ path }) => path)).toEqual(paths);
  });

  test.each([
    ['app:latest', true],
    ['registry:5000/app', true],
    ['app:latest@sha256:00', true],
    ['app:2', false],
    ['app@sha256:00', false],
  ])('includes the pull policy of %s: %s', (value, left) => {
    const { local } = render(pod, [image(value)], { standard: [POLICY] });
    expect(local).toEqual(left ? [{ path: POLICY, from: '/spec/containers/0/image' }] : []);
  });

  test('does not include a default that may have been written', () => {
    expect(render(pod, [image('app')], { unsure: [POLICY] })).toMatchObject({ local: [], unsure: [POLICY] });
  });

  test.each<[string, string, object, string, object]>([
    ['networking.k8s.io/v1', 'NetworkPolicy', { policyTypes: ['Ingress'] }, 'policyTypes', { egress: [{}] }],
    ['batch/v1', 'Job', { completions: 1, parallelism: 1 }, 'completions', { parallelism: 3 }],
    ['batch/v1', 'Job', { backoffLimit: 6 }, 'backoffLimit', { backoffLimitPerIndex: 1 }],
    ['v1', 'Pod', { serviceAccount: 'a', serviceAccountName: 'a' }, 'serviceAccount', { serviceAccountName: null }],
  ])('includes what follows from an overridden field of a %s %s, case %#', (apiVersion, name, spec, field, patch) => {
    const path = `/spec/${field}`;
    const { local } = render(kind(apiVersion, name, { spec }), [{ patch: { spec: patch } }], {
      standard: [path],
    });
    expect(local).toEqual([{ path, from: `/spec/${Object.keys(patch).join()}` }]);
  });

  test('follows a list item that moves, and lets go of a list that is added to', () => {
    const jsonPatch: Override['jsonPatch'] = [
      {
        op: 'add',
        path: '/spec/containers/0',
        value: { name: 'first', image: 'a:1', imagePullPolicy: 'IfNotPresent' },
      },
      { op: 'add', path: '/spec/securityContext/runAsUser', value: 1 },
      { op: 'add', path: '/spec/tolerations/-', value: { key: 'b' } },
    ];
    expect(render(pod, [image('app'), { jsonPatch }], podFilled)).toMatchObject({
      local: [{ path: '/spec/containers/1/imagePullPolicy', from: '/spec/containers/1/image' }],
      standard: [],
    });
  });

  test('changes no digest, and names only fields that the overrides left as they were', async () => {
    const ports = [{ containerPort: 80, protocol: 'TCP', name: 'http' }];
    const choices: Override[] = [
      image('app'),
      image('app:2'),
      { patch: { spec: { containers: [{ name: 'app', ports }] } } },
      { patch: { spec: { containers: [{ name: 'app', imagePullPolicy: 'Never' }] } } },
      { patch: { spec: { securityContext: { runAsUser: 1 } } } },
      { patch: { spec: { tolerations: [{ key: 'b' }] } } },
      { jsonPatch: [{ op: 'add', path: '/spec/containers/0', value: { name: 'first', imagePullPolicy: 'Always' } }] },
    ];
    const property = fc.property(fc.shuffledSubarray(choices), (overrides) => {
      const { object, digest, local, standard } = render(pod, overrides, podFilled);
      expect(digest).toBe(render(pod, overrides).digest);
      for (const path of [...local.map((field) => field.path), ...standard])
        expect(getAt(object, path)).toEqual(getAt(pod, path.replace('/1/', '/0/')));
      const tolerationsSet = overrides.some(({ patch }) => getAt(patch, '/spec/tolerations'));
      expect(local.some(({ path }) => path === '/spec/tolerations')).toBe(!tolerationsSet);
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });
});
