// The description of an exported network applies only while the graph has the hash that it was exported with.

import { toBinary } from '@bufbuild/protobuf';
import { computeShortHash } from '../util/hash';
import { NodeProtoSchema, TensorProtoSchema, type GraphProto } from './onnx_pb';

export const GRAPH_HASH_METADATA_KEY = 'graphHash';

/** Hashes the nodes with their attributes, and the constants. An import reads parameters, so they may change. */
export function hashGraph(
  { node, initializer }: GraphProto,
  { tensorNames }: { tensorNames: readonly (readonly Record<string, string>[])[] },
): string {
  const parameterNames = new Set(tensorNames.flat().flatMap((names) => Object.values(names)));
  return computeShortHash(
    Buffer.concat([
      ...node.map((message) => toBinary(NodeProtoSchema, message)),
      ...initializer
        .filter(({ name }) => !parameterNames.has(name))
        .map((message) => toBinary(TensorProtoSchema, message)),
    ]),
  );
}
