import { basename, extname } from 'node:path';
import type { LoadContext } from '../data/load-table';
import { loadEncodedDataset } from '../model/encoded-dataset';
import { isTableUnreadable } from '../model/load-model';
import type { Model } from '../model/model';
import { getModelStatus, hashWeights } from '../model/status';
import { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { quoteString } from '../util/text';
import { toC } from './c';
import { renderNetworkSvg } from './figure';
import type { ExportFormat } from './formats';
import { toIdentifier } from './identifiers';
import { toOnnx } from './onnx';
import { lowerModel } from './program';
import { toPyTorch } from './pytorch';
import { toTypeScript } from './typescript';

export interface ExportRequest {
  readonly format: ExportFormat;
  readonly path: string;
  /** The prefix of the symbols in a C export. */
  readonly prefix?: string;
}

export interface ExportResult {
  readonly files: readonly { readonly path: string; readonly contents: string | Uint8Array }[];
  readonly fingerprint: string;
}

/** A table that is missing does not make a model stale. One that no longer reads as it did in training does. */
async function isStale(model: Model, context: LoadContext): Promise<boolean> {
  if (!model.document.fitted) return false;
  try {
    const { dataset } = await loadEncodedDataset(model.document, {
      ...context,
      diagnostics: new DiagnosticCollector(),
    });
    return getModelStatus({ ...model, dataset }).status !== 'trained';
  } catch (error) {
    if (isTableUnreadable(error)) return getModelStatus(model).status !== 'trained';
    if (error instanceof InputError) return true;
    throw error;
  }
}

export async function exportNetwork(
  model: Model,
  context: LoadContext,
  { format, path, prefix }: ExportRequest,
): Promise<ExportResult> {
  if (prefix !== undefined && !/^[a-z]\w*$/i.test(prefix))
    throw new InputError(
      'invalid-argument',
      `The prefix ${quoteString(prefix)} is not a C identifier: use a letter, then letters, digits or _.`,
    );
  const stale = await isStale(model, context);
  if (stale)
    context.diagnostics.warn(
      'stale',
      'The network is stale: its data, settings or layers have changed since it was trained.',
    );
  const stem = path.slice(0, path.length - extname(path).length);

  function generateFiles(): ExportResult['files'] {
    if (format === 'svg') return [{ path, contents: renderNetworkSvg(model, stale) }];
    const program = lowerModel(model, stale);
    switch (format) {
      case 'onnx':
        return [{ path, contents: toOnnx(program) }];
      case 'typescript':
        return [{ path, contents: toTypeScript(program) }];
      case 'c':
        return [{ path, contents: toC(program, prefix ?? toIdentifier(basename(stem), 'network')) }];
      case 'pytorch': {
        const weightsPath = `${stem}.safetensors`;
        if (weightsPath === path)
          throw new InputError(
            'invalid-argument',
            `${path} is the path of the weights file. Pass the path of the module, such as model.py.`,
          );
        const { module, weights } = toPyTorch(program, basename(weightsPath));
        // The module is written first: its checksum rejects old weights if the second write fails.
        return [
          { path, contents: module },
          { path: weightsPath, contents: weights },
        ];
      }
    }
  }
  return {
    files: generateFiles(),
    fingerprint: hashWeights(model.members.flat()),
  };
}
