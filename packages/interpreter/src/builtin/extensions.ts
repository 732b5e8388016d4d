// Kinds that extend the API. Their status on the hub is the hub's own, so only their health matters.
import { conditionOf, holds } from '../model/fields.ts';
import { describeCondition } from './generic.ts';
import { HEALTHY, progressing, unhealthy, type Interpretation } from '../model/interpretation.ts';

export const customResourceDefinition: Partial<Interpretation> = {
  health({ status }) {
    const names = conditionOf(status, 'NamesAccepted');
    if (names?.status === 'False') return unhealthy(describeCondition(names), 'status.conditions[NamesAccepted]');
    return holds(status, 'Established')
      ? HEALTHY
      : progressing('it is not established', 'status.conditions[Established]');
  },
};

export const apiService: Partial<Interpretation> = {
  health({ status }) {
    const available = conditionOf(status, 'Available');
    if (available?.status === 'True') return HEALTHY;
    return progressing(
      available ? describeCondition(available) : 'it is not available',
      'status.conditions[Available]',
    );
  },
};
