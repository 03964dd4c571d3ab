// Operators that map a classifier's scores to labels.

import { createConstantTensor } from '../constant-tensor';
import type { OperatorHandler } from '../operator-call';
import { getElementCount, removeComplement } from '../symbolic-values';
import { gatherElements, matchLabelLookup } from './indexing';

export const LABEL_OPERATORS: Record<string, OperatorHandler> = {
  ArgMax: {
    attributes: ['axis', 'keepdims', 'select_last_index'],
    translate(call) {
      const input = call.getOperand(0);
      const scores =
        input.kind === 'classifier' && input.isLogSoftmax ? input.scores : call.getAffineTensor(0);
      // A single output at its threshold selects the second class, so only then may the last index win.
      if (removeComplement(scores.sums).length > 1) call.node.checkAttribute('select_last_index', 0);
      const axis = call.resolveAxis(call.node.getNumber('axis', 0), scores);
      if (scores.shape[axis] !== scores.sums.length)
        throw call.node.createUnsupportedError('on a subset of a layer’s units');
      return { kind: 'classifier', scores };
    },
  },
  ZipMap: {
    attributes: ['classlabels_int64s', 'classlabels_strings'],
    translate(call) {
      const { node } = call;
      const classLabels =
        node.getTensor('classlabels_strings') ??
        createConstantTensor(node.getNumbers('classlabels_int64s') ?? []);
      return { kind: 'classifier', scores: call.getAffineTensor(0), labels: classLabels };
    },
  },
  ArrayFeatureExtractor: {
    translate(call) {
      const labeledOutput = matchLabelLookup(call);
      if (labeledOutput) return labeledOutput;
      const [source, indices] = [call.getTensor(0), call.getConstant(1)];
      return gatherElements(call, source, call.resolveAxis(-1, source), {
        ...indices,
        shape: [getElementCount(indices.shape)],
      });
    },
  },
};
