import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  CAPABILITIES,
  Receipt_Outcome,
  type ClusterInfo,
  type HubMessageSchema,
  type ObjectReport,
  type Orphans,
  type Receipt,
} from '@skein/common';
import type { CheckProgress } from './checks.ts';
import type { Inquiry } from './capacity.ts';
import { differs, readReport, type HealthCheck, type HookProgress, type Report } from './report.ts';
import { shareText } from './share-text.ts';
import type { TypeCatalog } from './type-catalog.ts';

/** The most that the hub holds of one agent's reports. */
const MAX_REPORT_BYTES = 256 * 1024 * 1024;
const MAX_PLACEMENTS = 50_000;
const RECENT_CHANGES = 8;

/**
 * `Live`: connected, and all its reports are in. `Grace`: silent, but its last reports still count. `Unheard`: it was
 * Ready under the last leader and has yet to report to this one. `Silent`: nothing is known of it.
 */
export type Liveness = 'Live' | 'Grace' | 'Unheard' | 'Silent';

/** Another placement that is about to take a leftover over or, unless `sure`, may be. */
export interface NextOwner {
  placement: string;
  sure: boolean;
}

/** The hub's end of an agent's open stream. */
export interface AgentLink {
  /** The agent is not reading. A decision should wait, or it would be stale by the time it arrives. */
  readonly congested: boolean;
  send(message: MessageInitShape<typeof HubMessageSchema>): void;
}

/** The members, as decisions read them. */
export interface Members {
  get(name: string): Member | undefined;
  /** When the member's failover clock started, if it runs. */
  failingSinceMs(member: Member): number | undefined;
}

/**
 * An object on the cluster for whose sake a leftover stays. It still refers to the leftover, has not been updated, is
 * rolling out, or is to be removed first.
 */
export interface Need {
  user: string;
  because: 'Required' | 'NotUpdated' | 'RollingOut' | 'Removing';
}

/** Few placements have leftovers, and an empty collection for each placement on each cluster would add up. */
const NO_KEYS = new Set<string>();
const NO_ENTRIES = new Map<string, never>();

/** What one agent has said about one placement. */
export class PlacementReports {
  readonly reports = new Map<string, Report>();
  /** Leftovers that stay for another placement. */
  nextOwners: Omit<Map<string, NextOwner>, 'set'> = NO_ENTRIES;
  /** Leftovers that are in use. */
  needed: Omit<Map<string, Need>, 'set'> = NO_ENTRIES;
  /** Why the hub cannot check that the other leftovers may go. */
  unconfirmed: string | undefined;
  receipt: Pick<Receipt, 'assignmentDigest' | 'outcome' | 'heldRevision' | 'message'> | undefined;
  /** The progress with the revision's hooks, and with those of `helm test`. */
  hooks: HookProgress | undefined;
  testHooks: HookProgress | undefined;
  /** The last round of checks. It stays after that has ended. */
  checks: CheckProgress | undefined;
  #leftovers = NO_KEYS;
  #changes = 0;
  readonly #recent: string[] = [];

  get leftovers(): ReadonlySet<string> {
    return this.#leftovers;
  }

  setLeftover(key: string, isLeftover: boolean): void {
    if (isLeftover) this.#leftovers = (this.#leftovers === NO_KEYS ? new Set<string>() : this.#leftovers).add(key);
    else if (this.#leftovers.delete(key)) for (const each of [this.nextOwners, this.needed]) each.delete(key);
  }

  /** Counts up whenever a report comes, goes or has its health checked. */
  get changes(): number {
    return this.#changes;
  }

  noteChange(key: string): void {
    this.#changes++;
    if (this.#recent.push(key) > RECENT_CHANGES) this.#recent.shift();
  }

  /** The keys that have changed since that count, unless they are too many to remember. */
  changedSince(changes: number): string[] | undefined {
    const from = this.#recent.length - (this.#changes - changes);
    return from < 0 ? undefined : this.#recent.slice(from);
  }
}

/** One member cluster, as the leader knows it. None of this is stored. */
export class Member {
  readonly name: string;
  readonly placements = new Map<string, PlacementReports>();
  /** By placement: the digest of the assignment that the agent held when it connected, or was last sent since. */
  readonly assignments = new Map<string, string>();
  /** By placement: what it is asked about its room. */
  readonly inquiries = new Map<string, Inquiry>();
  liveness: Liveness;
  /** Unset while it is live. */
  silentSinceMs: number | undefined;
  /** The member was `Unheard` a moment ago, so a report whose health is not yet checked must not change any status. */
  justHeard = false;
  /** Set while its agent has an open stream, and has said Hello. */
  link: AgentLink | undefined;
  /** Every object has been reported on the present stream. */
  complete = false;
  agentVersion: string | undefined;
  /** Those that both its agent and the hub have. Unset until the agent has said Hello to this leader. */
  capabilities: readonly string[] | undefined;
  /** Why its last stream was refused. */
  refusal: string | undefined;
  certificateExpiresAt: Date | undefined;
  info: ClusterInfo | undefined;
  types: TypeCatalog | undefined;
  orphans: Orphans | undefined;
  #bytes = 0;
  #leftovers = 0;
  #drifted = 0;

  constructor(name: string, liveness: Liveness, silentSinceMs: number) {
    this.name = name;
    this.liveness = liveness;
    this.silentSinceMs = silentSinceMs;
  }

  get connected(): boolean {
    return this.link !== undefined;
  }

  /** Whether it is a hub, with members of its own. */
  get isRegion(): boolean {
    return this.capabilities?.includes(CAPABILITIES.tiers) ?? false;
  }

  /** Whether its reports count. */
  get reachable(): boolean {
    return this.liveness !== 'Silent';
  }

  /** How many it reports, over all placements. */
  get leftovers(): number {
    return this.#leftovers;
  }

  /** How many of its reports say that the object differs from its manifest. */
  get drifted(): number {
    return this.#drifted;
  }

  report(placement: string, key: string): Report | undefined {
    return this.placements.get(placement)?.reports.get(key);
  }

  reportsOf(placement: string): PlacementReports {
    let reported = this.placements.get(placement);
    if (!reported && (this.placements.size >= MAX_PLACEMENTS || placement.length > 320))
      throw new Error('the agent names too many placements, or one that cannot exist');
    if (!reported) this.placements.set(shareText(placement), (reported = new PlacementReports()));
    return reported;
  }

  /** Returns the report as it is now held. Throws past the limit. */
  take(message: ObjectReport): Report | undefined {
    const [placement, key] = [message.placement, shareText(message.key)];
    if (message.gone) {
      this.forget(placement, key);
      return undefined;
    }
    const reported = this.reportsOf(placement);
    const previous = reported.reports.get(key);
    const report = readReport(message, previous);
    this.#count(report.bytes - (previous?.bytes ?? 0));
    reported.reports.set(key, report);
    reported.noteChange(key);
    this.#leftovers += Number(report.state === 'Leftover') - Number(reported.leftovers.has(key));
    this.#drifted += Number(differs(report)) - Number(differs(previous));
    reported.setLeftover(key, report.state === 'Leftover');
    return report;
  }

  /** Throws past the limit. */
  setHookProgress(placement: string, test: boolean, progress: HookProgress | undefined): void {
    const [reported, field] = [this.reportsOf(placement), test ? 'testHooks' : 'hooks'] as const;
    this.#count((progress?.bytes ?? 0) - (reported[field]?.bytes ?? 0));
    reported[field] = progress;
  }

  #count(moreBytes: number): void {
    if (this.#bytes + moreBytes > MAX_REPORT_BYTES)
      throw new Error(`the agent's reports are over the limit of ${MAX_REPORT_BYTES} bytes`);
    this.#bytes += moreBytes;
  }

  /** For a placement that has no object on the cluster any more. */
  forgetPlacement(placement: string): void {
    for (const test of [false, true]) this.setHookProgress(placement, test, undefined);
    this.placements.delete(placement);
  }

  forget(placement: string, key: string): void {
    const reported = this.placements.get(placement);
    if (!reported) return;
    this.#bytes -= reported.reports.get(key)?.bytes ?? 0;
    this.#leftovers -= Number(reported.leftovers.has(key));
    this.#drifted -= Number(differs(reported.reports.get(key)));
    reported.reports.delete(key);
    reported.setLeftover(key, false);
    reported.noteChange(key);
  }

  setHealthCheck(placement: string, key: string, report: Report, healthCheck: HealthCheck): void {
    report.shared.healthCheck = healthCheck;
    this.placements.get(placement)?.noteChange(key);
  }

  /** Why it is not live. */
  silence(): string {
    if (this.refusal) return this.refusal;
    if (!this.connected && this.isRegion)
      return "the region's hub is not connected; check that its skein-hub runs and can reach this hub";
    if (!this.connected) return 'its agent is not connected; check that the agent runs and can reach the hub';
    if (this.info?.apiServerError)
      return `its agent cannot reach its API server: ${this.info.apiServerError.slice(0, 256)}`;
    return 'its agent is connected but has not finished reporting';
  }
}

/** Whether the agent's last receipt for a placement answers this very assignment, with this outcome. */
export function hasReceipt(
  reported: PlacementReports | undefined,
  outcome: 'ACCEPTED' | 'RELEASED',
  assignmentDigest: string | undefined,
): boolean {
  const receipt = reported?.receipt;
  return receipt?.outcome === Receipt_Outcome[outcome] && receipt.assignmentDigest === assignmentDigest;
}
