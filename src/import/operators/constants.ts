// Operators whose result is known without an input row.

import { createConstantTensor } from '../constant-tensor';
import type { OperatorHandler } from '../operator-call';

export const CONSTANT_OPERATORS: Record<string, OperatorHandler> = {
  Constant: {
    attributes: ['value', 'value_float', 'value_floats', 'value_int', 'value_ints'],
    translate({ node }) {
      const list = node.getNumbers('value_floats') ?? node.getNumbers('value_ints');
      const scalar = node.getNumber('value_float', node.getNumber('value_int', NaN));
      return (
        node.getTensor('value') ?? (list ? createConstantTensor(list) : createConstantTensor([scalar], []))
      );
    },
  },
  Shape: {
    attributes: ['start', 'end'],
    translate(call) {
      const { shape } = call.getTensor(0);
      return createConstantTensor(
        shape.slice(call.node.getNumber('start', 0), call.node.getNumber('end', shape.length)),
      );
    },
  },
};
