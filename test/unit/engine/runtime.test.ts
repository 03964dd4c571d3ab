import assert from 'node:assert/strict';
import { WasmRuntime } from '../../../src/engine/runtime';
import { createTensor } from '../../../src/ir/tensor';

describe('WasmRuntime', () => {
  it('returns a writable view of an unallocated tensor that exceeds its memory', () => {
    const { values } = new WasmRuntime([], [], 'f32').getMatrixView(
      createTensor({ rows: 1, columns: 1e6 }, 'state'),
    );
    assert.ok(values.fill(1).length >= 1e6);
  });
});
