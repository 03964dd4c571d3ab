import type { DocumentPath } from './diagnostics';
import { InputError } from './errors';
import { formatCount } from './format';

const LIMITS = {
  parameters: { max: 20e6, description: '20 million parameters' },
  layers: { max: 256, description: '256 layers' },
  documentBytes: { max: 20 * 2 ** 20, description: '20 MB for a document' },
  dataBytes: { max: 2 * 2 ** 30, description: '2 GB for a data file' },
  jsonBytes: { max: 500 * 2 ** 20, description: '500 MB for one JSON value. Save it as JSON Lines' },
  workbookBytes: { max: 500 * 2 ** 20, description: '500 MB for an unpacked workbook' },
  workbookCells: { max: 50e6, description: '50 million cells in a workbook' },
  cells: { max: 2 ** 29, description: 'as many cells as 2 GB of encoded data hold' },
  paddedCells: { max: 20e6, description: '20 million' },
  columns: { max: 200_000, description: '200,000 columns' },
  // A Map holds at most 2²⁴ keys.
  distinctStrings: { max: 16e6, description: '16 million. Add the column to "data.ignore"' },
  lineLength: { max: 2 ** 24, description: '16 MB for a line' },
  sourceLayers: { max: 256, description: '256' },
  layerValues: { max: 50e6, description: '50 million' },
  // Exceeds the size of the maximum parameter count in f64.
  weightsBytes: { max: 256 * 2 ** 20, description: '256 MB for a weights file' },
  modelBytes: { max: 256 * 2 ** 20, description: '256 MB for an ONNX model' },
  windowValues: { max: 4e6, description: '4 million for a sliding window' },
  generatedCells: { max: 20e6, description: '20 million generated inputs' },
  encodedBytes: { max: 2 * 2 ** 30, description: '2 GB of encoded data' },
};

export type LimitName = keyof typeof LIMITS;

export const getLimit = (limit: LimitName): number => LIMITS[limit].max;

/**
 * Throws an `InputError` if `value` exceeds `limit`.
 * @param subject The start of the error message, such as "The network has 300 layers".
 */
export function checkLimit(limit: LimitName, value: number, subject: string, path?: DocumentPath): void {
  const { max, description } = LIMITS[limit];
  if (value > max)
    throw new InputError('limit-exceeded', `${subject}, which is past the limit of ${description}.`, path);
}

export const formatMegabytes = (bytes: number): string => `${formatCount(Math.ceil(bytes / 2 ** 20))} MB`;
