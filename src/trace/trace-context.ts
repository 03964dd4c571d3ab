// The phases of one backpropagation step, and the context from which their formulas are built.

import {
  getParameterOwnerIndex,
  getWeightOwnerIndex,
  INPUT_LAYER,
  listLayerInputs,
  type Architecture,
} from '../model/architecture';
import { isAffineLayer } from '../model/layers';
import type { LearnedTerm, NeuronExplanation, ParameterElement } from '../model/layers/explanation';
import { listParameters } from '../model/layers/parameter-spec';
import { createWeightReader, type ParameterReader, type WeightReader } from '../model/weights';
import type { Trace, Tracer, UpdateScope } from './tracer';

export interface TracePhase {
  readonly kind: 'forward' | 'error' | 'delta' | 'derivative' | 'update';
  /** For the `error` phase, the index of the output layer. */
  readonly layerIndex: number;
}

/** Notation options, to match different textbooks. */
export interface TraceNotation {
  /** The letters for a neuron's net input and its output. */
  readonly letters: 'na' | 'ab';
  readonly form: 'scalar' | 'matrix';
  /** Whether deltas are derivatives of the loss or of a network output. */
  readonly deltas: 'error' | 'output';
}

export const DEFAULT_NOTATION: TraceNotation = { letters: 'na', form: 'scalar', deltas: 'error' };

/** A formula in TeX, with symbols and with the values substituted. */
export interface TexFormula {
  readonly symbolic: string;
  readonly numeric: string;
}

const PHASE_TITLES = {
  forward: 'Forward through',
  error: 'Loss at',
  delta: 'Deltas of',
  derivative: 'Derivatives for',
  update: 'Update of',
};

export const formatPhaseTitle = ({ layers }: Architecture, { kind, layerIndex }: TracePhase): string =>
  `${PHASE_TITLES[kind]} ${layers[layerIndex].name}`;

/** Backward phases are listed only for layers that receive a gradient. */
export function listTracePhases({ layers }: Architecture, trace: Trace): TracePhase[] {
  const layerIndices = [...layers.keys()];
  const indicesWithDelta = layerIndices.filter((layerIndex) => trace.layers[layerIndex].delta).reverse();
  const indicesWithParameters = indicesWithDelta.filter((layerIndex) =>
    listParameters(layers[layerIndex].parameters).some(([, { isTrainable }]) => isTrainable),
  );
  const createPhases = (kind: TracePhase['kind'], indices: number[]) =>
    indices.map((layerIndex) => ({ kind, layerIndex }));
  return [
    ...createPhases('forward', layerIndices),
    ...createPhases('error', layerIndices.slice(-1)),
    ...createPhases('delta', indicesWithDelta),
    ...createPhases('derivative', indicesWithParameters),
    ...createPhases(
      'update',
      indicesWithParameters.filter((layerIndex) => !layers[layerIndex].frozen),
    ),
  ];
}

/** A traced row and the notation for its formulas. */
export class TraceContext {
  readonly architecture: Architecture;
  readonly weights: ParameterReader;
  /** The trace whose deltas are derivatives of the loss. */
  readonly trace: Trace;
  /** The trace whose deltas follow `notation.deltas`. */
  readonly displayTrace: Trace;
  readonly netLetter: string;
  readonly outputLetter: string;
  private readonly neuronExplainers: (((unit: number) => NeuronExplanation) | undefined)[];

  constructor(
    readonly tracer: Tracer,
    readonly notation: TraceNotation,
    readonly update: { readonly scope: UpdateScope; readonly rate: number },
    /** The output that is differentiated if `notation.deltas` is `output`. */
    readonly outputIndex = 0,
  ) {
    this.architecture = tracer.model.architecture;
    this.weights = createWeightReader(tracer.weights);
    this.trace = tracer.traceRow();
    this.displayTrace = notation.deltas === 'error' ? this.trace : tracer.traceRow(outputIndex);
    [this.netLetter, this.outputLetter] = notation.letters.split('');
    this.neuronExplainers = this.architecture.layers.map(({ explainRow }, layerIndex) =>
      explainRow?.(this.trace.layers[layerIndex].incoming, (element) =>
        this.readElement(layerIndex, element),
      ),
    );
  }

  /** The symbol of the quantity that the deltas are derivatives of. */
  get objectiveSymbol(): string {
    return this.notation.deltas === 'error'
      ? 'E'
      : this.formatSymbol(this.outputLetter, this.architecture.layers.length - 1, this.outputIndex);
  }

  /** Indices are printed 1-based. Without `indices`, returns the symbol of the layer's vector. */
  formatSymbol(letter: string, layerIndex: number, ...indices: (number | string)[]): string {
    const subscript = indices.map((index) => (typeof index === 'number' ? index + 1 : index)).join(',');
    return subscript
      ? `${letter}_{${subscript}}^{(${layerIndex + 1})}`
      : String.raw`\boldsymbol{${letter}}^{(${layerIndex + 1})}`;
  }

  /** In the `ab` notation b denotes outputs, so the bias is written as the weight with input index 0. */
  formatBiasSymbol(layerIndex: number, ...unit: number[]): string {
    if (this.notation.letters === 'na') return this.formatSymbol('b', layerIndex, ...unit);
    return unit.length > 0
      ? this.formatSymbol('w', layerIndex, ...unit, '0')
      : `${this.formatSymbol('w', layerIndex)}_0`;
  }

  /**
   * Formats a layer's input at `column`, its generic input for `'i'`, or its input vector if `column` is
   * omitted.
   */
  formatInputSymbol(layerIndex: number, column?: number | 'i'): string {
    const { layers } = this.architecture;
    const layer = layers[layerIndex];
    const formatSource = (source: string, ...unit: (number | string)[]) =>
      source === INPUT_LAYER
        ? unit.length > 0
          ? `x_{${typeof unit[0] === 'number' ? unit[0] + 1 : unit[0]}}`
          : String.raw`\boldsymbol{x}`
        : this.formatSymbol(
            this.outputLetter,
            layers.findIndex(({ name }) => name === source),
            ...unit,
          );
    if (typeof column === 'number') {
      const { source, unit } = listLayerInputs(this.architecture, layer)[column];
      return formatSource(source, unit);
    }
    const concatenated = layer.from.map((source) => formatSource(source)).join(';\\, ');
    if (layer.from.length > 1) return column ? `[${concatenated}]_i` : `[${concatenated}]`;
    return column ? formatSource(layer.from[0], column) : concatenated;
  }

  /** Returns NaN if the connection is pruned or has no weight. */
  getWeight(layerIndex: number, unit: number, column: number, reader: WeightReader = this.weights): number {
    const [link, ownerIndex] = [
      this.architecture.layers[layerIndex].getConnectionWeight(unit, column),
      getWeightOwnerIndex(this.architecture, layerIndex),
    ];
    const { weight } = this.tracer.weights[ownerIndex];
    if (typeof link !== 'object' || weight?.pruningMask?.[link.row * weight.columnCount + link.column])
      return NaN;
    return reader.getWeight(ownerIndex, link.row, link.column);
  }

  readElement(layerIndex: number, { name, row, column }: ParameterElement, reader = this.weights): number {
    return reader.getElement(getParameterOwnerIndex(this.architecture, layerIndex, name), name, row, column);
  }

  /** Returns undefined unless the layer's type explains its neurons. */
  explainNeuron(layerIndex: number, unit: number): NeuronExplanation | undefined {
    return this.neuronExplainers[layerIndex]?.(unit);
  }

  /** Returns the terms of a neuron's explanation that have a parameter which is not pruned. */
  listLearnedTerms(layerIndex: number, unit: number): LearnedTerm[] {
    return (this.explainNeuron(layerIndex, unit)?.terms ?? []).filter((term): term is LearnedTerm => {
      if (!term.parameter) return false;
      const { name, row, column } = term.parameter;
      const stored = this.tracer.weights[getParameterOwnerIndex(this.architecture, layerIndex, name)][name];
      return !stored?.pruningMask?.[row * stored.columnCount + column];
    });
  }

  /** Whether the layer shares no weights with another. */
  isUntied(layerIndex: number): boolean {
    const { layers } = this.architecture;
    const { name, tiedTo } = layers[layerIndex];
    return tiedTo === undefined && layers.every((other) => other.tiedTo !== name);
  }

  /** Whether the layer is dense and its weights are not tied to another layer's. */
  isUntiedDense(layerIndex: number): boolean {
    return isAffineLayer(this.architecture.layers[layerIndex]) && this.isUntied(layerIndex);
  }
}
