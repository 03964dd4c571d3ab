import type { Encoding } from '../../document/schema';
import { createColumnEncoder } from './encoders';

export interface Feature {
  /** Identifies the feature when weights are remapped. */
  readonly name: string;
  /** The table column that the feature derives from. */
  readonly column: string;
  /** What the feature says about `column`, such as "Monday". Empty if it is the column's value. */
  readonly label: string;
}

/** Lists the network's inputs in order. A derived name that equals a column's name gets a suffix. */
export function getFeatures({ inputs }: Pick<Encoding, 'inputs'>): Feature[] {
  const columns = new Set(inputs.map(({ column }) => column));
  return inputs.flatMap((input) => {
    const { column } = input;
    const { featureNames, featureLabels } = createColumnEncoder(input);
    return featureNames.map((preferredName, index) => {
      let name = preferredName;
      while (name !== column && columns.has(name)) name += '′';
      return { name, column, label: featureLabels[index] };
    });
  });
}
