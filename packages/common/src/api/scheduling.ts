import { objectIdFields } from './object-id.ts';
import { count, list, object, optional, options, text, type Static } from './schema.ts';

const workload = object("The cluster's room for one workload.", {
  ...objectIdFields,
  replicas: optional(count('How many it is to run, once none is moving.')),
  fits: optional(count('How many it has room for in all, those that it runs included. Absent when that is not known.')),
  limitedBy: optional(
    text('What one more would lack. Absent where its scheduler has placed fewer than were estimated.'),
  ),
  unschedulable: optional(count('How many of its replicas cannot be scheduled.')),
  message: optional(text('Why its room is not known.')),
});

/** A part of a binding's status. */
export const scheduling = options('Why the cluster has what it has, where room or clusters.prefer decided that.', {
  preference: count('Its group in clusters.prefer, from 1. Clusters in no group come after the last.'),
  message: text('Under clusters.count: the room that it had when it was chosen.'),
  workloads: list('The first 200.', workload),
});

export type Scheduling = Static<typeof scheduling>;
