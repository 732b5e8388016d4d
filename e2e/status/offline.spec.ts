import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { deployment, placement, ROOT, scratchDirectory, skein } from '../support/index.ts';

const KARMADA = `
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: ovens}
spec:
  target: {apiVersion: example.com/v1, kind: Oven}
  customizations:
    retention: {luaScript: "function Retain(a) return a end"}
    replicaRevision:
      luaScript: >
        function ReviseReplica(oven, trays)
          oven.spec.label = "trays: " .. trays / 2
          return oven
        end
---
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterWebhookConfiguration
metadata: {name: kitchen}
webhooks:
  - name: kitchen.example.com
    clientConfig: {service: {namespace: kitchen, name: hooks}}
    rules:
      - {operations: [InterpretHealth, Retain], apiGroups: [example.com], apiVersions: [v1], kinds: [Fridge, Hob, "*"]}
`;

function saved(text: string): string {
  const path = join(scratchDirectory('interpret'), 'file.yaml');
  writeFileSync(path, text);
  return path;
}

const answersIn = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const linesOf = (...requests: unknown[]) =>
  requests.map((request) => (typeof request === 'string' ? request : JSON.stringify(request))).join('\r\n');

test('interpret answers the example requests', async () => {
  const output = await skein(
    undefined,
    'interpret -f examples/interpreters --requests examples/interpreters/requests.jsonl',
  );
  expect(answersIn(output)).toMatchObject([
    { healthy: true },
    { object: { state: { phase: 'Starting', readyShards: 3 } } },
    { object: { status: { frames: 42, byCluster: 'east=40 west=2' } } },
    { replicas: 3, replicaRequirements: { resourceRequest: { cpu: '500m', memory: '1536Mi' } } },
  ]);
});

test('interpret knows built-in kinds, and gives a bad request an error in its place', async () => {
  const object = deployment('shop', 'web', { replicas: 2 });
  const status = { observedGeneration: 5, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
  const aggregatedStatus = ['east', 'west'].map((clusterName) => ({ clusterName, applied: true, status }));
  const input = linesOf(
    '{',
    '',
    { operation: 'Retain', object },
    { operation: 'ReviseReplica', object },
    { operation: 'AggregateStatus', object, aggregatedStatus },
  );
  expect(answersIn(await skein(undefined, 'interpret --requests -', { input }))).toMatchObject([
    { error: expect.stringContaining('standard input:1: this is not JSON') },
    { error: expect.stringContaining('standard input:3: operation must be one of') },
    { error: expect.stringContaining('replicas must be a whole number') },
    { object: { status: { replicas: 4, readyReplicas: 4 } } },
  ]);
});

test("convert names what it leaves behind, and its result answers as Karmada's document does", async () => {
  const { code, stdout, stderr } = await skein.try(undefined, 'convert -f -', { input: KARMADA });
  expect(code).toBe(0);
  expect(stderr).toMatch(/ovens: retention is not carried over.*\n.*kitchen: Retain is not.*\n.*every group or kind/);
  expect(parseAllDocuments(stdout).map((document) => document.toJS())).toMatchObject([
    { kind: 'ResourceInterpreter', metadata: { name: 'ovens' } },
    { metadata: { name: 'kitchen-1-fridge' }, spec: { webhook: { operations: ['InterpretHealth'] } } },
    { spec: { target: { apiVersion: 'example.com/v1', kind: 'Hob' } } },
  ]);
  const oven = { apiVersion: 'example.com/v1', kind: 'Oven', metadata: { name: 'big' }, spec: { fan: {}, racks: [] } };
  const input = linesOf({ operation: 'ReviseReplica', object: oven, replicas: 6 });
  for (const text of [KARMADA, stdout]) {
    const output = await skein(undefined, ['interpret', '-f', saved(text), '--requests', '-'], { input });
    expect(answersIn(output)).toEqual([{ object: { ...oven, spec: { ...oven.spec, label: 'trays: 3' } } }]);
  }
});

test('convert keeps documents of one name apart', async () => {
  const { items } = JSON.parse(await skein(undefined, 'convert -o json -f -', { input: `${KARMADA}---${KARMADA}` }));
  expect(new Set(items.map(({ metadata }: any) => metadata.name)).size).toBe(6);
});

test('a misspelt field is refused with its file and line', async () => {
  const text =
    '# mine\n{apiVersion: skein.dev/v1alpha1, kind: ResourceInterpreter, metadata: {name: a}, spec: {target: {apiVersion: v1, kind: A}, rules: {helth: {}}}}';
  expect(await skein.try(undefined, ['interpret', '-f', saved(text), '--requests', '-'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('file.yaml:2: a: spec.rules has no field helth'),
  });
});

test('the Argo CD health check in the docs tells done, waiting and failed apart', async () => {
  const [, block] =
    /```yaml\n(data:[^`]*)```/.exec(readFileSync(join(ROOT, 'docs/tasks/deploy-tools.md'), 'utf8')) ?? [];
  const interpretStatus = `function ReflectStatus(obj)\n${Object.values(parse(block).data).join('')}end`;
  const { apiVersion, kind } = placement('shop');
  const spec = { target: { apiVersion, kind }, lua: { interpretStatus } };
  const file = saved(JSON.stringify({ apiVersion, kind: 'ResourceInterpreter', metadata: { name: 'argo' }, spec }));
  const having = (type: string, observedGeneration = 2) => ({
    operation: 'InterpretStatus',
    object: {
      apiVersion,
      kind,
      metadata: { generation: 2 },
      status: { observedGeneration, conditions: [{ type, status: 'True' }] },
    },
  });
  const input = linesOf(having('Ready'), having('Ready', 1), having('Reconciling'), having('Stalled'));
  const answers = answersIn(await skein(undefined, ['interpret', '-f', file, '--requests', '-'], { input }));
  expect(answers.map(({ rawStatus }) => rawStatus.status)).toEqual([
    'Healthy',
    'Progressing',
    'Progressing',
    'Degraded',
  ]);
});
