import { compareText, counted, describeObject, describePlacement, listSome, type Reason } from '@skein/common';
import { findCondition } from '@skein/kube';
import { leavesIn } from '../../fleet/leaf-name.ts';
import type { Placed } from '../../fleet/placed-object.ts';
import { placementStatus, unobserved } from '../../fleet/placement-view.ts';
import { bySeverity, statusView } from '../../fleet/severity.ts';
import type { Finding, StatusView } from '../../fleet/views.ts';
import { autoscalerFindings } from './autoscalers.ts';
import { firstFailingLink, type Link } from './links.ts';
import { pinFindings } from './pins.ts';
import { roomFindings } from './room.ts';
import { adviceFor, PREDICATES, sentence } from './wording.ts';

export interface Question {
  /** An object's key. Default: all of the placement's objects. */
  key?: string | undefined;
  /** Default: all of its clusters. */
  cluster?: string | undefined;
}

/**
 * The key by which findings are grouped. The cluster's name is removed, so that one cause on many clusters is one
 * finding.
 */
function groupingKey({ reason, subject, message = '' }: Link, cluster: string): string {
  return JSON.stringify([reason, subject, message.split(/([-\w]+)/).filter((word) => word !== cluster)]);
}

/** Only a revision can be let through a freeze, so that advice is not given for a removal. */
function adviceOn(
  { key, placement, copies }: Placed,
  { reason, message }: StatusView,
  cluster: string,
): string | undefined {
  const copy = copies.find(({ view }) => view.cluster === cluster);
  const leaf = copy?.isRegion && leavesIn(message ?? '', cluster)[0];
  if (leaf) return `The hub of region ${cluster} knows more. Ask it: kubectl skein why cluster/${leaf}`;
  const spec = copy?.binding.spec;
  if (reason === 'Frozen' && (spec?.replacedBy ?? spec?.removal)) return undefined;
  return adviceFor(reason, key, cluster, placement.status?.revision);
}

/** One finding for each group of clusters that stop at the same link. */
function clusterFindings(placed: Placed, key: string | undefined): Finding[] {
  const links = placed.copies
    .map((copy) => ({ cluster: copy.view.cluster, link: firstFailingLink(placed, copy, key) }))
    .sort((a, b) => compareText(a.cluster, b.cluster));
  return [...Map.groupBy(links, ({ link, cluster }) => groupingKey(link, cluster)).values()].flatMap((group) => {
    const clusters = group.map(({ cluster }) => cluster);
    return group.slice(0, 1).map(({ link: { subject, predicate, message, ...link }, cluster }) => ({
      ...link,
      message: sentence(
        `${subject} ${predicate ?? PREDICATES[link.reason as Reason] ?? 'is held up'} on ${listSome(clusters)}`,
        message,
      ),
      placement: placed.key,
      clusters,
      advice: adviceOn(placed, { ...link, message }, cluster),
    }));
  });
}

/** The problems of the whole placement that no cluster's finding has explained already. */
function placementFindings({ key: placementKey, placement }: Placed, explained: readonly Finding[]): Finding[] {
  const { conditions } = placement.status ?? {};
  const unmet = unobserved(placement)
    ? [placementStatus(placement)]
    : ['Scheduled', 'Ready', 'StatusReported']
        .map((type) => findCondition(conditions, type))
        .flatMap((condition) =>
          condition && condition.status !== 'True'
            ? [statusView(condition.reason ?? 'Pending', condition.message)]
            : [],
        );
  return unmet
    .filter(
      ({ reason }, i) =>
        unmet.findIndex((other) => other.reason === reason) === i &&
        !explained.some((other) => other.reason === reason),
    )
    .map(({ message, ...rest }) => ({
      ...rest,
      message: sentence(describePlacement(placementKey), message ?? rest.reason),
      placement: placementKey,
      clusters: [],
      advice: adviceFor(rest.reason, placementKey),
    }));
}

/** With `cluster`, why that one was not chosen; without, why each other one was not. */
function rejectionFindings({ key: placementKey, placement }: Placed, { key, cluster }: Question): Finding[] {
  const { rejections = [], rejectionsTruncated } = placement.status ?? {};
  const subject = `${describePlacement(placementKey)}${key ? `, which holds ${describeObject(key)},` : ''}`;
  const finding = (reason: string, clusters: string[], count: number, cause: string): Finding => ({
    reason,
    severity: 'idle',
    message: sentence(
      `${subject} did not choose ${count > clusters.length ? counted(count, 'cluster') : listSome(clusters)}`,
      cause,
    ),
    placement: placementKey,
    clusters,
  });
  if (!cluster)
    return rejections.map(({ reason, clusters, count, message }) => finding(reason, clusters, count, message));
  const rejection = rejections.find(({ clusters }) => clusters.includes(cluster));
  if (rejection) return [finding(rejection.reason, [cluster], 1, rejection.message)];
  const cut = rejections.filter(({ count, clusters }) => count > clusters.length).map(({ message }) => message);
  const cause = rejectionsTruncated
    ? `its status lists too few clusters to tell which holds: ${cut.join('; or ')}`
    : 'the hub knows no such cluster';
  return [finding('NotChosen', [cluster], 1, cause)];
}

/** The reasons that only a placement has. Any other reason on it repeats that of one of its clusters or objects. */
const PLACEMENT_REASONS = new Set<string>([
  'NothingSelected',
  'ReleaseIncomplete',
  'HookFailed',
  'NoClusterMatches',
  'NotEnoughClusters',
  'Unschedulable',
  'DivisionRefused',
  'LimitExceeded',
  'InterpreterFailed',
  'StatusRejected',
  'StatusOwnedElsewhere',
  'Soaking',
  'AwaitingApproval',
  'ProgressDeadlineExceeded',
  'CheckFailed',
  'RolledBack',
  'Paused',
] satisfies Reason[]);

/** Follows a placement to each of its clusters, and reports the first step that fails. Problems come first. */
export function explainPlaced(placed: Placed, question: Question): Finding[] {
  const copies = placed.copies.filter(({ view }) => (question.cluster ?? view.cluster) === view.cluster);
  if (question.cluster && copies.length === 0 && !unobserved(placed.placement))
    return rejectionFindings(placed, question);

  const ofClusters = clusterFindings({ ...placed, copies }, question.key);
  const whole = !question.cluster && !question.key;
  const clustersAreWell = ofClusters.every(({ severity }) => severity === 'good');
  const ofPlacement = placementFindings(placed, ofClusters).filter(
    ({ reason }) =>
      PLACEMENT_REASONS.has(reason) || (clustersAreWell && (whole || copies.length === 0 || reason === 'Pending')),
  );
  const found = [
    ...ofClusters,
    ...ofPlacement,
    ...pinFindings(placed, question.key),
    ...autoscalerFindings(placed, question.key, question.cluster),
  ].sort(bySeverity);
  found.push(...roomFindings({ ...placed, copies }, question.key));
  return question.cluster ? found : [...found, ...rejectionFindings(placed, {})];
}
