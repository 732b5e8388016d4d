import type { JSX } from 'preact';
import type { Severity, StageView, StatusView } from '../src/fleet/views.ts';

export const SEVERITY_NAMES: Record<Severity, string> = {
  good: 'Healthy',
  busy: 'Progressing',
  idle: 'Waiting',
  unknown: 'Unknown',
  bad: 'Failing',
};

/** Each state has a shape as well as a colour. */
const SHAPES: Record<Severity, string> = {
  good: 'M4.5 8.5l2.4 2.4 4.6-5.4',
  busy: 'M4.5 8h7M8.5 5l3 3-3 3',
  idle: 'M6 5v6M10 5v6',
  unknown: 'M6 6.2a2 2 0 1 1 3 1.7c-.7.4-1 .7-1 1.3M8 11.7v.1',
  bad: 'M5.3 5.3l5.4 5.4M10.7 5.3l-5.4 5.4',
};

/** `WaitingForStage` as `Waiting for stage`. */
export function spaced(reason: string): string {
  return reason.replaceAll(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function clock(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function Mark({ severity }: { severity: Severity }): JSX.Element {
  return (
    <svg class={`mark ${severity}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[severity]} />
    </svg>
  );
}

export function Badge({ of }: { of: StatusView }): JSX.Element {
  return (
    <span class={`badge ${of.severity}`}>
      <Mark severity={of.severity} />
      {spaced(of.reason)}
    </span>
  );
}

export function Stages({ stages }: { stages: StageView[] }): JSX.Element | null {
  if (stages.length < 2) return null;
  return (
    <span class="stages">
      {stages.map(({ name, phase, reason, message, severity, available, clusters, soakEndsAt }) => (
        <span
          key={name}
          class={`stage ${phase === 'Waiting' ? 'later' : severity}`}
          title={`${name}: ${spaced(phase)}, available on ${available} of ${counted(clusters, 'cluster')}${message ? `, since ${message}` : ''}`}
        >
          <span class="track">
            <span style={{ width: `${clusters === 0 ? 0 : (100 * available) / clusters}%` }} />
          </span>
          <span class="stage-name">
            {name} {available}/{counted(clusters, 'cluster')}
          </span>
          <span class="phase">{soakEndsAt ? `Soaking until ${clock(soakEndsAt)}` : spaced(reason ?? phase)}</span>
        </span>
      ))}
    </span>
  );
}
