// A hub hears only of a region's worst clusters, so it can say of one of them only what follows from that.
import { leavesIn } from '../../fleet/leaf-name.ts';
import type { Finding } from '../../fleet/views.ts';

/** Turns the findings about a region into those about one of its clusters. `words` are the question, for the region's hub. */
export function narrowToLeaf(findings: readonly Finding[], region: string, leaf: string, words: string): Finding[] {
  const name = `${region}/${leaf}`;
  const ask = `Ask the hub of ${region}: kubectl skein why ${words}`;
  return findings.map((finding) => {
    if (!finding.clusters.includes(region)) return finding;
    if (finding.severity === 'good')
      return {
        ...finding,
        advice: `That holds for ${name}, if the region has such a cluster and places it there. ${ask}`,
      };
    const named = leavesIn(finding.message, region);
    // What holds up the region as a whole holds up each of its clusters.
    if (named.length === 0) return finding;
    const details = named[0] === leaf ? {} : { pods: [], drift: [] };
    if (named.includes(leaf)) return { ...finding, ...details, clusters: [name], advice: ask };
    const advice = `The region names only its worst clusters, so this hub cannot tell how ${name} does. ${ask}`;
    return { ...finding, ...details, advice };
  });
}
