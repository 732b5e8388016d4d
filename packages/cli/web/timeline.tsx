import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CheckView, RevisionView } from '../src/fleet/views.ts';
import { useChanges, useTimeline } from './api.ts';
import { Badge, clock, counted, Mark } from './marks.tsx';

const MOST_CHECKS = 20;
const MOST_CHANGES = 20;
const LINE_KINDS: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'note' };

/** The last result of each check on each cluster. Those that do not pass come first. */
export function Checks({ checks }: { checks: CheckView[] }): JSX.Element | null {
  if (checks.length === 0) return null;
  const sorted = checks.toSorted((a, b) => Number(!a.message) - Number(!b.message));
  return (
    <>
      <h3>Checks</h3>
      <ul aria-label="Checks">
        {sorted.slice(0, MOST_CHECKS).map((check) => (
          <li key={`${check.cluster}/${check.name}`} class="object">
            <span class="title">
              <span>
                {check.name} on {check.cluster}
                {check.value !== undefined && <strong>: {check.value}</strong>}
              </span>
              <Badge of={check} />
            </span>
            <span class="note">
              {[`Revision ${check.revision}`, check.message ?? check.bounds].filter(Boolean).join(' · ')}
            </span>
          </li>
        ))}
      </ul>
      {checks.length > MOST_CHECKS && <p class="note">{counted(checks.length - MOST_CHECKS, 'more result')}</p>}
    </>
  );
}

function Changes({ placement, revision }: { placement: string; revision: number }): JSX.Element {
  const { changes, fault } = useChanges(placement, revision);
  if (!changes) return <p class="note">{fault ?? 'Loading…'}</p>;
  const { summary, objects, note } = changes;
  const more = summary.length > MOST_CHANGES ? ` and ${summary.length - MOST_CHANGES} more` : '';
  return (
    <>
      {summary.length > 0 && <p class="note">{summary.slice(0, MOST_CHANGES).join(', ') + more}</p>}
      {objects.map(({ object, lines }) => (
        <div key={object} class="evidence">
          {object}
          <pre class="diff">
            {lines.map((line, i) => (
              <span key={i} class={LINE_KINDS[line.charAt(0)]}>
                {line}
              </span>
            ))}
          </pre>
        </div>
      ))}
      {note && <p class="note">{note}</p>}
    </>
  );
}

function Revision({
  placement,
  view,
  latest,
}: {
  placement: string;
  view: RevisionView;
  latest: boolean;
}): JSX.Element {
  const { revision, createdAt, steps } = view;
  const [comparing, setComparing] = useState(false);
  return (
    <li class="revision">
      <details open={latest || steps.some(({ severity }) => severity === 'bad')}>
        <summary>
          Revision {revision} <span class="note">{createdAt && clock(createdAt)}</span>
        </summary>
        <ol class="steps">
          {steps.map(({ time, severity, text }, i) => (
            <li key={i}>
              <Mark severity={severity} />
              <span class="text">{text}</span>
              <time class="note" dateTime={time} title={clock(time)}>
                {new Date(time).toLocaleTimeString()}
              </time>
            </li>
          ))}
        </ol>
        {steps.some(({ step }) => step === 'StageApproved') && (
          <p class="note">
            An approver's name comes from an annotation that any editor of the Placement can write. The API server's
            audit log has the proof.
          </p>
        )}
        <button class="control" aria-expanded={comparing} onClick={() => setComparing(!comparing)}>
          What changed in revision {revision}
        </button>
        {comparing && <Changes placement={placement} revision={revision} />}
      </details>
    </li>
  );
}

/** `summary` is what the fleet's view says of the placement. The timeline is read again as soon as that changes. */
export function Timeline({ placement, summary }: { placement: string; summary: unknown }): JSX.Element | null {
  const { revisions, fault } = useTimeline(placement, summary);
  if (!revisions?.length) return null;
  return (
    <>
      <h3>Timeline</h3>
      <ul aria-label="Timeline" class={fault ? 'greyed' : undefined}>
        {revisions.map((view, i) => (
          <Revision key={view.revision} placement={placement} view={view} latest={i === 0} />
        ))}
      </ul>
    </>
  );
}
