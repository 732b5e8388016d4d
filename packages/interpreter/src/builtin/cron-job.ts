import { omitEmpty, recordsOf, sortedTimes } from '../model/fields.ts';
import { HEALTHY, type Interpretation } from '../model/interpretation.ts';

export const cronJob: Partial<Interpretation> = {
  health: () => HEALTHY,
  aggregate({ members, previous }) {
    const latest = (field: string): unknown =>
      sortedTimes([previous[field], ...members.map(({ last }) => last[field])]).at(-1);
    return omitEmpty({
      active: members.flatMap(({ status }) => recordsOf(status?.['active'])),
      lastScheduleTime: latest('lastScheduleTime'),
      lastSuccessfulTime: latest('lastSuccessfulTime'),
    });
  },
};
