import { scaleLinear, type ScaleContinuousNumeric } from 'd3-scale';
import { groupDigits } from '../../src/util/format';

type Scale = ScaleContinuousNumeric<number, number>;

const hasMinSpacing = (scale: Scale, ticks: readonly number[], minSpacing: number): boolean =>
  ticks.slice(1).every((tick, index) => Math.abs(scale(tick) - scale(ticks[index])) >= minSpacing);

/** Returns the most ticks that are `minSpacing` pixels apart, or two closer ones if only one would fit. */
export function computeLinearTicks(scale: Scale, minSpacing: number): number[] {
  const maxCount = Math.max(4, Math.ceil(Math.max(...scale.range()) / minSpacing));
  const candidates = Array.from({ length: maxCount }, (_, index) => scale.ticks(index + 1)).filter(
    ({ length }) => length >= 2,
  );
  return candidates.findLast((ticks) => hasMinSpacing(scale, ticks, minSpacing)) ?? candidates.at(0) ?? [];
}

/** Returns ticks at least `minSpacing` pixels apart: logarithmic steps, or linear ones in a narrow domain. */
export function computeLogTicks(scale: Scale, minSpacing: number): number[] {
  const filterByMantissa = (pattern: RegExp) =>
    scale.ticks().filter((tick) => pattern.test(tick.toExponential(3)));
  const candidates = [
    ...[/^[125]\.000/, /^[13]\.000/].map(filterByMantissa),
    ...[scale, scaleLinear().domain(scale.domain())].flatMap((source) =>
      [9, 6, 4, 3, 2, 1].map((count) => source.ticks(count)),
    ),
  ].filter((ticks) => hasMinSpacing(scale, ticks, minSpacing));
  return [3, 2, 1].flatMap((minCount) => candidates.filter(({ length }) => length >= minCount)).at(0) ?? [];
}

/** Formats `ticks` in one notation, with thousands separators and the decimals that their values need. */
export function formatTicks(ticks: readonly number[]): string[] {
  const values = ticks.map((tick) => Number(tick.toPrecision(12)));
  const magnitudes = values.filter((value) => value !== 0).map(Math.abs);
  if (Math.min(...magnitudes) < 1e-4 || Math.max(...magnitudes) >= 1e12)
    return values.map((value) => (value === 0 ? '0' : value.toExponential()));
  const decimalCounts = values.map((value) => String(value).split('.').at(1)?.length ?? 0);
  // The ticks of a logarithmic axis are not padded with zeros.
  const isEvenlySpaced = values.every(
    (value, index) => Math.abs((value - values[0]) / (values[1] - values[0]) - index) < 1e-3,
  );
  return values.map((value, index) =>
    groupDigits(value.toFixed(isEvenlySpaced ? Math.max(...decimalCounts) : decimalCounts[index])),
  );
}

/** Rounds `value` up to 1, 2 or 5 times a power of ten. */
export function ceilToNiceNumber(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((mantissa) => mantissa * power >= value) ?? 10);
}
