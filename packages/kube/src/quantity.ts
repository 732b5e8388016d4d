// Kubernetes quantities, such as `500m` and `1.5Gi`, held exactly.

export type QuantityFormat = 'decimal' | 'binary' | 'exponent';

export interface Quantity {
  /** Billionths, which is as fine as quantities go. */
  nanos: bigint;
  format: QuantityFormat;
}

export const NANOS_PER_UNIT = 1_000_000_000n;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const QUANTITY = /^([-+]?)(?=\.?\d)(\d{0,64})(?:\.(\d{0,64}))?(?:[eE]([-+]?\d{1,3})|([KMGTPE]i)|([numkMGTPE]?))$/;

export function divideRoundingUp(amount: bigint, unit: bigint): bigint {
  return (amount + unit - 1n) / unit;
}

export function parseQuantity(value: unknown): Quantity {
  const readable = typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint';
  const match = readable ? QUANTITY.exec(`${value}`.trim()) : null;
  if (!match) throw new Error(`${readable ? JSON.stringify(`${value}`) : `a ${typeof value}`} is not a quantity`);
  const [, sign, whole = '', fraction = '', exponent, binary, decimal = ''] = match;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
  const power =
    (exponent === undefined ? 3 * DECIMAL_SUFFIXES.indexOf(decimal) : Number(exponent) + 9) - fraction.length;
  const size = power >= 0 ? digits * 10n ** BigInt(power) : divideRoundingUp(digits, 10n ** BigInt(-power));
  return {
    nanos: sign === '-' ? -size : size,
    format: binary ? 'binary' : exponent === undefined ? 'decimal' : 'exponent',
  };
}

function reduce(amount: bigint, base: bigint, mostSteps: number): [mantissa: bigint, steps: number] {
  let [mantissa, steps] = [amount, 0];
  for (; steps < mostSteps && mantissa % base === 0n; steps++) mantissa /= base;
  return [mantissa, steps];
}

/** The canonical form: no fraction, and the largest suffix that loses nothing. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  if (format === 'binary' && nanos % NANOS_PER_UNIT === 0n && (nanos < 0n ? -nanos : nanos) >= 1024n * NANOS_PER_UNIT) {
    const [mantissa, steps] = reduce(nanos / NANOS_PER_UNIT, 1024n, BINARY_SUFFIXES.length - 1);
    return `${mantissa}${BINARY_SUFFIXES[steps]}`;
  }
  const [mantissa, steps] = reduce(nanos, 1000n, format === 'exponent' ? Infinity : DECIMAL_SUFFIXES.length - 1);
  if (format !== 'exponent') return `${mantissa}${DECIMAL_SUFFIXES[steps]}`;
  return steps === 3 ? `${mantissa}` : `${mantissa}e${3 * steps - 9}`;
}

/** The sum takes the format of its first term that is not zero. */
export function addQuantities(terms: readonly Quantity[]): Quantity {
  return terms.reduce((sum, term) => ({ nanos: sum.nanos + term.nanos, format: (sum.nanos ? sum : term).format }), {
    nanos: 0n,
    format: 'decimal',
  });
}

export function quantityAsNumber({ nanos }: Quantity): number {
  return Number(`${nanos}e-9`);
}

/** The quantity as a number, or 0 for a value that is not a quantity. */
export function quantityOrZero(value: unknown): number {
  try {
    return quantityAsNumber(parseQuantity(value));
  } catch {
    return 0;
  }
}
