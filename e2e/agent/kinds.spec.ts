import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DEPLOYMENTS } from '@skein/kube';
import { parseAllDocuments } from 'yaml';
import {
  apply,
  clusterPlacement,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectMetric,
  expectObject,
  metric,
  newNamespace,
  patch,
  read,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { container, expectAgentQuiet, place } from './member-state.ts';

const fleet = useFleet({ members: 1, controllers: 'workloads' });
const east = () => fleet.member('east');
const expectApplied = (count: number) =>
  expectMetric(east().agent, 'skein_agent_applies_total{result="success"}', count);

test('every built-in kind is written once for each change, and nothing done to it on the member is drift', async () => {
  const text = readFileSync(new URL('built-in-kinds.yaml', import.meta.url), 'utf8');
  const objects = parseAllDocuments(text).map((document) => document.toJS() as AnyObject);
  for (const object of objects) await eventually(() => apply(fleet.hub, object));
  const resources = objects
    .filter(({ metadata }) => !metadata.namespace)
    .map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name }));
  const placed = clusterPlacement('kinds', { resources });
  await apply(fleet.hub, placed);
  await expectCondition(fleet.hub, placed, 'Synchronized');
  for (const object of objects) await expectObject(east(), object);
  await expectObject(east(), deployment('kinds', 'a'), { status: { readyReplicas: 1 } });
  await expectAgentQuiet(east());
  await expectApplied(objects.length);

  const change = { metadata: { annotations: { changed: 'yes' } } };
  for (const object of objects) await patch(fleet.hub, object, change);
  await expectCondition(fleet.hub, placed, 'Synchronized');
  for (const object of objects) await expectObject(east(), object, change);
  await expectAgentQuiet(east());
  await expectApplied(2 * objects.length);
  expect(await metric(east().agent, /^skein_agent_drift_detected_total/)).toBe(0);
});

test('odd names, keys, characters, sizes and integers arrive as written, and are repaired', async () => {
  const namespace = await newNamespace(fleet.hub);
  const things = crd('odd.example.com', 'Thing');
  await Promise.all([apply(fleet.hub, things), apply(east(), things)]);
  const spec = {
    largest: 2n ** 63n - 1n,
    smallest: -(2n ** 63n),
    fraction: 0.1,
    text: 'yes\u0000\u007f\u0085\u2028 😀 ${x}',
    keys: JSON.parse('{"__proto__": 1, "constructor": 2, "a/b~c": 3, "": 4, "<<": {"a": 5}}'),
    empties: [{}, [], '', null],
  };
  const thing = {
    apiVersion: 'odd.example.com/v1',
    kind: 'Thing',
    metadata: { namespace, name: 'x'.repeat(253) },
    spec,
  };
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { namespace, name: 'a b?c#d:é' } };
  const large = configMap(namespace, 'large', { text: randomBytes(786_000).toString('base64') });
  const annotated = configMap(namespace, 'annotated');
  annotated.metadata.annotations = { a: 'x'.repeat(256 * 1024 - 1) };
  await place(fleet, [thing, role, large, annotated]);

  expect((await read(east(), thing)).spec).toEqual(spec);
  await expectObject(east(), role);
  await expectObject(east(), annotated, { metadata: annotated.metadata });
  await patch(east(), thing, { spec: { largest: spec.largest - 1n } });
  await patch(east(), large, { data: { text: 'small' } });
  await eventually(async () => (await read(east(), thing)).spec.largest === spec.largest);
  await eventually(async () => (await read(east(), large)).data.text === large.data.text);
  await expectAgentQuiet(east());
});

test('duplicate variables, which server-side apply refuses, are placed, changed and repaired', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = deployment(namespace);
  const env = (...values: string[]) => values.map((value) => ({ name: 'A', value }));
  web.spec.template.spec.containers[0].env = env('1', '2');
  web.metadata.labels = { dropped: 'later' };
  await fleet.hub.client.create(DEPLOYMENTS, web);
  await place(fleet, [configMap(namespace)]);
  await expectObject(east(), web, container({ env: env('1', '2') }));

  await patch(east(), web, container({ env: env('1', 'edited') }));
  await expectObject(east(), web, container({ env: env('1', '2') }));
  await patch(fleet.hub, web, { metadata: { labels: { dropped: null } }, ...container({ env: env('3') }) });
  const { metadata } = await expectObject(east(), web, container({ env: env('3') }));
  expect(metadata.labels).not.toHaveProperty('dropped');
  await expectAgentQuiet(east());
});
