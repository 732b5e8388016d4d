import { expect, test } from '@jest/globals';
import { objectKey, type MemberCluster, type Placement } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { CONFIG_MAPS, DEPLOYMENTS, Discovery, SECRETS, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { preview } from './preview.ts';

const interpreter = new Interpreters();
const ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };
const served = { verbs: ['get', 'list', 'watch', 'create'], subresources: [], singular: '', shortNames: [] };
const discovery = new Discovery(
  [CONFIG_MAPS, DEPLOYMENTS, SECRETS, ACCOUNTS].map((type) => ({ ...type, ...served })),
  [],
);
const CLUSTERS = ['east', 'west'];

const core = (kind: string, name: string, rest: object = {}, more: object = {}): KubeObject => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace: 'shop', name, ...more },
  ...rest,
});
const podSpec = (spec: object) => ({ spec: { template: { spec } } });
const pulling = (name: string) => ({ imagePullSecrets: [{ name }] });
const web = (spec: object): KubeObject => ({ ...core('Deployment', 'web', podSpec(spec)), apiVersion: 'apps/v1' });
const on = (name: string, override: object) => ({
  clusters: { names: [name] },
  resources: [{ kind: 'Deployment' }],
  ...override,
});

async function sent(objects: KubeObject[], spec: object): Promise<Map<string, KubeObject[]>> {
  const { manifests, faults } = await preview({
    placement: {
      metadata: { namespace: 'shop', name: 'app' },
      spec: { resources: [{ kind: 'Deployment' }], ...spec },
    } as unknown as Placement,
    clusters: CLUSTERS.map((name) => ({ metadata: { name }, spec: {} }) as MemberCluster),
    bindings: [],
    discovery,
    interpreter,
    list: async ({ kind }) => objects.filter((object) => object.kind === kind),
  });
  expect(faults).toEqual([]);
  return manifests;
}

async function namesSent(objects: KubeObject[], spec: object) {
  const manifests = await sent(objects, spec);
  return CLUSTERS.map((name) =>
    manifests
      .get(name)
      ?.map(({ metadata }) => metadata.name)
      .sort()
      .join(' '),
  );
}

const OBJECTS = [
  web(pulling('base')),
  ...['base', 'extra', 'pull-east', 'pull-west'].map((name) => core('Secret', name)),
  core('ServiceAccount', 'robot', pulling('extra')),
];

test.each([
  ['adds one', [on('east', { patch: podSpec(pulling('extra')) })], ['base extra web', 'base web']],
  ['drops one', [on('east', { patch: podSpec({ imagePullSecrets: null }) })], ['web', 'base web']],
  ['omits their user', [on('west', { omit: true })], ['base web', '']],
  [
    'names one for each cluster',
    [{ resources: [{ kind: 'Deployment' }], patch: podSpec(pulling('pull-${cluster.name}')) }],
    ['base pull-east web', 'base pull-west web'],
  ],
  [
    'adds one that has its own',
    [on('west', { patch: podSpec({ serviceAccountName: 'robot' }) })],
    ['base web', 'base extra robot web'],
  ],
  ['matches no cluster', [on('north', { patch: podSpec(pulling('extra')) })], ['base web', 'base web']],
])('dependencies follow an override that %s', async (_, overrides, expected) => {
  expect(await namesSent(OBJECTS, { overrides })).toEqual(expected);
});

test('what resources selects goes everywhere, and includeDependencies: false follows no override', async () => {
  const overrides = [on('east', { patch: podSpec(pulling('extra')) })];
  const resources = [{ kind: 'Deployment' }, { kind: 'Secret', name: 'extra' }];
  expect(await namesSent(OBJECTS, { overrides, resources })).toEqual(['base extra web', 'base extra web']);
  expect(await namesSent(OBJECTS, { overrides, includeDependencies: false })).toEqual(['web', 'web']);
});

test("a controller's object is placed as a dependency, and not otherwise", async () => {
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Vault', name: 'v', uid: '1', controller: true }];
  const secrets = ['base', 'unused'].map((name) => core('Secret', name, {}, { ownerReferences }));
  expect(await namesSent([web(pulling('base')), ...secrets], { resources: undefined })).toEqual([
    'base web',
    'base web',
  ]);
});

test('each cluster gets exactly what its own rendered objects refer to', async () => {
  const change = fc.oneof(
    fc.constantFrom('extra', 'pull-${cluster.name}', 'missing').map((name) => ({ patch: podSpec(pulling(name)) })),
    fc.constantFrom('robot', null).map((serviceAccountName) => ({ patch: podSpec({ serviceAccountName }) })),
    fc.constantFrom({ patch: podSpec({ imagePullSecrets: null }) }, { omit: true }),
  );
  const override = fc.tuple(fc.constantFrom(...CLUSTERS, 'north'), change).map(([name, each]) => on(name, each));
  await fc.assert(
    fc.asyncProperty(fc.array(override, { maxLength: 4 }), async (overrides) => {
      for (const manifests of (await sent(OBJECTS, { overrides })).values()) {
        const reached = manifests.filter(({ kind }) => kind === 'Deployment');
        for (const object of reached)
          for (const { kind, name } of await interpreter.dependencies(object))
            reached.push(...OBJECTS.filter((each) => each.kind === kind && each.metadata.name === name));
        expect(new Set(manifests.map(objectKey))).toEqual(new Set(reached.map(objectKey)));
      }
    }),
    { seed: 12, numRuns: 200 },
  );
});
