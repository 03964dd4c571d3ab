// Softmax over a whole layer.

import type { OperatorCall, OperatorHandler } from '../operator-call';
import type { AffineTensor } from '../symbolic-values';

function translateSoftmax(call: OperatorCall): AffineTensor {
  const input = call.getAffineTensor(0);
  const axis = call.resolveAxis(call.node.getNumber('axis', -1), input);
  if (input.shape[axis] !== input.sums.length)
    throw call.node.createUnsupportedError('on a subset of a layer’s units');
  return call.builder.applyActivation(input, 'softmax');
}

export const SOFTMAX_OPERATORS: Record<string, OperatorHandler> = {
  Softmax: { attributes: ['axis'], translate: translateSoftmax },
  LogSoftmax: {
    attributes: ['axis'],
    translate: (call) => ({ kind: 'classifier', scores: translateSoftmax(call), isLogSoftmax: true }),
  },
};
