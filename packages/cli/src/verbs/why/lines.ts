import { counted } from '@skein/common';
import { painted } from '../../fleet/severity.ts';
import type { DriftView, Finding, PodView } from '../../fleet/views.ts';
import type { Line } from '../../shell/table.ts';
import { oneLine, paint } from '../../shell/terminal.ts';

function podLines({ name, container, reason, exitCode, restarts, logs, lastLines = [] }: PodView): Line[] {
  const facts = [reason, ...(exitCode === undefined ? [] : [`exit code ${exitCode}`]), counted(restarts, 'restart')];
  return [
    ['  ', oneLine(`Pod ${name}${container ? `, container ${container}` : ''}: ${facts.join(', ')}`)],
    ...lastLines.map((line): Line => ['    ', paint('faint', '| '), line]),
    ['    ', paint('strong', oneLine(logs))],
  ];
}

function driftLine({ path, wanted = 'absent', found = 'absent', manager, firstSeen }: DriftView): Line {
  const origin = [manager && `set by ${manager}`, firstSeen && `first seen ${firstSeen}`].filter(Boolean).join(', ');
  return ['  ', oneLine(`${path}: ${found} on the member, ${wanted} on the hub${origin ? ` (${origin})` : ''}`)];
}

export function findingLines(finding: Finding): Line[] {
  const { message, clusters, pods = [], drift = [], judgedBy, advice } = finding;
  const evidence = [...pods.flatMap(podLines), ...drift.map(driftLine)];
  return [
    [painted(finding, `${finding.reason}:`), ' ', oneLine(message)],
    ...(evidence.length > 0 && clusters.length > 1 ? [[`  On ${clusters[0]}:`]] : []),
    ...evidence,
    ...(judgedBy ? [['  ', oneLine(judgedBy)]] : []),
    ...(advice ? [['  ', advice]] : []),
  ];
}
