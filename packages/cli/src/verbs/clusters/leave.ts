import {
  compareText,
  describeObject,
  describePlacement,
  keyOfId,
  LABELS,
  listSome,
  MEMBER_CLUSTERS,
  WORKS,
  type Work,
} from '@skein/common';
import { editMember } from '../../fleet/edit.ts';
import { memberStanding } from '../../fleet/fleet-view.ts';
import { directReader, type Reader } from '../../fleet/reader.ts';
import { ownerOf, readMember } from '../../fleet/records.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo, invalid } from '../../shell/exit.ts';
import { note, noteLines, print, warn } from '../../shell/output.ts';
import { table } from '../../shell/table.ts';
import { waitUntilGone } from './residents.ts';

export interface LeaveOptions {
  deleteWorkloads?: boolean;
  force?: boolean;
  yes?: boolean;
  timeout: number;
}

async function readPlacedObjects(reader: Reader, cluster: string): Promise<string[][]> {
  const works = await reader.list<Work>(WORKS, { labelSelector: `${LABELS.cluster}=${cluster}` });
  return works
    .flatMap((work) =>
      (work.status?.manifests ?? []).map((manifest) => [
        describePlacement(ownerOf(work)),
        describeObject(keyOfId(manifest)),
      ]),
    )
    .sort((a, b) => compareText(a.join(), b.join()));
}

function fate(name: string, { force, deleteWorkloads }: LeaveOptions): string {
  if (force) return `These stay behind on ${name}, and nothing will update or remove them:`;
  if (!deleteWorkloads) return `These keep running on ${name}, and Skein stops managing them:`;
  return `These are deleted from ${name}, except namespaces, CRDs, volumes, claims and what was adopted or marked Keep:`;
}

export async function leave(hub: Hub, name: string, options: LeaveOptions): Promise<void> {
  if (options.force && options.deleteWorkloads) {
    throw invalid('--force does not wait for the cluster, so it cannot delete workloads: give only one of the two');
  }
  const reader = directReader(hub.client);
  const [member, objects] = await Promise.all([readMember(reader, name), readPlacedObjects(reader, name)]);
  note(objects.length > 0 ? fate(name, options) : `Nothing is placed on ${name}.`);
  if (objects.length > 0) noteLines(table(['PLACEMENT', 'OBJECT'], objects));
  if (!options.force && objects.length > 0 && memberStanding(member).severity !== 'good') {
    warn(`${name} is unreachable, and cannot leave until it is back. --force gives up on it.`);
  }
  await confirm(`Take ${name} out of the fleet?`, options);

  if (!options.force) {
    const leaving = options.deleteWorkloads ? 'Delete' : 'Keep';
    await editMember(hub.client, name, () => ({ spec: { leaving } }));
    const remaining = await waitUntilGone(hub, name, options.timeout);
    if (remaining.length > 0) {
      throw new AnswerIsNo(
        `Timed out: ${name} is still leaving, and has ${listSome(remaining)}. Run this again, or give up on it with --force.`,
      );
    }
  }
  await hub.client.delete(MEMBER_CLUSTERS, { name }, { preconditions: { uid: member.metadata.uid } });
  print(`cluster ${name} left the fleet`);
  note('Its agent is cut off, and can be uninstalled.');
}
