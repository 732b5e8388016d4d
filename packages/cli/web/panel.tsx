import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { DriftView, Finding, ObjectView, PlacementView, PodView } from '../src/fleet/views.ts';
import { useDetail, type Selection } from './api.ts';
import { Badge, clock, counted, Stages } from './marks.tsx';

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

function Pods({ pods }: { pods: PodView[] }): JSX.Element {
  return (
    <>
      {pods.map(({ name, reason, exitCode, restarts, logs }) => (
        <div key={logs} class="evidence">
          <span>
            Pod {name}: {reason}
            {exitCode !== undefined && `, exit code ${exitCode}`}, {counted(restarts, 'restart')}
          </span>
          <code class="command">{logs}</code>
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
      <Pods pods={view.pods} />
      <Drift fields={view.drift} />
      {view.driftTruncated && <span class="note">More fields differ.</span>}
    </li>
  );
}

interface Props {
  selection: Selection;
  placement: PlacementView | undefined;
  onClose: () => void;
}

/** Why a placement stands as it does and, on one cluster, each of its objects. */
export function Panel({ selection, placement, onClose }: Props): JSX.Element {
  const { detail, fault } = useDetail(selection);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  const binding = placement?.clusters.find(({ cluster }) => cluster === selection.cluster);
  const revision = (selection.cluster ? binding : placement)?.revision;
  const facts = [
    revision && `Revision ${revision}`,
    binding?.stage && `stage ${binding.stage}`,
    binding?.lastContact && `last contact ${clock(binding.lastContact)}`,
  ];
  return (
    <aside class="panel" aria-labelledby="panel-title">
      <div class="title">
        <h2 id="panel-title" tabIndex={-1} ref={heading}>
          {selection.placement.replace(/^\//, '')}
          {selection.cluster && <span class="namespace"> on </span>}
          {selection.cluster}
        </h2>
        <button class="control" onClick={onClose}>
          Close
        </button>
      </div>
      <span class="note">{facts.filter(Boolean).join(' · ')}</span>
      {placement && placement.stages.length > 1 && <h3>Rollout</h3>}
      {placement && <Stages stages={placement.stages} />}
      <h3>Why</h3>
      {!detail && <p class="note">{fault ?? 'Loading…'}</p>}
      <ul>
        {detail?.findings.map((finding, i) => (
          <Why key={i} finding={finding} named={!selection.cluster} />
        ))}
      </ul>
      {detail && detail.objects.length > 0 && <h3>Objects</h3>}
      <ul>
        {detail?.objects.map((view) => (
          <ObjectRow key={view.object} view={view} />
        ))}
      </ul>
    </aside>
  );
}
