import { painted } from '../../fleet/severity.ts';
import type { StageView } from '../../fleet/views.ts';
import { table, type Line } from '../../shell/table.ts';

const BAR_WIDTH = 12;

/** A progress bar, which is full only when every cluster is available. */
function bar({ clusters, updated, available }: StageView): string {
  if (clusters === 0) return '';
  const done = Math.floor((available / clusters) * BAR_WIDTH);
  const begun = Math.ceil((updated / clusters) * BAR_WIDTH);
  return '█'.repeat(done).padEnd(begun, '▒').padEnd(BAR_WIDTH, '░');
}

function phaseOf({ phase, reason, soakEndsAt }: StageView): string {
  if (soakEndsAt) return `Soaking until ${soakEndsAt}`;
  return reason ? `${phase} (${reason})` : phase;
}

export function stageLines(stages: readonly StageView[]): Line[] {
  return table(
    ['STAGE', 'PROGRESS', 'UPDATED', 'AVAILABLE', 'PHASE'],
    stages.map((stage) => [
      stage.name,
      bar(stage),
      `${stage.updated}/${stage.clusters}`,
      `${stage.available}/${stage.clusters}`,
      painted({ ...stage, reason: stage.phase }, phaseOf(stage)),
    ]),
  );
}
