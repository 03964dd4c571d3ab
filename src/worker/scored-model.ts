// The document's weights with the columns that they were trained on, which is what `mlp evaluate` scores.
// The graph displays the model that the next run starts from, which differs after a change of columns.

import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { toJsonValue } from '../api/notices';
import type { LoadContext } from '../data/load-table';
import type { Subset } from '../data/subset';
import {
  hasOutOfFoldScore,
  loadEvaluationRows,
  scoreEvaluationRows,
  type EvaluationRows,
} from '../evaluation/evaluate';
import type { ExternalTable } from '../evaluation/external-table';
import { computeOutOfFoldOutputs } from '../evaluation/out-of-fold';
import { loadModel } from '../model/load-model';
import { hasDataset, isFitted, type Model } from '../model/model';
import { DiagnosticCollector } from '../util/diagnostics';
import { ModelView } from './model-view';
import { getOutOfFoldRows, type ScoredSplit } from './out-of-fold-rows';

/** A table that replaces the test rows. */
export interface EvaluationTable {
  /** An absolute path, so that it survives a move of the document. */
  readonly file: string;
  readonly sheet?: string;
}

/** Opens `table` under its file name, which is how diagnostics refer to it. */
export async function openEvaluationTable(
  { file, sheet }: EvaluationTable,
  { fileAccessor }: LoadContext,
): Promise<ExternalTable> {
  return { file: { ...(await fileAccessor.open(file)), name: basename(file) }, sheet };
}

export class ScoredModelView extends ModelView {
  private reportPromise?: ReturnType<typeof scoreEvaluationRows>;

  /** @param hasDisplayedRows Whether the splits are those of the displayed model, row by row. */
  constructor(
    model: Model,
    private readonly rows: EvaluationRows,
    private readonly diagnostics: DiagnosticCollector,
    readonly hasDisplayedRows: boolean,
  ) {
    const modelWithRows = { ...model, dataset: rows.dataset };
    super(
      model,
      rows.dataset,
      hasOutOfFoldScore(modelWithRows) ? getOutOfFoldRows(modelWithRows) : undefined,
    );
  }

  override getSubset(split: ScoredSplit): Subset | undefined {
    return split === 'outOfFold' ? this.outOfFoldRows : this.rows.subsets[split];
  }

  /** Scores all rows of each split. */
  getReport(): ReturnType<typeof scoreEvaluationRows> {
    const { model, dataset, rows, diagnostics } = this;
    return (this.reportPromise ??= Promise.resolve(
      this.outOfFoldRows && computeOutOfFoldOutputs({ ...model, dataset }),
    ).then((outOfFold) => scoreEvaluationRows(model, rows, outOfFold, diagnostics)));
  }
}

/** Whether a model that was loaded with its table encodes rows as it did in training. */
function hasTrainedEncoding({ encoding, document }: Model): boolean {
  const [current, trained] = [encoding, document.fitted ?? encoding].map(({ inputs, targets }) =>
    toJsonValue([inputs, targets]),
  );
  return isDeepStrictEqual(current, trained);
}

/** Loads and caches the scored model of one revision of a document. */
export class ScoredModelLoader {
  private cached?: { readonly key: string; readonly view: Promise<ScoredModelView> };

  constructor(
    readonly displayedModel: Model,
    private readonly loadContext: LoadContext,
  ) {}

  getView(table?: EvaluationTable): Promise<ScoredModelView> {
    const key = JSON.stringify([table]);
    if (this.cached?.key !== key) this.cached = { key, view: this.loadView(table) };
    return this.cached.view;
  }

  private async loadView(table?: EvaluationTable): Promise<ScoredModelView> {
    const { displayedModel } = this;
    const { document } = displayedModel;
    const diagnostics = new DiagnosticCollector();
    if (!table && hasDataset(displayedModel) && (!isFitted(document) || hasTrainedEncoding(displayedModel))) {
      const { dataset, heldOut } = displayedModel;
      return new ScoredModelView(displayedModel, { dataset, subsets: dataset, heldOut }, diagnostics, true);
    }
    const context = { ...this.loadContext, diagnostics };
    const model = await loadModel(document, context, { table: 'skip' });
    const rows = await loadEvaluationRows(
      model,
      context,
      table && (await openEvaluationTable(table, context)),
    );
    return new ScoredModelView(model, rows, diagnostics, false);
  }
}
