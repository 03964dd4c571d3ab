// An ONNX classifier that outputs logits and names nothing, as PyTorch exports one, and a table that it fits.

import { create, toBinary } from '@bufbuild/protobuf';
import { ModelProtoSchema } from '../../src/onnx/onnx_pb';
import { createArray, toCsvText } from './core';

const FLOAT = 1;
/** One row per input, and one column per output. */
const WEIGHTS = [
  [2, -1, 0],
  [0, 1, -2],
];

/** In the order of the outputs, which is not alphabetical. */
export const LOGIT_CLASSES = ['oak', 'ash', 'elm'];

const TREE_INPUTS = createArray(45, (row) => [((row * 7) % 19) - 9.25, ((row * 5) % 13) - 6.125]);

/** The argmax of the model's outputs for each row of the table. */
export const TREE_LABELS = TREE_INPUTS.map(([height, girth]) => {
  const logits = WEIGHTS[0].map((weight, output) => weight * height + WEIGHTS[1][output] * girth);
  return LOGIT_CLASSES[logits.indexOf(Math.max(...logits))];
});

export const TREES_CSV = toCsvText([
  ['species', 'height', 'girth'],
  ...TREE_INPUTS.map((inputs, row) => [TREE_LABELS[row], ...inputs]),
]);

const createValueInfo = (name, width) => ({
  name,
  type: {
    value: {
      case: 'tensorType',
      value: {
        elemType: FLOAT,
        shape: { dim: [1n, BigInt(width)].map((value) => ({ value: { case: 'dimValue', value } })) },
      },
    },
  },
});

export const createLogitsModel = (lastOperator = 'Identity') =>
  toBinary(
    ModelProtoSchema,
    create(ModelProtoSchema, {
      irVersion: 8n,
      opsetImport: [{ version: 17n }],
      graph: {
        input: [createValueInfo('x', 2)],
        output: [createValueInfo('y', 3)],
        initializer: [{ name: 'w', dataType: FLOAT, dims: [2n, 3n], floatData: WEIGHTS.flat() }],
        node: [
          { opType: 'MatMul', input: ['x', 'w'], output: ['logits'] },
          { opType: lastOperator, input: ['logits'], output: ['y'] },
        ],
      },
    }),
  );
