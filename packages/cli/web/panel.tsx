import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Detail, DriftView, Finding, ObjectView, PlacementView, PodView } from '../src/fleet/views.ts';
import { useDetail, type Selection } from './api.ts';
import { availability, nameOf } from './cells.tsx';
import { Badge, clock, counted, Stages } from './marks.tsx';
import { Checks, Timeline } from './timeline.tsx';

const MOST_NAMED_CLUSTERS = 8;

function Drift({ fields }: { fields: DriftView[] }): JSX.Element {
  return (
    <>
      {fields.map(({ path, wanted = '(absent)', found = '(absent)', manager, firstSeen }) => (
        <div key={path} class="evidence">
          <code>{path}</code>
          <dl>
            <dt>Hub</dt>
            <dd>
              <code>{wanted}</code>
            </dd>
            <dt>Member</dt>
            <dd>
              <code>{found}</code>
            </dd>
          </dl>
          <span class="note">
            {[manager && `Set by ${manager}`, firstSeen && `first seen ${clock(firstSeen)}`].filter(Boolean).join(', ')}
          </span>
        </div>
      ))}
    </>
  );
}

function Command({ text }: { text: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  return (
    <span class="title">
      <code class="command">{text}</code>
      <button
        class="control"
        onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
        onBlur={() => setCopied(false)}
      >
        {copied ? 'Copied' : 'Copy'}
      </button>
    </span>
  );
}

function Pods({ pods }: { pods: PodView[] }): JSX.Element {
  return (
    <>
      {pods.map(({ name, reason, exitCode, restarts, logs, lastLines }) => (
        <div key={logs} class="evidence">
          <span>
            Pod {name}: {reason}
            {exitCode !== undefined && `, exit code ${exitCode}`}, {counted(restarts, 'restart')}
          </span>
          {lastLines && lastLines.length > 0 && (
            <pre class="log" aria-label="The last lines of its log">
              {lastLines.join('\n')}
            </pre>
          )}
          <Command text={logs} />
        </div>
      ))}
    </>
  );
}

function Why({ finding, named }: { finding: Finding; named: boolean }): JSX.Element {
  const { clusters } = finding;
  const more = clusters.length > MOST_NAMED_CLUSTERS ? ` and ${clusters.length - MOST_NAMED_CLUSTERS} more` : '';
  return (
    <li class={`finding ${finding.severity}`}>
      <Badge of={finding} />
      {named && clusters.length > 0 && (
        <span class="note">{clusters.slice(0, MOST_NAMED_CLUSTERS).join(', ') + more}</span>
      )}
      <p>{finding.message}</p>
      {finding.judgedBy && <p class="note">{finding.judgedBy}</p>}
      {finding.advice && <p class="note">{finding.advice}</p>}
      {named && <Pods pods={finding.pods ?? []} />}
      {named && <Drift fields={finding.drift ?? []} />}
    </li>
  );
}

function ObjectRow({ view }: { view: ObjectView }): JSX.Element {
  return (
    <li class="object">
      <span class="title">
        <span>{view.object}</span>
        <Badge of={view} />
      </span>
      {view.severity !== 'good' && view.drift.length === 0 && view.message && <span class="note">{view.message}</span>}
      <Pods pods={view.pods} />
      <Drift fields={view.drift} />
      {view.driftTruncated && <span class="note">More fields differ.</span>}
    </li>
  );
}

function Explanation({ detail: { findings, objects }, named }: { detail: Detail; named: boolean }): JSX.Element {
  return (
    <>
      <h3>Why</h3>
      <ul>
        {findings.map((finding, i) => (
          <Why key={i} finding={finding} named={named} />
        ))}
      </ul>
      {objects.length > 0 && <h3>Objects</h3>}
      <ul>
        {objects.map((view) => (
          <ObjectRow key={view.object} view={view} />
        ))}
      </ul>
    </>
  );
}

interface Props {
  selection: Selection;
  placement: PlacementView | undefined;
  onClose: () => void;
}

/** Why a placement stands as it does and, on one cluster, each of its objects. */
export function Panel({ selection, placement, onClose }: Props): JSX.Element {
  const binding = placement?.clusters.find(({ cluster }) => cluster === selection.cluster);
  const { reason, revision } = (selection.cluster ? binding : placement) ?? {};
  const { detail, fault, gone } = useDetail(selection, [reason, revision]);
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  const facts = [
    revision && `Revision ${revision}`,
    binding && availability(binding),
    binding?.stage && `stage ${binding.stage}`,
    binding?.lastContact && `last contact ${clock(binding.lastContact)}`,
  ];
  return (
    <aside class="panel" aria-labelledby="panel-title">
      <div class="title">
        <h2 id="panel-title" tabIndex={-1} ref={heading}>
          {nameOf(selection.placement)}
          {selection.cluster && <span class="namespace"> on </span>}
          {selection.cluster}
        </h2>
        <button class="control" onClick={onClose}>
          Close
        </button>
      </div>
      <span class="note">{facts.filter(Boolean).join(' · ')}</span>
      {fault && (
        <p role="alert" class="finding unknown">
          {detail && !gone && 'These details may be out of date. '}
          {fault}
        </p>
      )}
      {!detail && !fault && <p class="note">Loading…</p>}
      {placement && placement.stages.length > 1 && <h3>Rollout</h3>}
      {placement && <Stages stages={placement.stages} />}
      <Checks
        checks={(selection.cluster ? binding?.checks : placement?.clusters.flatMap(({ checks = [] }) => checks)) ?? []}
      />
      {detail && !gone && (
        <div class={fault ? 'greyed' : undefined}>
          <Explanation detail={detail} named={!selection.cluster} />
        </div>
      )}
      {placement && !selection.cluster && <Timeline placement={placement.key} summary={[reason, revision]} />}
    </aside>
  );
}
