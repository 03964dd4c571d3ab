import * as z from 'zod';
import { MAX_FOLDS, type NetworkDocument } from '../document/schema';
import { crossValidate, type CrossValidationResult } from '../tuning/cross-validate';
import { serializeReport, type WithNotices } from './notices';
import { validateOptions, type DocumentOptions } from './options';
import { runWithExecutor } from './study-executor';
import { openDocument } from './train-model';
import type { TrainedModel } from './trained-model';

const DEFAULT_FOLD_COUNT = 5;

export interface CrossValidateOptions extends DocumentOptions {
  /** From 2 to 100. Default: 5. */
  readonly folds?: number;
  /** The URL of a Redis or Valkey server, whose `mlp worker` processes then train the folds. */
  readonly queue?: string;
  /** Called when a fold has been scored. */
  readonly onProgress?: (completedFoldCount: number) => void;
}

export type CrossValidateResult = WithNotices<CrossValidationResult>;

/** Scores a document's layers and settings from new weights on each fold, as `mlp evaluate --folds` does. */
export async function crossValidateModel(
  input: string | NetworkDocument | TrainedModel<unknown>,
  options: CrossValidateOptions = {},
): Promise<CrossValidateResult> {
  validateOptions(options, { folds: z.int().min(2).max(MAX_FOLDS) });
  const { folds = DEFAULT_FOLD_COUNT, onProgress } = options;
  const [source, getDocument] = await openDocument(input, options);
  return source.run(options, async (context) => {
    const [result] = await runWithExecutor(options, (createExecutor, signal) =>
      crossValidate(getDocument(), context, { foldCount: folds, createExecutor, signal, onProgress }),
    );
    return serializeReport(result);
  });
}
