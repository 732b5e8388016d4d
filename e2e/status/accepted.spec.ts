import { expect, test } from '@jest/globals';
import { RESOURCE_INTERPRETERS, customResourceDefinitions } from '@skein/common';
import { Interpreters, type MemberView } from '@skein/interpreter';
import { canonicalJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { apply, resourceOf, useControlPlane } from '../support/index.ts';
import { kindsAndStatuses, MEMBER_GENERATION } from './member-statuses.ts';

const hub = useControlPlane();
const interpreters = new Interpreters();
const KINDS = kindsAndStatuses('default');
const RUNS = Number(process.env['SKEIN_PROPERTY_RUNS'] ?? 15);

const mostly = <T>(usual: T, rare: T) => fc.constantFrom(usual, usual, usual, usual, rare);

function fleets(statuses: fc.Arbitrary<object>) {
  const member = fc.record({
    status: fc.option(statuses, { nil: undefined }),
    current: mostly(true, false),
    reachable: mostly(true, false),
    failure: mostly(undefined, { reason: 'ApplyFailed', message: 'refused' }),
  });
  return fc.record({
    members: fc.array(member, { maxLength: 3 }),
    mode: mostly('Aggregate' as const, 'Mirror' as const),
    replicaCounts: fc.constantFrom('Total' as const, 'Scaled' as const),
    incomplete: mostly(undefined, 'One more cluster is wanted'),
  });
}

async function toView(object: KubeObject, { status, ...rest }: any, i: number): Promise<MemberView> {
  const observed = status && { ...object, metadata: { ...object.metadata, generation: MEMBER_GENERATION }, status };
  const healthResult = observed ? await interpreters.health(observed) : { health: 'Unknown' };
  return { clusterName: `member-${i}`, desired: object, observed, healthResult, autoscaled: false, ...rest };
}

// Successive fleets are unrelated, which covers more than members can really do: they join, leave and start again.
test.each(Object.keys(KINDS))(
  'an API server takes every sequence of aggregates of a %s, and stores them as they are',
  async (name) => {
    const [template, statuses] = KINDS[name];
    const resource = await resourceOf(hub, template);
    await fc.assert(
      fc.asyncProperty(fc.array(fleets(statuses), { minLength: 3, maxLength: 6 }), async (history) => {
        let object: KubeObject = await hub.client.create(resource, {
          ...template,
          metadata: { ...template.metadata, name: '', generateName: 'case-' },
        });
        try {
          for (const fleet of history) {
            const members = await Promise.all(fleet.members.map((member, i) => toView(object, member, i)));
            const aggregate = () => interpreters.aggregate({ ...fleet, object, members, divided: false });
            object = await hub.client.update(resource, await aggregate(), { subresource: 'status' });
            // A difference here would be a write at every look. A mirror has whatever zeros were generated.
            const again = fleet.mode === 'Mirror' ? object : await aggregate();
            expect(canonicalJson(again.status)).toBe(canonicalJson(object.status));
          }
        } finally {
          await hub.client.delete(resource, object.metadata);
        }
      }),
      { seed: 4, numRuns: name.endsWith('Job') ? 4 * RUNS : RUNS, endOnFailure: true },
    );
  },
);

const target = { apiVersion: 'example.com/v1', kind: 'Widget' };
const webhook = { clientConfig: { url: 'https://hook.example.com' }, operations: ['InterpretHealth'] };

test.each<[object, string]>([
  [{ target: { apiVersion: 'v1', kind: 'Secret' } }, 'Secrets are never shown'],
  [{ statusPaths: ['/metadata/labels'] }, 'a status path cannot'],
  [{ statusPaths: ['.state'] }, 'should match'],
  [{ rules: { status: [{ path: '/status/a', merge: 'Worst' }] } }, 'Worst needs it'],
  [{ rules: { health: {} } }, 'either condition or path'],
  [{ webhook: { ...webhook, clientConfig: {} } }, 'either url or service'],
  [{ webhook: { ...webhook, clientConfig: { url: 'http://hook.example.com' } } }, 'should match'],
  [{ webhook: { ...webhook, timeoutSeconds: 31 } }, 'less than or equal to 30'],
])('an API server refuses a ResourceInterpreter with %j', async (spec, message) => {
  const { apiVersion, kind, plural } = RESOURCE_INTERPRETERS;
  await apply(hub, ...customResourceDefinitions().filter(({ metadata }) => metadata.name.startsWith(plural)));
  const interpreter = { apiVersion, kind, metadata: { name: 'wrong' }, spec: { target, ...spec } };
  await expect(apply(hub, interpreter)).rejects.toThrow(message);
});
