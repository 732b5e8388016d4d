import { MAX_CHECKS } from './check-queries.ts';
import {
  count,
  duration,
  intOrText,
  list,
  object,
  oneOf,
  optional,
  rules,
  text,
  time,
  toggle,
  type Static,
} from './schema.ts';

const NUMBER = { pattern: '^-?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]{1,2})?$', maxLength: 32 };

const check = object(
  'A condition that each cluster of the stage asks its own Prometheus. It holds while the query returns samples and all are within the bounds.',
  {
    name: text("The check's name.", { pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', maxLength: 63 }),
    promql: text('An instant query. ${cluster.name} and ${cluster.labels.KEY} work in its strings.', {
      minLength: 1,
      maxLength: 4096,
    }),
    min: optional(intOrText('The lowest value that passes. Quote a fraction: "0.99".', NUMBER)),
    max: optional(intOrText('The highest value that passes. Quote a fraction: "0.01".', NUMBER)),
    interval: optional(duration('The time between queries. Less than 1s counts as 1s.', { default: '30s' })),
  },
  rules(
    ['has(self.min) || has(self.max)', 'a check needs min, max or both'],
    ['!has(self.min) || !has(self.max) || double(self.min) <= double(self.max)', 'min cannot be above max'],
  ),
);

export const stageChecks = list(
  'Conditions that must hold throughout the soak. One that fails halts the rollout.',
  check,
  {
    maxItems: MAX_CHECKS,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  },
);

export const checkRound = object("The present round of the stage's checks. Each binding has its cluster's results.", {
  digest: text('Of the checks as they were when the round began. Other checks begin a new round.'),
  startedAt: time('When the round began. No earlier sample counts.'),
  unknownSince: optional(time('Since when some query has given no result. The progress deadline counts from here.')),
  overdue: optional(list('Clusters on which a check has had no result by the deadline. At most 100.', text('A name.'))),
  passed: optional(toggle('Every check has held on every cluster for the whole soak.')),
});

export const failedCheck = object(
  'A check that has failed there. It stays failed until the checks change or are retried.',
  {
    name: text('The check.'),
    message: text('Its value, and the bound that this broke.'),
    digest: text("Of the stage's checks as they were."),
  },
);

export const CHECK_STATES = ['Pending', 'Unknown', 'Passing', 'Passed', 'Failed'] as const;

const checkResult = object('One check.', {
  name: text('The check.'),
  state: oneOf(
    'Pending waits for samples of this revision. Unknown had no data, NaN or an error. Passed has held for the whole soak.',
    CHECK_STATES,
  ),
  value: optional(text('Of the last samples, the one that is furthest out of bounds or nearest to them.')),
  message: optional(text('Why it does not pass.')),
});

export const checkResults = object('The last results of checks on this cluster. They stay until the next round.', {
  revision: count('The revision that was checked.'),
  stage: text('The stage that has the checks.'),
  results: list('One for each check.', checkResult),
});

export type StageCheck = Static<typeof check>;
export type CheckRound = Static<typeof checkRound>;
export type FailedCheck = Static<typeof failedCheck>;
export type CheckStatus = Static<typeof checkResult>;
export type CheckResults = Static<typeof checkResults>;
