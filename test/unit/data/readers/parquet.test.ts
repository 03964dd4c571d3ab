import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { readTable } from '../../../../src/data/readers';
import { createCachingDecompressors } from '../../../../src/data/readers/parquet-page-cache';
import { getCells } from '../../../../src/data/table/table';
import { DiagnosticCollector } from '../../../../src/util/diagnostics';
import { createArray, ROOT } from '../../../support/core';

/** 2³¹ − 2 as a varint. In a page header, zigzag decoding halves it. */
const HUGE_VARINT = Buffer.from([0xfe, 0xff, 0xff, 0xff, 0x07]);

function readParquetBytes(bytes) {
  const source = {
    name: 't.parquet',
    size: bytes.length,
    read: async (start, end) => new Uint8Array(bytes.subarray(start, end)),
  };
  return readTable(source, { expectedColumns: [], diagnostics: new DiagnosticCollector() });
}

describe('Parquet page validation', () => {
  for (const version of [1, 2]) {
    it(`reads or rejects a version ${version} page with a huge integer at any offset`, async () => {
      const original = readFileSync(join(ROOT, `test/fixtures/pages-${version}.parquet`));
      assert.equal((await readParquetBytes(original)).rowCount, 27);
      const footerOffset = original.length - 8 - original.readUInt32LE(original.length - 8);
      const messages = [];
      for (let offset = 4; offset < footerOffset; offset++) {
        // The varint replaces one byte, so the fields after it stay intact.
        const pages = Buffer.concat(
          [original.subarray(0, offset), HUGE_VARINT, original.subarray(offset + 1)],
          footerOffset,
        );
        await readParquetBytes(Buffer.concat([pages, original.subarray(footerOffset)])).catch((error) => {
          assert.equal(error.code, 'corrupt-file');
          messages.push(error.message);
        });
      }
      const location = /^t\.parquet .* column "kind" from row 1 /;
      for (const cause of [
        / 1,073,741,823 bytes/,
        /longer than its column chunk/,
        /1,073,741,823 values where at most 27/,
        /27 values .* run of 1,073,741,823 values/,
      ])
        assert.ok(
          messages.some((message) => location.test(message) && cause.test(message)),
          String(cause),
        );
    });
  }
});

describe('Parquet page decompression', () => {
  it('reads LZ4 pages, including those of an all-null column', async () => {
    const { columns } = await readParquetBytes(readFileSync(join(ROOT, 'test/fixtures/lz4.parquet')));
    assert.deepEqual(
      columns.map((column) => [...getCells(column)]),
      [createArray(40, () => ''), createArray(40, String), createArray(40, (row) => String(39 - row))],
    );
  });

  it('decompresses a page once for validation and decoding, and matches cached pages by content', () => {
    const GZIP = mock.fn((compressed, size) => new Uint8Array(size).fill(compressed[0]));
    const { validationCodecs, readCodecs } = createCachingDecompressors({ GZIP });
    for (const byte of [1, 2]) validationCodecs.GZIP(Uint8Array.of(byte), 2);
    assert.deepEqual(
      [2, 3, 1].map((byte) => [...readCodecs.GZIP(Uint8Array.of(byte), 2)]),
      [
        [2, 2],
        [3, 3],
        [1, 1],
      ],
    );
    assert.equal(GZIP.mock.callCount(), 3);
  });
});
