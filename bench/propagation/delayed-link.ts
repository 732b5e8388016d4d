import { randomBytes } from 'node:crypto';
import { PLACEMENTS } from '@skein/common';
import { CONFIG_MAPS, NAMESPACES } from '@skein/kube';
import { startFleet, type Fleet, type FleetOptions, type Member } from '@skein/sandbox';
import * as objects from '../measure/objects.ts';
import { note, spread } from '../measure/output.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { median, range, timeMs } from '../measure/timing.ts';

export const ROUND_TRIP_MS = 150;
export const PAYLOAD_MIB = 4;
const OBJECT_BYTES = 512 * 1024;
const SAMPLES = 3;

/** The median times to place the payload on one member. */
export interface LinkFigures {
  nearMs: number;
  farMs: number;
}

async function timePlacing({ hub }: Fleet, member: Member, namespace: string): Promise<number> {
  const names = range((PAYLOAD_MIB * 2 ** 20) / OBJECT_BYTES).map((index) => `data-${index}`);
  await hub.client.create(NAMESPACES, objects.namespace(namespace));
  for (const name of names) {
    const data = { text: randomBytes((OBJECT_BYTES * 3) / 4).toString('base64') };
    await hub.client.create(CONFIG_MAPS, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data });
  }
  const sightings = await Sightings.of(member.client, CONFIG_MAPS, () => true);
  const keys = names.map((name) => `${namespace}/${name}`);
  await untilQuiet([hub]);
  const place = (): Promise<unknown> => hub.client.create(PLACEMENTS, objects.placement(namespace, {}));
  return timeMs(() => Promise.all([place(), sightings.all(keys, Boolean)])).finally(() => sightings.stop());
}

/** Places large objects on a member whose link has no delay, and then on the same member far away. */
export async function timeDelayedLink(options: FleetOptions): Promise<LinkFigures> {
  const fleet = await startFleet({ ...options, members: 1, proxied: true });
  try {
    const [member] = fleet.members;
    if (!member?.link) throw new Error('the member has no link to delay');
    const medians: number[] = [];
    for (const roundTripMs of [0, ROUND_TRIP_MS]) {
      member.link.delayMs = roundTripMs / 2;
      // The agent connects again while the objects are made and the hub falls quiet.
      member.link.reset();
      const samples: number[] = [];
      for (const index of range(SAMPLES))
        samples.push(await timePlacing(fleet, member, `link-${roundTripMs}-${index}`));
      note(`${PAYLOAD_MIB} MiB at a round trip of ${roundTripMs} ms: ${spread(samples)}`);
      medians.push(median(samples));
    }
    const [nearMs = NaN, farMs = NaN] = medians;
    return { nearMs, farMs };
  } finally {
    await fleet.stop();
  }
}
