import assert from 'node:assert/strict';
import { findWeightFileNamesInBytes, getFileStem } from '../../../src/model/file-names';

describe('file names', () => {
  it('findWeightFileNamesInBytes finds names at any offset', () => {
    const findNames = (text) => findWeightFileNamesInBytes(Buffer.from(text));
    const text = '{"rows":[["é"]],"layers":[{"weights":"é 1.safetensors"},{"bias":"b.safetensors"}],"x":1}';
    assert.deepEqual(findNames(text), ['é 1.safetensors', 'b.safetensors']);
    assert.deepEqual(findNames(`.safetensors"${text}`), ['é 1.safetensors', 'b.safetensors']);
    assert.deepEqual(findNames('{"rows":[[1]]}'), []);
  });

  it('getFileStem treats .mlp.json as one extension', () => {
    const names = ['a.b.mlp.json', 'a.b.csv', 'a.b.onnx', 'a.b.mlp'];
    assert.deepEqual(new Set(names.map(getFileStem)), new Set(['a.b']));
  });
});
