// Operators that leave their operand unchanged at inference.

import { ONNX_DATA_TYPES } from '../onnx-reader';
import type { OperatorHandler } from '../operator-call';

export const PASS_THROUGH_OPERATORS: Record<string, OperatorHandler> = {
  Identity: { translate: (call) => call.getOperand(0) },
  Dropout: {
    attributes: ['ratio', 'seed'],
    translate(call) {
      if (call.getOptionalConstant(2)?.values[0]) throw call.node.createUnsupportedError('in training mode');
      return call.getOperand(0);
    },
  },
  Cast: {
    attributes: ['to', 'saturate'],
    translate(call) {
      const [value, to] = [call.getOperand(0), call.node.getNumber('to', 0)];
      const isInteger = value.kind === 'constant' && value.values.every(Number.isInteger);
      if (
        value.kind === 'classifier' ||
        (isInteger && (to === ONNX_DATA_TYPES.int32 || to === ONNX_DATA_TYPES.int64))
      )
        return value;
      call.node.checkAttribute('to', ONNX_DATA_TYPES.float, ONNX_DATA_TYPES.double);
      return value;
    },
  },
};
