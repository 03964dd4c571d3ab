// Derives a network from the operators of an ONNX graph.

import { inferenceVersionSchema } from '../document/column-format-schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { readMetadataList } from './column-names';
import { createEncoding, createInputEncoding } from './fitted-encoding';
import type { ImportedNetwork } from './imported-network';
import { extractInputEncoding } from './input-encoding';
import { collectLayers } from './layer-specs';
import type { OnnxModel } from './onnx-reader';
import { resolveOutputLayer } from './output-layer';
import { translateGraph } from './translate';

export function translateNetwork(
  fullModel: OnnxModel,
  diagnostics: DiagnosticCollector,
  explicitClasses?: readonly string[],
): ImportedNetwork {
  const { model, columnEncodings, isBounded } = extractInputEncoding(fullModel);
  const translation = translateGraph(model, diagnostics, columnEncodings !== undefined);
  const { builder } = translation;
  const output = resolveOutputLayer(translation, diagnostics, explicitClasses);
  const { layers, specs } = collectLayers(builder, output.layer);
  const inputs = columnEncodings?.length ?? builder.input.units;
  const targets = output.classes ? 1 : output.layer.units;
  const readList = (key: string, length: number) =>
    columnEncodings && readMetadataList(fullModel, key, length);
  const types = readList('types', inputs);
  const inference = inferenceVersionSchema.safeParse(Number(fullModel.metadata.get('inference'))).data;
  return {
    specs,
    members: [layers.map((layer) => layer.weights)],
    precision: model.inputs.some(({ isDouble }) => isDouble) ? 'f64' : 'f32',
    columnCounts: { inputs, targets },
    columnNames: { inputs: readList('columns', inputs), targets: readList('targets', targets) },
    classes: output.classes,
    hasDefaultClasses: output.hasDefaultClasses,
    createEncoding(names) {
      const columns =
        columnEncodings?.map((columnEncoding, column) =>
          createInputEncoding(columnEncoding, names.inputs[column], types?.[column]),
        ) ??
        builder.scaling.map(({ column, center, factor }) =>
          createInputEncoding({ type: 'number', center, factor, missing: center }, names.inputs[column]),
        );
      return {
        ...(columnEncodings && inference !== 1 && { inference }),
        ...createEncoding(columns, output, names, isBounded),
      };
    },
  };
}
