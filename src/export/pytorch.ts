import { createHash } from 'node:crypto';
import type { ActivationName } from '../ir/activations';
import type { Tensor } from '../ir/tensor';
import { encodeSafetensors, type StoredTensor } from '../model/safetensors';
import {
  formatNumberLiteral,
  formatWrappedList,
  printExpression,
  type ExpressionSyntax,
} from './expression-printer';
import { getElementsPerRow, type ExportProgram, type ExportStep } from './program';
import { formatPythonList, generatePythonEncoder, toPythonLiteral } from './pytorch-cells';
import { buildRamp, RAMP_OPERANDS } from './ramp';

/** PyTorch's built-in functions have finite gradients where the inlined formulas overflow. */
const ACTIVATION_CALLS: Partial<Record<ActivationName, (x: string) => string>> = {
  sigmoid: (x) => `torch.sigmoid(${x})`,
  relu: (x) => `F.relu(${x})`,
  leakyRelu: (x) => `F.leaky_relu(${x})`,
  elu: (x) => `F.elu(${x})`,
  gelu: (x) => `F.gelu(${x}, approximate="tanh")`,
  exactGelu: (x) => `F.gelu(${x})`,
  silu: (x) => `F.silu(${x})`,
  softplus: (x) => `F.softplus(${x})`,
  hardTanh: (x) => `F.hardtanh(${x})`,
};

function formatTorchCall(...[name, args, exprs]: Parameters<ExpressionSyntax['formatCall']>): string {
  if (name !== 'min' && name !== 'max') return `torch.${name}(${args[0]})`;
  return typeof exprs[1] === 'number'
    ? `torch.clamp(${args[0]}, ${name === 'min' ? 'max' : 'min'}=${args[1]})`
    : `torch.${name}imum(${args.join(', ')})`;
}

function generatePrediction({ classes, targets, selectsLastOnTie }: ExportProgram): {
  declaration: string;
  returnExpression: string;
} {
  if (!classes)
    return {
      declaration: `TARGETS = ${toPythonLiteral(targets)}`,
      returnExpression: `outputs${targets.length === 1 ? '[:, 0]' : ''}.tolist()`,
    };
  const classIndices = selectsLastOnTie ? '(outputs[:, 1] >= outputs[:, 0]).long()' : 'outputs.argmax(1)';
  return {
    declaration: `CLASSES = ${formatPythonList(classes)}`,
    returnExpression: `[CLASSES[best] for best in ${classIndices}]`,
  };
}

export function toPyTorch(
  program: ExportProgram,
  weightsFileName: string,
): { module: string; weights: Uint8Array } {
  const { constants, getTensorName, isFloat64 } = program;
  const tensors = new Map<string, StoredTensor>();
  const declarations: string[] = [];
  function registerBuffer(name: string, contents: StoredTensor, dtype: string): string {
    tensors.set(name, contents);
    declarations.push(
      `self.register_buffer("${name}", torch.zeros(${contents.shape.join(', ')}, dtype=${dtype}))`,
    );
    return `self.${name}`;
  }

  const references = new Map<Tensor, string>();
  for (const [value, { shape, values, isParameter, isFrozen, pruningMask }] of constants) {
    const [name, contents] = [
      getTensorName(value),
      { dtype: isFloat64 ? 'F64' : 'F32', shape, values },
    ] as const;
    if (!isParameter) {
      references.set(value, registerBuffer(name, contents, 'DTYPE'));
      continue;
    }
    tensors.set(name, contents);
    declarations.push(
      `self.${name} = nn.Parameter(torch.zeros(${shape.join(', ')}, dtype=DTYPE)${isFrozen ? ', requires_grad=False' : ''})`,
    );
    const maskReference =
      pruningMask &&
      registerBuffer(`${name}_cut`, { dtype: 'BOOL', shape, values: pruningMask }, 'torch.bool');
    references.set(value, `self.${name}${maskReference ? `.masked_fill(${maskReference}, 0)` : ''}`);
  }
  const getReference = (value: Tensor) => references.get(value) ?? getTensorName(value);
  const syntax: ExpressionSyntax = {
    formatNumber: (value) => formatNumberLiteral(value).replace('Infinity', 'torch.inf'),
    formatTensor: getReference,
    formatCall: formatTorchCall,
    formatConditional: (condition, whenTrue, whenFalse, hasConstantBranches) =>
      `torch.where(${condition}, ${whenTrue}, ${whenFalse})${hasConstantBranches ? '.to(DTYPE)' : ''}`,
    formatActivation: (name, argument) => ACTIVATION_CALLS[name]?.(argument),
  };

  function formatStep(step: ExportStep): string {
    switch (step.kind) {
      case 'elementwise':
        return printExpression(step.value, syntax);
      case 'linear':
        return `F.linear(${[step.source, step.weights, step.bias ?? []].flat().map(getReference).join(', ')})`;
      case 'softmax':
        return `${getReference(step.source)}.softmax(1)`;
      case 'sum':
        return `${getReference(step.source)}.sum(1, keepdim=True)`;
      case 'concatSlices': {
        const parts = step.slices.map(
          ({ source, start, count }) =>
            getReference(source) + (count === source.columns ? '' : `[:, ${start}:${start + count}]`),
        );
        return parts.length === 1 ? parts[0] : `torch.cat([${parts.join(', ')}], 1)`;
      }
      case 'lookup':
        return `F.embedding(${getReference(step.indices)}.long(), ${getReference(step.table)}).flatten(1)`;
      case 'piecewiseLinear': {
        const { out, binCount, width } = step;
        const [source, edges, weight] = [step.source, step.edges, step.weight].map(getReference);
        const operands = [`${source}[:, :, None]`, `${edges}[:, :-1]`, `${edges}[:, 1:]`];
        const ramps = printExpression(buildRamp(), {
          ...syntax,
          formatTensor: (operand) => operands[RAMP_OPERANDS.indexOf(operand)],
        });
        return `torch.einsum("rck,ckj->rjc", ${ramps}, ${weight}.reshape(-1, ${binCount}, ${width})).reshape(-1, ${out.columns})`;
      }
      case 'gatherSum': {
        const { out, source, indices, termCount } = step;
        const indexTable = registerBuffer(
          `${getTensorName(out)}_places`,
          { dtype: 'I32', shape: [getElementsPerRow(out), termCount], values: indices },
          'torch.int32',
        );
        return `F.pad(${getReference(source)}.reshape(-1, ${getElementsPerRow(source)}), (0, 1))[:, ${indexTable}].sum(2).reshape(-1, ${out.columns})`;
      }
    }
  }
  const statements = program.steps.flatMap((step) => {
    const [name, dropoutRate] = [getTensorName(step.out), program.dropoutRates.get(step.out)];
    return [
      `${name} = ${formatStep(step)}`,
      ...(step.out === program.logits ? ['if logits:', `    return ${name}`] : []),
      ...(dropoutRate ? [`${name} = F.dropout(${name}, ${dropoutRate}, self.training)`] : []),
    ];
  });
  const columns = program.columns.map(
    ({ input, categories }) =>
      `${toPythonLiteral(input.column)}: ${
        categories
          ? formatPythonList(
              categories.map((value) => value.normalize()),
              '    ',
            )
          : 'None'
      }`,
  );
  const { declaration, returnExpression } = generatePrediction(program);
  const encoder = generatePythonEncoder(program);
  const indentBody = (lines: string[]) => lines.map((line) => `        ${line}`).join('\n');
  const weights = encodeSafetensors(tensors);

  const module = `"""${program.headerLines.join('\n')}

load() returns the trained module, and predict(model, rows) its predictions for a DataFrame or a list of
dictionaries, with cells as in the table. None and NaN are missing cells, and are imputed as in training.
"""

${['hashlib', ...encoder.modules]
  .sort()
  .map((name) => `import ${name}`)
  .join('\n')}
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import nn

FINGERPRINT = "${program.fingerprint}"
WEIGHTS = Path(__file__).with_name(${toPythonLiteral(weightsFileName)})
WEIGHTS_SHA256 = "${createHash('sha256').update(weights).digest('hex')}"
DTYPE = torch.float${isFloat64 ? 64 : 32}
# Each column, with its categories if it has any.
COLUMNS = {\n${formatWrappedList(columns, '    ')}\n}
${declaration}


class Network(nn.Module):
    def __init__(self):
${indentBody(['super().__init__()', ...declarations])}

    def forward(self, raw, logits=False):
        """Returns the ${program.outputName} for rows from encode(), or the output layer's pre-activations if logits is set."""
${indentBody([...statements, `return ${getTensorName(program.output)}`])}


def load(path=None):
    """Returns the network with the weights that were exported with this module, or with those at path."""
    if path is None and hashlib.sha256(WEIGHTS.read_bytes()).hexdigest() != WEIGHTS_SHA256:
        raise ValueError(
            f"{WEIGHTS} was not exported with this module. Export again, or pass the path to load() to use it anyway."
        )
    model = Network()
    model.load_state_dict(load_file(path or WEIGHTS))
    return model.eval()


@torch.no_grad()
def predict(model, rows):
    outputs = model(encode(rows).to(next(model.parameters()).device))
    return ${returnExpression}


${encoder.code}
`;
  return { module, weights };
}
