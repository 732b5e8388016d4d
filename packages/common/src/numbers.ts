export function sumBy<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

export function sum(values: Iterable<number>): number {
  return sumBy(values, (value) => value);
}
