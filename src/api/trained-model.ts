import type { LoadContext } from '../data/load-table';
import { readRows, type Row } from '../data/readers/rows';
import type { NetworkDocument } from '../document/schema';
import { createThreadConfig } from '../engine/thread-config';
import { evaluateModel, type EvaluationReport } from '../evaluation/evaluate';
import type { ExternalTable } from '../evaluation/external-table';
import { predictTable, type Predictions, type PredictResult } from '../evaluation/predict';
import { EXPORT_FORMATS, type ExportFormat } from '../export/formats';
import { writeExportFiles } from '../export/write-files';
import { openBlob } from '../fs/open-file';
import { toDocumentRelativePath } from '../fs/paths';
import { loadModel } from '../model/load-model';
import type { Model } from '../model/model';
import { InputError, throwIfAborted } from '../util/errors';
import { DocumentSource } from './document-source';
import { serializeReport, type Notice, type WithNotices } from './notices';
import { validateOptions, type CommonOptions, type DocumentOptions } from './options';
import { prepareSave } from './save-document';
import { resolve } from 'node:path';
import * as z from 'zod';

/** Rows in memory, the path of a table, or a table's contents, whose `name` selects the format. */
export type TableInput = readonly Row[] | string | File;

export interface TableOptions extends CommonOptions {
  /** The sheet of an xlsx file. */
  readonly sheet?: string;
}

export type EvaluateResult = WithNotices<EvaluationReport>;

export interface ExportOptions extends CommonOptions {
  readonly to: ExportFormat;
  /** The path to write. A PyTorch export writes its weights beside it. */
  readonly out: string;
  /** The prefix of the symbols in a C export. Default: the name of the header. */
  readonly prefix?: string;
}

export interface ExportResult {
  readonly files: readonly string[];
  /** The hash of the weights, which the exported files also state. */
  readonly fingerprint: string;
  readonly notices: readonly Notice[];
}

/** A network with weights. Each method returns what its command prints under `--json`. */
export interface TrainedModel<Report = undefined> {
  /** The document, with the weights or the name of their file. */
  readonly document: NetworkDocument;
  /** The result of the `trainModel` or `tuneModel` call that returned this model. */
  readonly report: Report;
  /** Predicts each row of `data`. Default: the document's own table. */
  predict(data?: TableInput, options?: TableOptions): Promise<PredictResult>;
  /** Scores the document's splits. `data` replaces the test rows, less any that the model was trained on. */
  evaluate(data?: TableInput, options?: TableOptions): Promise<EvaluateResult>;
  /** Writes the model as ONNX, TypeScript, C, PyTorch or SVG. */
  export(options: ExportOptions): Promise<ExportResult>;
  /** Writes the document to `path`, and a large network's weights beside it. Only a network is ever replaced. */
  save(path: string, options?: CommonOptions): Promise<void>;
}

/** Implements `TrainedModel`. The shells also use the members that the interface leaves out. */
export class ModelHandle<Report = undefined> implements TrainedModel<Report> {
  static async load(source: DocumentSource, options: CommonOptions = {}): Promise<ModelHandle> {
    const model = await source.run(options, (context) =>
      loadModel(source.parse(), context, { table: 'skip', weights: 'required' }),
    );
    return new ModelHandle(source, model, undefined);
  }

  constructor(
    readonly source: DocumentSource,
    readonly model: Model,
    readonly report: Report,
  ) {}

  get document(): NetworkDocument {
    return this.model.document;
  }

  async predict(data?: TableInput, options?: TableOptions): Promise<PredictResult> {
    return (await this.computePredictions(data, options)).toJSON();
  }

  /** Returns the predictions with their table, which can also be written as CSV. */
  computePredictions(data?: TableInput, options: TableOptions = {}): Promise<Predictions> {
    return this.runWithTable(data, options, (context, table) =>
      predictTable(this.model, context, table, createThreadConfig(options.threads)),
    );
  }

  evaluate(data?: TableInput, options: TableOptions = {}): Promise<EvaluateResult> {
    return this.runWithTable(data, options, async (context, table) =>
      serializeReport(await evaluateModel(this.model, context, table)),
    );
  }

  export(options: ExportOptions): Promise<ExportResult> {
    const { to: format, out: path, prefix, signal } = options;
    return this.source.run(options, async (context) => {
      validateOptions(Object.assign({ to: null, out: null }, options), {
        to: z.enum(Object.keys(EXPORT_FORMATS)),
        out: z.string().min(1),
      });
      const { exportNetwork } = await import('../export');
      const { files, fingerprint } = await exportNetwork(this.model, context, { format, path, prefix });
      throwIfAborted(signal);
      const paths = await writeExportFiles(files, this.source.path, this.document);
      return serializeReport({ files: paths, fingerprint, diagnostics: context.diagnostics.all });
    });
  }

  async save(path: string, options: CommonOptions = {}): Promise<void> {
    if (!path) throw new InputError('invalid-argument', 'save needs the path to write.');
    await this.source.run(options, async ({ diagnostics }) =>
      (await prepareSave(this.source, path))(this.model, diagnostics),
    );
  }

  private runWithTable<T>(
    data: TableInput | undefined,
    options: TableOptions,
    operation: (context: LoadContext, table?: ExternalTable) => Promise<T>,
  ): Promise<T> {
    return this.source.run(options, async (context) => {
      validateOptions(options);
      const result = await operation(context, this.resolveTable(data, options.sheet));
      throwIfAborted(options.signal);
      return result;
    });
  }

  private resolveTable(data: TableInput | undefined, sheet?: string): ExternalTable | undefined {
    if (typeof data === 'string')
      return { file: toDocumentRelativePath(this.source.path, resolve(data)), sheet };
    if (data instanceof File) return { file: openBlob(data), sheet };
    if (sheet !== undefined)
      throw new InputError(
        'invalid-argument',
        `The sheet ${JSON.stringify(sheet)} needs the path of a workbook.`,
      );
    if (data === undefined) return undefined;
    if (!Array.isArray(data))
      throw new InputError(
        'invalid-argument',
        'Expected an array of rows, a path or a File. Put a single row in an array.',
      );
    return readRows(
      data as Row[],
      this.model.encoding.inputs.map(({ column }) => column),
    );
  }
}

/** Loads a trained network from a path or a document object. It does not need its table to predict. */
export async function loadTrainedModel(
  document: string | NetworkDocument,
  options: DocumentOptions = {},
): Promise<TrainedModel> {
  validateOptions(options);
  return ModelHandle.load(await DocumentSource.open(document, options), options);
}
