// Computes the differences between the layers and weights of two versions of a model.

import type { Layer } from '../model/architecture';
import { replaceMembers } from '../model/ensemble';
import { listNamedParameters } from '../model/layers/parameter-spec';
import type { Model } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { initializeParameter, type LayerWeights } from '../model/weights';
import { diffObjects, type ValueChange } from './diff-values';
import { ModelMatcher } from './match-layers';

/** Statistics of the differences between the parameters in both versions. The keys are part of `--json`. */
export interface WeightDelta {
  readonly compared: number;
  readonly moved: number;
  /** The L2 norm ‖after − before‖. */
  readonly distance: number;
  /** `distance` / ‖before‖. Undefined if ‖before‖ is 0. */
  readonly relative?: number;
  readonly largest: number;
}

export interface NamedParameterDiff extends WeightDelta {
  /** The counts of values that only the later or only the earlier version has. */
  readonly added: number;
  readonly removed: number;
}

/** The keys and the `status` values are part of `--json`. */
export interface LayerDiff {
  readonly name: string;
  readonly status: 'added' | 'removed' | 'changed' | 'unchanged';
  readonly renamedFrom?: string;
  readonly kind: Layer['kind'];
  readonly units: number;
  readonly activation: Layer['activation'];
  readonly settings: readonly ValueChange[];
  /** The weight matrix's [rows, columns]. `before` or `after` is undefined if that version has no matrix. */
  readonly shape: { readonly before?: readonly number[]; readonly after?: readonly number[] };
  readonly weights?: WeightDelta & { readonly cut: number; readonly restored: number };
  readonly bias?: WeightDelta;
  /** By name, each other parameter that either version has. */
  readonly parameters?: Readonly<Record<string, NamedParameterDiff>>;
}

class DeltaAccumulator {
  private comparedCount = 0;
  private changedCount = 0;
  private deltaSumOfSquares = 0;
  private beforeSumOfSquares = 0;
  private maxDelta = 0;

  /** @param round Applied before comparing, because an f32 weight is stored as a shortened decimal. */
  constructor(private readonly round: (value: number) => number) {}

  add(before: number, after: number): void {
    const delta = this.round(after) === this.round(before) ? 0 : Math.abs(after - before);
    this.comparedCount++;
    this.changedCount += Number(delta > 0);
    this.deltaSumOfSquares += delta * delta;
    this.beforeSumOfSquares += before * before;
    this.maxDelta = Math.max(this.maxDelta, delta);
  }

  get delta(): WeightDelta {
    const { comparedCount, changedCount, maxDelta, deltaSumOfSquares, beforeSumOfSquares } = this;
    const relative = beforeSumOfSquares > 0 ? Math.sqrt(deltaSumOfSquares / beforeSumOfSquares) : undefined;
    return {
      compared: comparedCount,
      moved: changedCount,
      distance: Math.sqrt(deltaSumOfSquares),
      relative,
      largest: maxDelta,
    };
  }
}

/** Compares each member that both versions have with the member at the same index. */
function computeLayerDeltas(
  before: Model,
  after: Model,
  matcher: ModelMatcher,
  afterIndex: number,
  beforeIndex: number,
) {
  const isExact = [before, after].every(
    ({ document }) => !document.fitted || getDocumentPrecision(document) === 'f64',
  );
  const createAccumulator = () => new DeltaAccumulator(isExact ? (value) => value : Math.fround);
  const [weightAccumulator, biasAccumulator] = [createAccumulator(), createAccumulator()];
  const [oldWeights, newWeights] = [before.weights[beforeIndex], after.weights[afterIndex]];
  const commonMembers = after.members.slice(0, before.members.length).map((weights) => weights[afterIndex]);
  let [prunedCount, restoredCount] = [0, 0];
  for (const [memberIndex, { weight, bias }] of commonMembers.entries()) {
    weight?.values.forEach((value, flatIndex) => {
      const oldValue = matcher.getOldWeight(
        afterIndex,
        Math.floor(flatIndex / weight.columnCount),
        flatIndex % weight.columnCount,
        memberIndex,
      );
      if (oldValue === undefined) return;
      const isPruned = Boolean(weight.pruningMask?.[flatIndex]);
      if (isPruned && oldValue === null) return;
      weightAccumulator.add(oldValue ?? 0, value);
      // The members share their pruning masks, so a connection counts once.
      if (memberIndex > 0) return;
      prunedCount += Number(isPruned);
      restoredCount += Number(oldValue === null);
    });
    bias?.values.forEach((value, row) => {
      const oldValue = matcher.getOldBias(afterIndex, row, memberIndex);
      if (oldValue !== undefined) biasAccumulator.add(oldValue, value);
    });
  }
  function diffNamedParameter(name: string): NamedParameterDiff {
    const accumulator = createAccumulator();
    for (const [memberIndex, weights] of commonMembers.entries()) {
      const { values = [], columnCount = 1 } = weights[name] ?? {};
      values.forEach((value, flatIndex) => {
        const row = Math.floor(flatIndex / columnCount);
        const oldValue = matcher.getOldElement(afterIndex, name, row, flatIndex % columnCount, memberIndex);
        if (oldValue !== undefined) accumulator.add(oldValue, value);
      });
    }
    const { delta } = accumulator;
    const countUnmatched = (weights: LayerWeights) =>
      (weights[name]?.values.length ?? 0) * commonMembers.length - delta.compared;
    return { ...delta, added: countUnmatched(newWeights), removed: countUnmatched(oldWeights) };
  }
  const names = new Set(
    [oldWeights, newWeights].flatMap((layer) => listNamedParameters(layer).map(([name]) => name)),
  );
  return {
    parameters:
      names.size > 0
        ? Object.fromEntries([...names].map((name) => [name, diffNamedParameter(name)]))
        : undefined,
    weights: newWeights.weight &&
      oldWeights.weight && {
        ...weightAccumulator.delta,
        cut: prunedCount,
        restored: restoredCount,
      },
    bias: newWeights.bias && oldWeights.bias && biasAccumulator.delta,
  };
}

function getLayerSettings(layer: Layer, rename: (name: string) => string = (name) => name): object {
  const { kind, units, activation, settings, from, tiedTo, hasBias, frozen, dropout } = layer;
  const connections = { from: from.map(rename), tiedTo: tiedTo && rename(tiedTo) };
  return { kind, units, activation, ...settings, ...connections, bias: hasBias, frozen, dropout };
}

/** Gives the initial bias to each layer that has weights but omits `bias`. */
export function fillImplicitBiases(model: Model): Model {
  const members = model.members.map((weights) =>
    weights.map((stored, index) => {
      const layer = model.architecture.layers[index];
      const isImplicit = layer.hasBias && (stored.weight ?? layer.tiedTo) !== undefined;
      return isImplicit && !stored.bias ? { ...stored, bias: initializeParameter(layer, 'bias', 0) } : stored;
    }),
  );
  return replaceMembers(model, members);
}

export function diffLayers(before: Model, after: Model): LayerDiff[] {
  const matcher = new ModelMatcher(before, after);
  const getWeightShape = ({ weights }: Model, index: number) => {
    const { weight } = weights[index];
    return weight && [weight.rowCount, weight.columnCount];
  };
  const getCommonFields = ({ name, kind, units, activation }: Layer) => ({
    name,
    kind,
    units,
    activation,
    settings: [],
  });
  const currentLayers = after.architecture.layers.map((layer, afterIndex): LayerDiff => {
    const index = matcher.matches[afterIndex]?.index;
    if (index === undefined)
      return {
        ...getCommonFields(layer),
        status: 'added',
        shape: { after: getWeightShape(after, afterIndex) },
      };
    const oldLayer = before.architecture.layers[index];
    const renamedFrom = oldLayer.name === layer.name ? undefined : oldLayer.name;
    const settings = diffObjects(
      getLayerSettings(oldLayer, (name) => matcher.getCurrentName(name) ?? name),
      getLayerSettings(layer),
    );
    const shape = { before: getWeightShape(before, index), after: getWeightShape(after, afterIndex) };
    const { weights, bias, parameters } = computeLayerDeltas(before, after, matcher, afterIndex, index);
    const { rows = [], columns = [] } = matcher.matches[afterIndex] ?? {};
    const isChanged = [
      renamedFrom,
      settings.length,
      String(shape.before) !== String(shape.after),
      weights &&
        (rows.includes(-1) || columns.includes(-1) || weights.moved + weights.cut + weights.restored),
      bias?.moved,
      ...Object.values(parameters ?? {}).map(({ moved, added, removed }) => moved + added + removed),
    ].some(Boolean);
    return {
      ...getCommonFields(layer),
      status: isChanged ? 'changed' : 'unchanged',
      renamedFrom,
      settings,
      shape,
      weights,
      bias,
      ...(parameters && { parameters }),
    };
  });
  const removedLayers = before.architecture.layers.flatMap((layer, index): LayerDiff[] =>
    matcher.getCurrentName(layer.name) === undefined
      ? [{ ...getCommonFields(layer), status: 'removed', shape: { before: getWeightShape(before, index) } }]
      : [],
  );
  return [...currentLayers, ...removedLayers];
}
