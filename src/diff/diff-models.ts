// Computes the differences between two versions of a model.

import { getFeatureNames, getOutputNames } from '../data/encoding/encode';
import type { LoadContext } from '../data/load-table';
import { SPLIT_NAMES } from '../data/split/split';
import type { DataSpec, Encoding, FittedState, NetworkDocument } from '../document/schema';
import type { FileAccessor } from '../fs/file-accessor';
import { countModelParameters } from '../model/ensemble';
import { loadModel } from '../model/load-model';
import { isImported, type Model } from '../model/model';
import { InputError } from '../util/errors';
import { diffLayers, fillImplicitBiases, type LayerDiff } from './diff-layers';
import { diffObjects, toCanonicalJson, type ValueChange } from './diff-values';

export interface NameDiff {
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

/** `mlp diff --json` prints the keys of this type and of its members, so they must not be renamed. */
export interface ModelDiff {
  readonly identical: boolean;
  readonly parameters: { readonly before: number; readonly after: number };
  /** The member counts. A single network has 1. */
  readonly members: { readonly before: number; readonly after: number };
  readonly description?: ValueChange;
  readonly data: readonly ValueChange[];
  readonly inputs: NameDiff;
  readonly outputs: NameDiff;
  /** The input and target columns whose scaling differs. */
  readonly rescaled: readonly string[];
  /** The layers of `after` in order, then the removed layers. */
  readonly layers: readonly LayerDiff[];
  readonly training: readonly ValueChange[];
  /** Changes in the resolved settings and the metrics of the last run. */
  readonly lastRun: readonly ValueChange[];
}

/**
 * Reads the table only if the model is not trained. On an `InputError`, retries with `fallbackAccessor`, for
 * a copy of the document in another directory.
 */
export async function loadModelForDiff(
  document: NetworkDocument,
  primaryContext: LoadContext,
  fallbackAccessor?: FileAccessor,
): Promise<Model> {
  const tryLoad = (context: LoadContext) => loadModel(document, context, { table: 'skip' });
  try {
    return await tryLoad(primaryContext);
  } catch (error) {
    if (!fallbackAccessor || !(error instanceof InputError)) throw error;
    return tryLoad({ ...primaryContext, fileAccessor: fallbackAccessor }).catch(() => Promise.reject(error));
  }
}

function diffNames(before: readonly string[], after: readonly string[]): NameDiff {
  const excludeNames = (names: readonly string[], excluded: Set<string>) =>
    names.filter((name) => !excluded.has(name));
  return { added: excludeNames(after, new Set(before)), removed: excludeNames(before, new Set(after)) };
}

function findRescaledColumns(before: Encoding, after: Encoding): string[] {
  const [beforeScaling, afterScaling] = [before, after].map(({ inputs, targets }) =>
    Object.fromEntries(
      [...inputs, ...targets].map((columnEncoding) => [
        columnEncoding.column,
        'factor' in columnEncoding ? [columnEncoding.center, columnEncoding.factor] : undefined,
      ]),
    ),
  );
  return diffObjects(beforeScaling, afterScaling).flatMap((change) =>
    change.before && change.after ? change.key : [],
  );
}

/** An inline table is compared by its row count and its number of edited rows. */
function diffDataSpecs(
  { rows: beforeRows, ...before }: DataSpec,
  { rows: afterRows, ...after }: DataSpec,
): ValueChange[] {
  const editedRows = afterRows?.filter(
    (row, index) =>
      beforeRows && index < beforeRows.length && toCanonicalJson(row) !== toCanonicalJson(beforeRows[index]),
  );
  return diffObjects(
    { ...before, rows: beforeRows?.length, editedRows: 0 },
    { ...after, rows: afterRows?.length, editedRows: editedRows?.length ?? 0 },
  );
}

function diffLastRuns(before: NetworkDocument, after: NetworkDocument): ValueChange[] {
  const explicitSettings = { ...before.training, ...after.training };
  // An imported model has no training run.
  const [beforeRun, afterRun] = [before, after].map(({ fitted }) =>
    isImported(fitted) ? undefined : fitted,
  );
  const hasBothRuns = beforeRun && afterRun;
  const flattenRun = ({ scores, training, epochs, heldOut, fingerprint }: FittedState): object => ({
    ...Object.fromEntries(
      [...SPLIT_NAMES, 'outOfFold' as const].flatMap((splitName) =>
        (['accuracy', 'rmse', 'loss'] as const).map((name) => [
          `${splitName}.${name}`,
          scores[splitName]?.[name],
        ]),
      ),
    ),
    epochs,
    ...(hasBothRuns && {
      heldOut,
      rowsFingerprint: fingerprint.rows,
      ...Object.fromEntries(
        Object.entries(training).flatMap(([key, value]) =>
          key in explicitSettings ? [] : [[`chosen.${key}`, value]],
        ),
      ),
    }),
  });
  return diffObjects(beforeRun && flattenRun(beforeRun), afterRun && flattenRun(afterRun));
}

export function diffModels(before: Model, after: Model): ModelDiff {
  const mapModels = <T>(select: (model: Model) => T): [T, T] => [select(before), select(after)];
  const [oldCount, newCount] = mapModels(countModelParameters);
  const members = { before: before.members.length, after: after.members.length };
  const changes = {
    description: diffObjects(...mapModels(({ document: { description } }) => ({ description }))).at(0),
    data: diffDataSpecs(...mapModels(({ document }) => document.data)),
    inputs: diffNames(...mapModels(({ encoding }) => getFeatureNames(encoding))),
    outputs: diffNames(
      ...mapModels(({ encoding, architecture }) => getOutputNames(encoding, architecture.output.units)),
    ),
    rescaled: findRescaledColumns(...mapModels(({ encoding }) => encoding)),
    layers: diffLayers(...mapModels(fillImplicitBiases)),
    training: diffObjects(...mapModels(({ document }) => document.training)),
    lastRun: diffLastRuns(...mapModels(({ document }) => document)),
  };
  const { description, data, inputs, outputs, rescaled, layers, training, lastRun } = changes;
  const lists = [
    data,
    inputs.added,
    inputs.removed,
    outputs.added,
    outputs.removed,
    rescaled,
    training,
    lastRun,
  ];
  const identical =
    !description &&
    members.before === members.after &&
    lists.every(({ length }) => length === 0) &&
    layers.every(({ status }) => status === 'unchanged');
  return { identical, parameters: { before: oldCount, after: newCount }, members, ...changes };
}
