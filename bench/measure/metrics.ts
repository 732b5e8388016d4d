/** Each series at a program's `/metrics`, by its name with its labels. */
export async function scrape({ httpUrl }: { httpUrl: string }): Promise<Map<string, number>> {
  const text = await (await fetch(`${httpUrl}/metrics`)).text();
  return new Map(text.matchAll(/^([^#\n].*) (\S+)$/gm).map(([, series = '', value]) => [series, Number(value)]));
}

/** The sum of the series that start with `prefix`. */
export function sumOf(metrics: ReadonlyMap<string, number>, prefix: string): number {
  return metrics.entries().reduce((sum, [series, value]) => (series.startsWith(prefix) ? sum + value : sum), 0);
}

export const MIB: number = 2 ** 20;

/** The size of etcd's file, and how much of it is not free pages. */
export async function etcdSizes({ etcdUrl }: { etcdUrl: string }): Promise<{ fileMiB: number; inUseMiB: number }> {
  const metrics = await scrape({ httpUrl: etcdUrl });
  return {
    fileMiB: sumOf(metrics, 'etcd_mvcc_db_total_size_in_bytes') / MIB,
    inUseMiB: sumOf(metrics, 'etcd_mvcc_db_total_size_in_use_in_bytes') / MIB,
  };
}
