// Kinds that extend the API. Their status on the hub is the hub's own, so only their health matters.
import { conditionOf, holds } from '../model/fields.ts';
import { describeCondition } from './generic.ts';
import { HEALTHY, progressing, unhealthy, type Meaning } from '../model/meaning.ts';

export const customResourceDefinition: Partial<Meaning> = {
  health({ status }) {
    const names = conditionOf(status, 'NamesAccepted');
    if (names?.status === 'False') return unhealthy(describeCondition(names));
    return holds(status, 'Established') ? HEALTHY : progressing('it is not established');
  },
};

export const apiService: Partial<Meaning> = {
  health({ status }) {
    const available = conditionOf(status, 'Available');
    if (available?.status === 'True') return HEALTHY;
    return progressing(available ? describeCondition(available) : 'it is not available');
  },
};
