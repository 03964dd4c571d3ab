import type { Encoding } from '../../document/schema';
import type { IndexInput, InputTraits } from '../../model/layers/layer-type';
import { createColumnEncoder } from './encoders';

/** The shapes of embedding layers follow from the result, so its rules are part of the file format. */
export function getInputTraits({ inputs }: Pick<Encoding, 'inputs'>): Required<InputTraits> {
  const [indexInputs, continuousInputs]: [IndexInput[], number[]] = [[], []];
  let featureIndex = 0;
  for (const input of inputs) {
    if (input.type === 'category' && input.isIndex)
      indexInputs.push({
        featureIndex,
        column: input.column,
        labels: input.values,
        count: input.values.length + 1,
      });
    if ((input.type === 'number' || input.type === 'date') && !input.isBinary)
      continuousInputs.push(featureIndex);
    featureIndex += createColumnEncoder(input).featureNames.length;
  }
  return { indexInputs, continuousInputs };
}
