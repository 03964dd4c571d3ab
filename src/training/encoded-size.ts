import type { SubsetValues } from '../data/subset';
import { FLOAT_FORMATS } from '../engine/wasm/simd';
import type { Model } from '../model/model';
import { checkLimit, formatMegabytes } from '../util/limits';
import type { TrainingSettings } from './settings';

export const countSubsetRows = (subsets: readonly SubsetValues[]): number =>
  subsets.reduce((sum, { rows }) => sum + rows.length, 0);

/** Throws if the encoded rows exceed the memory limit, or `encoding` exceeds the document size limit. */
export function checkEncodedSize(
  { architecture, encoding }: Pick<Model, 'architecture' | 'encoding'>,
  subsets: readonly SubsetValues[],
  { precision }: Pick<TrainingSettings, 'precision'>,
): void {
  const { name } = subsets[0].table;
  const byteCount =
    countSubsetRows(subsets) *
    (architecture.inputCount + architecture.output.units) *
    FLOAT_FORMATS[precision].elementBytes;
  checkLimit('encodedBytes', byteCount, `${name} would take ${formatMegabytes(byteCount)} once encoded`);
  const { length } = JSON.stringify(encoding.inputs);
  checkLimit(
    'documentBytes',
    length,
    `The encoding of the columns of ${name} would take ${formatMegabytes(length)}`,
  );
}
