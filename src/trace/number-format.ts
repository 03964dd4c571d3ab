// Number formatting for the formulas and tables of a trace.

const DEFAULT_DECIMALS = 6;

/** Rounds to `decimals` places. Magnitudes outside [1e-4, 1e9) use exponential notation, such as 1.5e-7. */
export function formatFiniteTraceNumber(value: number, decimals = DEFAULT_DECIMALS): string {
  if (value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e9))
    return String(Number(value.toFixed(decimals)));
  const [mantissa, exponent] = value.toExponential(decimals - 3).split('e');
  return `${Number(mantissa)}e${Number(exponent)}`;
}

export const formatTraceNumber = (value: number): string =>
  Number.isFinite(value) ? formatFiniteTraceNumber(value) : '–';
