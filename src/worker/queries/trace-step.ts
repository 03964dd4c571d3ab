// The query for one phase of a backpropagation step, for the panel and the graph overlay.

import { getParameterOwnerIndex, INPUT_LAYER, listLayerInputs } from '../../model/architecture';
import { locateConnection, type ElementRef } from '../../model/element-ref';
import type { LearnedTerm } from '../../model/layers/explanation';
import { getParameterArrays } from '../../model/weights';
import type { ActivationOverlay } from '../../protocol/view-types';
import { renderAnswerKey, supportsAnswerKey } from '../../trace/answer-key';
import { toParameterQuantity } from '../../trace/explained-formulas';
import { computeDescentStep, locateFocusedElement, type FormulaFocus } from '../../trace/focused-parameter';
import { buildMatrixFormulas } from '../../trace/matrix-formulas';
import { buildScalarFormulas, formatDerivativeTex } from '../../trace/scalar-formulas';
import { formatNumberTex } from '../../trace/tex';
import {
  formatPhaseTitle,
  listTracePhases,
  TraceContext,
  type TexFormula,
  type TraceNotation,
  type TracePhase,
} from '../../trace/trace-context';
import { getTraceInputs, type TraceInputs } from '../../trace/trace-inputs';
import { getDefaultUpdateScope, type Tracer, type UpdateScope } from '../../trace/tracer';
import { computeShortHash } from '../../util/hash';
import type { QueryContext } from './context';
import { buildNeuronOverlay } from './row-prediction';

/** The rows and columns of a matrix that fit in the dock. An elided matrix also needs a row for its dots. */
const MAX_MATRIX_SIDE = { whole: 4, elided: 3 };
const MAX_NEURONS = 24;
const MAX_WEIGHTS = 24;
const DEFAULT_ROW_CANDIDATE_COUNT = 16;
const GRADIENT_CHECK_DECIMALS = 12;

export interface TraceStepParams {
  /** The index among the training rows, in table order. Defaults to `findDensestRowIndex`. */
  readonly trainingRowIndex?: number;
  readonly phaseIndex: number;
  readonly selected?: ElementRef;
  readonly notation: TraceNotation;
  readonly scope?: UpdateScope;
  readonly learningRate: number;
  /** Determines the default `scope`. */
  readonly batchSize: number;
  /** Adds a finite-difference gradient check. */
  readonly checksGradient: boolean;
}

export interface WeightRow {
  /** The name of the source neuron, or of the bias. */
  readonly name: string;
  readonly element: ElementRef;
  readonly value: number;
  readonly gradient: number;
  /** Undefined before the update phase. */
  readonly updatedValue?: number;
}

export interface TraceStepView {
  readonly phases: (TracePhase & { readonly title: string })[];
  readonly phaseIndex: number;
  readonly row: {
    readonly trainingRowIndex: number;
    readonly tableRowIndex: number;
    readonly sourceLocation: string;
  };
  readonly traceInputs: TraceInputs;
  readonly scope: UpdateScope;
  readonly hasAnswerKey: boolean;
  /** Identifies the traced weights, before the update. */
  readonly weightsHash: string;
  /** The name of the neuron or parameter that `formulas` describe. */
  readonly subject: string;
  readonly formulas: TexFormula[];
  /** The neurons of the phase's layer. `delta` is undefined before the backward pass. */
  readonly neurons: {
    readonly name: string;
    readonly net: number;
    readonly output: number;
    readonly delta?: number;
  }[];
  /** The focused neuron's weights. Set only in the derivative and update phases. */
  readonly weights?: { readonly neuronName: string; readonly rows: WeightRow[] };
  readonly overlay: ActivationOverlay;
}

/** As `resolveFocus`, for a layer that explains its neurons. It defaults to the first neuron with a parameter. */
function resolveExplainedFocus(
  traceContext: TraceContext,
  { layerIndex, kind }: TracePhase,
  selected?: ElementRef,
): FormulaFocus {
  const { name, units, hasBias } = traceContext.architecture.layers[layerIndex];
  const neuron =
    selected?.kind === 'connection' ? selected.to : selected?.kind === 'neuron' ? selected : undefined;
  const selectedUnits = neuron?.layer === name ? [neuron.unit] : [];
  const needsParameter = kind === 'derivative' || kind === 'update';
  if (selectedUnits.length > 0 && (!needsParameter || (hasBias && selected?.kind === 'neuron')))
    return { unit: selectedUnits[0] };
  for (const unit of [...selectedUnits, ...new Array(units).keys()]) {
    const terms = traceContext.listLearnedTerms(layerIndex, unit);
    const { mainTermIndex = 0 } = traceContext.explainNeuron(layerIndex, unit) ?? {};
    if (terms.length > 0) return { unit, term: terms.at(mainTermIndex) ?? terms[0] };
  }
  return { unit: 0 };
}

/**
 * Returns `selected` if it is in the phase's layer, else the layer's first neuron. In the derivative and
 * update phases, defaults to the neuron's first weight whose input is not 0.
 */
function resolveFocus(
  traceContext: TraceContext,
  { layerIndex, kind }: TracePhase,
  selected?: ElementRef,
): FormulaFocus {
  const { architecture } = traceContext;
  const layer = architecture.layers[layerIndex];
  const location =
    selected?.kind === 'connection' && selected.to.layer === layer.name
      ? locateConnection(architecture, selected)
      : undefined;
  if (
    selected?.kind === 'connection' &&
    location &&
    !Number.isNaN(traceContext.getWeight(layerIndex, selected.to.unit, location.column))
  )
    return { unit: selected.to.unit, column: location.column };
  const unit = selected?.kind === 'neuron' && selected.layer === layer.name ? selected.unit : undefined;
  if ((unit !== undefined && layer.hasBias) || (kind !== 'derivative' && kind !== 'update'))
    return { unit: unit ?? 0 };
  const { incoming } = traceContext.trace.layers[layerIndex];
  const columns = [...incoming.keys()].filter(
    (column) => !Number.isNaN(traceContext.getWeight(layerIndex, unit ?? 0, column)),
  );
  return { unit: unit ?? 0, column: columns.find((column) => incoming[column] !== 0) ?? columns.at(0) };
}

function buildGradientCheckFormula(
  traceContext: TraceContext,
  layerIndex: number,
  focus: FormulaFocus,
): TexFormula[] {
  const element = locateFocusedElement(traceContext, layerIndex, focus);
  if (!element) return [];
  const {
    step: epsilon,
    lossPlus,
    lossMinus,
    gradient: numericalGradient,
  } = traceContext.tracer.computeFiniteDifference(
    getParameterOwnerIndex(traceContext.architecture, layerIndex, element.name),
    element,
  );
  const analyticGradient = traceContext.readElement(layerIndex, element, traceContext.trace.gradients);
  const tex = String.raw;
  return [
    {
      symbolic: tex`${formatDerivativeTex('E', 'w')} \approx \frac{E(w + h) - E(w - h)}{2h}`,
      numeric: tex`\frac{${formatNumberTex(lossPlus, GRADIENT_CHECK_DECIMALS)} - ${formatNumberTex(lossMinus, GRADIENT_CHECK_DECIMALS)}}{2 \cdot ${formatNumberTex(epsilon)}} = ${formatNumberTex(numericalGradient)} \qquad \text{difference } ${formatNumberTex(Math.abs(numericalGradient - analyticGradient), 4)}`,
    },
  ];
}

function buildPhaseOverlay(
  { modelView }: QueryContext,
  { displayTrace, tracer, update }: TraceContext,
  { kind, layerIndex }: TracePhase,
): ActivationOverlay {
  const { graph } = modelView;
  const inputs =
    displayTrace.layers[graph.layers.findIndex(({ from }) => from.join() === INPUT_LAYER) - 1]?.incoming;
  const isBackward = kind === 'delta';
  const neurons = displayTrace.layers.map(({ output, delta }, index) =>
    isBackward
      ? index >= layerIndex
        ? delta
        : undefined
      : kind !== 'forward' || index <= layerIndex
        ? output
        : undefined,
  );
  const gradients =
    kind === 'derivative'
      ? displayTrace.gradients
      : kind === 'update'
        ? tracer.computeGradients(update.scope)
        : undefined;
  return {
    linkQuantity: gradients ? 'derivative' : 'weight',
    ...buildNeuronOverlay(modelView, isBackward ? 'delta' : 'output', [
      isBackward ? undefined : inputs,
      ...neurons,
    ]),
    activeLinkIndices:
      kind === 'error'
        ? []
        : [...graph.links.keys()].filter(
            (linkIndex) => graph.links[linkIndex][isBackward ? 'from' : 'to'] === layerIndex + 1,
          ),
    activeLayerIndex: layerIndex + 1,
    weightFrame: gradients && graph.buildWeightFrame(gradients),
  };
}

/** Returns, for example, "gain[3]" or "table[12, 2]". The indices are 1-based, as in the formulas. */
function formatElementName(
  traceContext: TraceContext,
  layerIndex: number,
  { parameter }: LearnedTerm,
): string {
  const { indices = [] } = toParameterQuantity(traceContext, layerIndex, parameter);
  return `${parameter.name}[${indices.map((index) => index + 1).join(', ')}]`;
}

function formatSubject(
  { modelView: { graph } }: QueryContext,
  traceContext: TraceContext,
  { kind, layerIndex }: TracePhase,
  { unit, column, term }: FormulaFocus,
): string {
  const layer = traceContext.architecture.layers[layerIndex];
  const neuronName = graph.getNeuronName({ layer: layer.name, unit });
  if (kind !== 'derivative' && kind !== 'update') return kind === 'error' ? '' : neuronName;
  if (term) return `${formatElementName(traceContext, layerIndex, term)} of ${neuronName}`;
  return column === undefined
    ? `The bias of ${neuronName}`
    : graph.getIncomingConnectionName(layerIndex, unit, column);
}

/** Lists the neuron's first `MAX_WEIGHTS` weights, the focused weight and the bias. */
function buildWeightRows(
  { modelView: { graph } }: QueryContext,
  traceContext: TraceContext,
  { kind, layerIndex }: TracePhase,
  focus: FormulaFocus,
): TraceStepView['weights'] {
  if (kind !== 'derivative' && kind !== 'update') return undefined;
  const { architecture } = traceContext;
  const layer = architecture.layers[layerIndex];
  const to = { layer: layer.name, unit: focus.unit };
  const buildRow = (name: string, element: ElementRef, parameter?: Omit<FormulaFocus, 'unit'>): WeightRow => {
    const { updatedValue, ...current } = computeDescentStep(
      traceContext,
      layerIndex,
      { unit: focus.unit, ...parameter },
      kind === 'update' ? undefined : 'row',
    );
    return { name, element, ...current, updatedValue: kind === 'update' ? updatedValue : undefined };
  };
  const sources = listLayerInputs(architecture, layer);
  const getConnection = (column: number) =>
    ({
      kind: 'connection',
      from: { layer: sources[column].source, unit: sources[column].unit },
      to,
    }) as const;
  const connectedColumns = [...sources.keys()].filter(
    (column) => layer.getConnectionWeight(focus.unit, column) !== undefined,
  );
  const rows = layer.explainRow
    ? traceContext
        .listLearnedTerms(layerIndex, focus.unit)
        .slice(0, MAX_WEIGHTS)
        .map((term) =>
          buildRow(formatElementName(traceContext, layerIndex, term), getConnection(connectedColumns[0]), {
            term,
          }),
        )
    : connectedColumns
        .filter((column) => !Number.isNaN(traceContext.getWeight(layerIndex, focus.unit, column)))
        .filter((column, rank) => rank < MAX_WEIGHTS || column === focus.column)
        .map((column) =>
          buildRow(graph.getNeuronName(getConnection(column).from), getConnection(column), { column }),
        );
  const { biasName = '' } = graph.layers[layerIndex + 1].settings ?? {};
  if (layer.hasBias) rows.push(buildRow(biasName, { kind: 'neuron', ...to }));
  return { neuronName: graph.getNeuronName(to), rows };
}

/** Returns the index of the candidate row with the fewest zero inputs, since their weight gradients are 0. */
function findDensestRowIndex(tracer: Tracer): number {
  const zeroCounts = Array.from(tracer.trainingRows.subarray(0, DEFAULT_ROW_CANDIDATE_COUNT), (index) => {
    tracer.selectRow(index);
    return tracer.traceRow().layers[0].incoming.filter((value) => value === 0).length;
  });
  return zeroCounts.indexOf(Math.min(...zeroCounts));
}

function syncTracerWeights({ inspection }: QueryContext, tracer: Tracer): void {
  inspection.memoize('tracerWeights', () => (tracer.weights = inspection.readWeights()));
}

function buildTraceContext(
  context: QueryContext,
  tracer: Tracer,
  params: TraceStepParams,
): { traceContext: TraceContext; row: TraceStepView['row'] } {
  const { selected, notation, learningRate } = params;
  const { architecture } = tracer.model;
  syncTracerWeights(context, tracer);
  const requestedIndex =
    params.trainingRowIndex ??
    context.modelView.memoizeLast('densestRow', '', () => findDensestRowIndex(tracer));
  const trainingRowIndex = Math.min(requestedIndex, tracer.trainingRows.length - 1);
  const tableRowIndex = tracer.trainingRows[trainingRowIndex];
  const row = { trainingRowIndex, tableRowIndex, sourceLocation: tracer.selectRow(tableRowIndex) };
  const scope = tracer.computeTotalGradients()
    ? (params.scope ?? getDefaultUpdateScope(params, tracer.trainingRows.length))
    : 'row';
  const outputIndex =
    selected?.kind === 'neuron' && selected.layer === architecture.output.name ? selected.unit : 0;
  const hasOutputDeltas = tracer.traceRow(0).layers.at(-1)?.delta !== undefined;
  const traceContext = new TraceContext(
    tracer,
    hasOutputDeltas ? notation : { ...notation, deltas: 'error' },
    { scope, rate: learningRate },
    outputIndex,
  );
  return { traceContext, row };
}

/** Renders all phases of the step as Markdown. */
export async function getAnswerKey(
  context: QueryContext,
  params: TraceStepParams & { readonly stepNumber: number },
): Promise<string | undefined> {
  const tracer = await context.modelView.getTracer();
  if (!tracer) return undefined;
  const { traceContext, row } = buildTraceContext(context, tracer, params);
  return renderAnswerKey(
    traceContext,
    row.tableRowIndex,
    `Step ${params.stepNumber}: ${row.sourceLocation}`,
    'markdown',
  );
}

export async function getTraceStep(
  context: QueryContext,
  params: TraceStepParams,
): Promise<TraceStepView | undefined> {
  const tracer = await context.modelView.getTracer();
  if (!tracer) return undefined;
  const { selected, notation, checksGradient } = params;
  const { traceContext, row } = buildTraceContext(context, tracer, params);
  const { architecture } = traceContext;
  const phases = listTracePhases(architecture, traceContext.trace);
  const phaseIndex = Math.min(params.phaseIndex, phases.length - 1);
  const phase = phases[phaseIndex];
  const focus = architecture.layers[phase.layerIndex].explainRow
    ? resolveExplainedFocus(traceContext, phase, selected)
    : resolveFocus(traceContext, phase, selected);
  const { name, units, fanIn } = architecture.layers[phase.layerIndex];
  const maxSide = MAX_MATRIX_SIDE[Math.max(units, fanIn) <= MAX_MATRIX_SIDE.whole ? 'whole' : 'elided'];
  const matrixFormulas =
    notation.form === 'matrix' ? buildMatrixFormulas(traceContext, phase, maxSide) : undefined;
  const { net, output, delta } = traceContext.displayTrace.layers[phase.layerIndex];
  const hasDeltas = phase.kind !== 'forward' && phase.kind !== 'error';
  return {
    phases: phases.map((listedPhase) => ({
      ...listedPhase,
      title: formatPhaseTitle(architecture, listedPhase),
    })),
    phaseIndex,
    row,
    traceInputs: getTraceInputs(traceContext, row.tableRowIndex),
    scope: traceContext.update.scope,
    hasAnswerKey: supportsAnswerKey(architecture),
    weightsHash: context.inspection.memoize('weightsHash', () =>
      computeShortHash(...getParameterArrays(tracer.weights)),
    ),
    subject: matrixFormulas && !checksGradient ? '' : formatSubject(context, traceContext, phase, focus),
    formulas: [
      ...(matrixFormulas ?? buildScalarFormulas(traceContext, phase, focus)),
      ...(checksGradient && phase.kind === 'derivative'
        ? buildGradientCheckFormula(traceContext, phase.layerIndex, focus)
        : []),
    ],
    neurons: Array.from(net.subarray(0, MAX_NEURONS), (netInput, unit) => ({
      name: context.modelView.graph.getNeuronName({ layer: name, unit }),
      net: netInput,
      output: output[unit],
      delta: hasDeltas ? delta?.[unit] : undefined,
    })),
    weights: buildWeightRows(context, traceContext, phase, focus),
    overlay: buildPhaseOverlay(context, traceContext, phase),
  };
}
