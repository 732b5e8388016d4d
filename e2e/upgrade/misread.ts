// Objects that have failed, and that the release reads as healthy, at the two places where health could move something.
import { expect } from '@jest/globals';
import { PLACEMENT_BINDINGS } from '@skein/common';
import { across, expectAcross, expectReason } from '../placement/support.ts';
import { report } from '../status/expectations.ts';
import {
  apply,
  crd,
  eventually,
  expectGone,
  patch,
  placement,
  remove,
  type Fleet,
  type Runner,
} from '../support/index.ts';

const namespace = 'bakery';
const oven = (name: string, heat = 1) => ({
  apiVersion: 'example.com/v1',
  kind: 'Oven',
  metadata: { namespace, name },
  spec: { heat },
});
const heat = (live) => live.spec.heat;
const stages = ['east', 'west'].map((name) => ({ name, clusters: { names: [name] }, approval: 'Manual' }));
const [staged, moving] = [
  placement(namespace, 'staged', { resources: [{ kind: 'Oven', name: 'staged' }], rollout: { stages } }),
  placement(namespace, 'moving', {
    resources: [{ kind: 'Oven', name: 'moving' }],
    clusters: { names: ['east', 'west'] },
  }),
];

export async function placeMisread(fleet: Fleet, plugin: Runner): Promise<void> {
  const [east, west] = [fleet.member('east'), fleet.member('west')];
  for (const plane of [fleet.hub, ...fleet.members]) await apply(plane, crd('example.com', 'Oven'));
  await apply(fleet.hub, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await apply(fleet.hub, oven('staged'), oven('moving'), staged, moving);

  // West has a revision that never finished, and the next one awaits approval in east.
  const awaits = (revision: number, stage: string) =>
    expectReason(fleet, staged, 'AwaitingApproval', `revision ${revision} has passed stage ${stage}`);
  await awaits(1, 'east');
  await plugin(fleet.hub, `rollout approve placement/staged -n ${namespace}`);
  await awaits(1, 'west');
  await report(east, oven('staged'), { phase: 'Ready' });
  await report(west, oven('staged'), { phase: 'Failed' });
  await apply(fleet.hub, oven('staged', 2));
  await awaits(2, 'east');

  // East is no longer chosen, and is kept because west is not available.
  await report(east, oven('moving'), { phase: 'Failed' });
  await report(west, oven('moving'), { conditions: [{ type: 'Ready', status: 'False' }] });
  await expectReason(fleet, moving, 'Progressing', 'Ready is False');
  await patch(fleet.hub, moving, { spec: { clusters: { names: ['west'] } } });
  await eventually(async () => {
    const bindings = await fleet.hub.client.list(PLACEMENT_BINDINGS, { namespace });
    expect(bindings.filter(({ spec }: any) => spec.replacedBy)).toHaveLength(1);
  });
}

/** `settle` proves that the hub and the agents have done all that they will. */
export async function expectCorrectedInPlace(fleet: Fleet, settle: () => Promise<void>): Promise<void> {
  await expectReason(fleet, staged, 'Unhealthy', 'on west: status.phase is Failed');
  await settle();
  expect(await across(fleet, oven('staged'), heat)).toEqual({ east: 2, west: 1 });
  await expectAcross(fleet, oven('moving'), heat, { east: 1, west: 1 });
}

export async function removeMisread({ hub }: Fleet): Promise<void> {
  await remove(hub, staged, moving);
  for (const each of [staged, moving]) await expectGone(hub, each);
}
