/** Formats `value` with about `digits` significant digits, without rounding away integer digits. */
export function formatNumber(value: number, digits = 3): string {
  const magnitude = Math.abs(value);
  if (!Number.isFinite(value)) return '–';
  if (magnitude !== 0 && (magnitude < 1e-4 || magnitude >= 1e12)) return value.toExponential(digits - 1);
  return magnitude >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}

/** Inserts thousands separators into the integer part. Avoids `toLocaleString`, whose first call takes 15 ms. */
export const groupDigits = (numberText: string): string =>
  numberText.replace(/\d+/, (digits) => digits.replace(/\B(?=(?:\d{3})+$)/g, ','));

/** Formats as 1,234,567. */
export const formatCount = (count: number): string => groupDigits(String(count));

/** `formatNumber` with thousands separators, for text that is displayed and never parsed. */
export const formatGroupedNumber = (value: number, digits?: number): string =>
  groupDigits(formatNumber(value, digits));

export const formatPercent = (fraction: number): string => `${(100 * fraction).toFixed(1)} %`;

export const METRIC_LABELS = {
  accuracy: 'accuracy',
  precision: 'precision',
  recall: 'recall',
  f1: 'F1',
  auc: 'AUC',
  rmse: 'RMSE',
  mae: 'MAE',
  r2: 'R²',
};

export type MetricName = keyof typeof METRIC_LABELS;

/** In binary classification, these metrics refer to the positive class. */
export const POSITIVE_CLASS_METRICS: readonly MetricName[] = ['precision', 'recall', 'f1'];

export const formatMetric = (name: MetricName, value: number): string =>
  name === 'accuracy' ? formatPercent(value) : formatGroupedNumber(value);

interface PrimaryMetric {
  readonly accuracy?: number;
  readonly rmse?: number;
}

/** Returns text such as "accuracy 98.1 %" or "RMSE 2.84". */
export function formatPrimaryMetric({ accuracy, rmse }: PrimaryMetric): string {
  return accuracy === undefined
    ? `RMSE ${formatGroupedNumber(rmse ?? NaN)}`
    : `accuracy ${formatPercent(accuracy)}`;
}

/** Formats the clauses that say why a model is stale. Returns '' if there are none. */
export function formatChanges(changes: readonly string[], hasPendingEncoding = false): string {
  if (changes.length === 0) return '';
  const consequence =
    ' Until it is trained again, scores and predictions use the columns and scaling that it was trained with.';
  return `Changed since it was trained: ${changes.join('; ')}.${hasPendingEncoding ? consequence : ''}`;
}
