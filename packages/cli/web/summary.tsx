import type { JSX } from 'preact';
import type { FleetView, Severity } from '../src/fleet/views.ts';
import { SEVERITY_NAMES } from './marks.tsx';

const SEVERITIES = Object.keys(SEVERITY_NAMES) as Severity[];

function Tile({ label, parts }: { label: string; parts: { severity: Severity }[] }): JSX.Element {
  const count = (wanted: Severity): number => parts.filter(({ severity }) => severity === wanted).length;
  return (
    <div class="tile">
      <span class="label">{label}</span>
      <span class="figure">
        {count('good')}
        <small> of {parts.length}</small>
      </span>
      <span class="meter" aria-hidden="true">
        {SEVERITIES.filter(count).map((severity) => (
          <span key={severity} class={severity} style={{ flexGrow: count(severity) }} />
        ))}
      </span>
    </div>
  );
}

export function Summary({ fleet }: { fleet: FleetView }): JSX.Element {
  const bindings = fleet.placements.flatMap(({ clusters }) => clusters);
  const drifted = bindings.reduce((sum, binding) => sum + binding.drifted, 0);
  // Of a placement whose copies are left out, only the counts are known.
  const omitted = fleet.placements
    .filter(({ clustersOmitted }) => clustersOmitted)
    .flatMap(({ scheduledClusters, availableClusters, severity }) => [
      ...Array<{ severity: Severity }>(availableClusters).fill({ severity: 'good' }),
      ...Array<{ severity: Severity }>(Math.max(0, scheduledClusters - availableClusters)).fill({
        severity: severity === 'good' ? 'unknown' : severity,
      }),
    ]);
  return (
    <section class="summary" aria-label="Summary">
      <Tile label="Clusters ready" parts={fleet.clusters} />
      <Tile label="Placements ready" parts={fleet.placements} />
      <Tile label="Copies available" parts={[...bindings, ...omitted]} />
      <div class="tile">
        <span class="label">Objects drifted{omitted.length > 0 && ', of those shown'}</span>
        <span class="figure">{drifted}</span>
      </div>
    </section>
  );
}
