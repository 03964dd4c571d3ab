import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { fromJson, toBinary } from '@bufbuild/protobuf';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { deduplicateColumnNames } from '../../../src/data/readers/grid';
import { decodeSafetensors } from '../../../src/model/safetensors';
import { ModelProtoSchema } from '../../../src/onnx/onnx_pb';
import { Random } from '../../../src/util/random';
import { CLI_PATH } from '../../support/cli';
import { createArray, createTempDirectory, ROOT, toCsvText } from '../../support/core';

const MB = 2 ** 20;
/** Far below what any of these inputs would take if it were not rejected. */
const MAX_MEMORY_BYTES = 700 * MB;
const TIMEOUT_MS = 100_000;
const PEAK_MEMORY_PRELUDE = `data:text/javascript,import{writeSync}from'node:fs';process.on('exit',()=>writeSync(3,String(process.resourceUsage().maxRSS)))`;

const readFixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name));
const createBlobsSpec = (settings?) => ({
  generate: { name: 'blobs', rows: 40, ...settings },
  targets: ['class'],
});
const createDocumentFiles = (overrides) => ({
  'n.mlp.json': { version: 1, data: createBlobsSpec(), ...overrides },
});
const createTableFiles = (file, contents, overrides?) => ({
  ...createDocumentFiles({ data: { file, targets: ['kind'] }, ...overrides }),
  [file]: contents,
});
const createNestedJson = (levels) => '['.repeat(levels) + ']'.repeat(levels);

function createWorkbook(transformXml) {
  const parts = unzipSync(readFixture('table.xlsx'));
  const sheet = 'xl/worksheets/sheet1.xml';
  return zipSync({ ...parts, [sheet]: strToU8(transformXml(Buffer.from(parts[sheet]).toString())) });
}

/** Creates a zip archive that declares an uncompressed `size`, with enough compressed bytes to be plausible. */
function createZipDeclaringSize(size) {
  const random = new Random(1, 'part');
  const bytes = Buffer.from(
    zipSync({ 'a.xml': new Uint8Array(size / 500).map(() => 256 * random.nextUniform()) }),
  );
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

function createSafetensors(header, length = JSON.stringify(header).length) {
  const parts = [BigUint64Array.of(BigInt(length)).buffer, JSON.stringify(header), new ArrayBuffer(8)];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

const createOnnxFiles = (graph) => ({
  'm.onnx': toBinary(ModelProtoSchema, fromJson(ModelProtoSchema, { graph })),
});
const createOnnxInput = (dimValue) => ({
  name: 'x',
  type: { tensorType: { elemType: 1, shape: { dim: [{ dimValue: 1 }, { dimValue }] } } },
});

describe('the CLI at its limits', function () {
  this.timeout(2 * TIMEOUT_MS);

  /** Defines a test. A number in the result of `createFiles` is the size of a sparse file. */
  function testRejection(description, createFiles, message, command = ['train', 'n.mlp.json']) {
    it(`rejects ${description}`, () => {
      const files = createFiles();
      const cwd = createTempDirectory(files);
      for (const [name, size] of Object.entries(files))
        if (typeof size === 'number') truncateSync(join(cwd, name), size);
      const { status, stderr, output } = spawnSync(
        process.execPath,
        ['--import', PEAK_MEMORY_PRELUDE, CLI_PATH, ...command],
        {
          cwd,
          encoding: 'utf8',
          stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
          timeout: TIMEOUT_MS,
        },
      );
      assert.equal(status, 2, stderr);
      assert.match(stderr.trimEnd().split('\n').at(-1), message);
      const peakBytes = 1024 * Number(output[3]);
      assert.ok(peakBytes > 0 && peakBytes < MAX_MEMORY_BYTES, `${peakBytes / MB} MB`);
      assert.deepEqual(readdirSync(cwd).sort(), Object.keys(files).sort());
    });
  }

  testRejection(
    'too many parameters',
    () => createDocumentFiles({ layers: [{ units: 1e5 }, { units: 1e5 }, {}] }),
    /n.mlp.json:1:\d+: layers: .* limit of 20 million parameters/,
  );
  testRejection(
    'too many layers',
    () => createDocumentFiles({ layers: createArray(257, () => ({ units: 1 })) }),
    /257 layers.* limit of 256 layers/,
  );
  testRejection(
    'an oversized document',
    () => ({ 'n.mlp.json': 1500 * MB }),
    /n.mlp.json is 1,500 MB.* limit of 20 MB/,
  );
  testRejection(
    'a nested document',
    () => ({ 'n.mlp.json': createNestedJson(1e6) }),
    /n.mlp.json:1:101: .* limit of 100 levels/,
  );
  testRejection(
    'a million schema violations',
    () => createDocumentFiles({ layers: [{ pairs: createArray(5e5, () => [-1, -1]) }] }),
    /layers\[0\].pairs\[0\]\[0\]: Expected a whole number of at least 0/,
  );
  testRejection(
    'too many generated rows',
    () => createDocumentFiles({ data: createBlobsSpec({ rows: 1e7, inputs: 1e4 }) }),
    /data.generate: .* limit of 20 million/,
  );
  testRejection(
    'a padded convolution',
    () => createDocumentFiles({ layers: [{ kind: 'convolution', padding: 1e9 }, {}] }),
    /layers\[0\].*limit of 4 million/,
  );
  testRejection(
    'many large convolutions',
    () =>
      createDocumentFiles({
        data: createBlobsSpec({ inputs: 1e4 }),
        layers: [...createArray(200, () => ({ kind: 'convolution', filters: 40, padding: 1 })), {}],
      }),
    /layers: .* limit of 50 million/,
  );
  testRejection(
    'an oversized pooling window',
    () =>
      createDocumentFiles({ layers: [{ units: 4e5 }, { kind: 'pooling', pool: 'mean', window: [4e5] }, {}] }),
    /layers\[1\].window: .* 65,536/,
  );
  testRejection(
    'a layer with too many sources',
    () => createDocumentFiles({ layers: [{ from: createArray(2e5, () => 'input') }] }),
    /layers\[0\].from: .* limit of 256/,
  );

  testRejection(
    'an oversized data file',
    () => createTableFiles('t.csv', 2049 * MB),
    /t.csv is 2,049 MB.* limit of 2 GB for a data file/,
  );
  testRejection(
    'an oversized JSON value',
    () => createTableFiles('t.json', 501 * MB),
    /t.json is 501 MB.* limit of 500 MB/,
  );
  testRejection(
    'a large file of null bytes',
    () => createTableFiles('t.json', 499 * MB),
    /t.json is not a text table/,
  );
  testRejection(
    'an oversized line',
    () => createTableFiles('t.csv', 'x'.repeat(17 * MB)),
    /t.csv has a line .* limit of 16 MB/,
  );
  testRejection(
    'short rows under a wide header',
    () =>
      createTableFiles(
        't.csv',
        `${createArray(5e4, (column) => `c${column}`).join()}\n${'1,'.repeat(5e4)}\n${'1,2\n'.repeat(1e5)}`,
        { data: { file: 't.csv', header: 1, targets: ['c1'] } },
      ),
    /t.csv, line \d+: the short rows so far lack .* limit of 20 million/,
  );
  testRejection(
    'millions of columns',
    () => createTableFiles('t.csv', '1,'.repeat(5e6)),
    /t.csv .* limit of 200,000 columns/,
  );
  testRejection(
    'nested rows',
    () => createTableFiles('t.jsonl', `[1]\n${createNestedJson(1e6)}`),
    /t.jsonl, line 2: .* limit of 100 levels/,
  );
  testRejection(
    'records that each add a column',
    () => createTableFiles('t.jsonl', createArray(1e5, (row) => `{"k${row}":1}\n`).join('')),
    /t.jsonl has at least 23,171 rows of 23,171 columns.* 2 GB of encoded data/,
  );
  testRejection(
    'categories whose encoding is too large',
    () => {
      const createRow = (index) => [...createArray(60, () => `k${index % 100}`), index];
      return createTableFiles(
        't.csv',
        toCsvText([
          [...createArray(60, (column) => `c${column}`), 'kind'],
          ...createArray(45_000, createRow),
        ]),
        { layers: [{}], training: { precision: 'f64' } },
      );
    },
    /t.csv would take 2,061 MB once encoded.* limit of 2 GB of encoded data/,
  );
  testRejection(
    'a workbook whose uncompressed size is too large',
    () => createTableFiles('t.xlsx', createZipDeclaringSize(1000 * MB)),
    /t.xlsx .* limit of 500 MB/,
  );
  testRejection(
    'a workbook that exceeds its declared uncompressed size',
    () => {
      const bytes = Buffer.from(createWorkbook((xml) => xml.replace('</sheetData>', `${' '.repeat(MB)}$&`)));
      bytes.writeUInt32LE(2000, bytes.lastIndexOf('xl/worksheets/sheet1.xml') - 22);
      return createTableFiles('t.xlsx', bytes);
    },
    /t.xlsx is not a readable xlsx file: unexpected end of file/,
  );
  testRejection(
    'a workbook with a value in its last possible cell',
    () =>
      createTableFiles(
        't.xlsx',
        createWorkbook((xml) =>
          xml.replace('</sheetData>', '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>$&'),
        ),
      ),
    /t.xlsx spans 17,179,869,1\d\d cells .* limit of 50 million/,
  );
  testRejection(
    'Parquet with too many cells',
    () => createTableFiles('t.parquet', readFixture('many-cells.parquet')),
    /t.parquet has at least 600,000,000 rows.* 2 GB of encoded data/,
  );
  testRejection(
    'Parquet whose uncompressed size is too large',
    () => createTableFiles('t.parquet', readFixture('long-cells.parquet')),
    /t.parquet .* limit of 2 GB/,
  );

  const createWeightsFiles = (bytes) => ({
    ...createDocumentFiles({ layers: [{ weights: 'w.safetensors' }] }),
    'w.safetensors': bytes,
  });
  testRejection(
    'a weights file that declares an oversized header',
    () => createWeightsFiles(createSafetensors({}, 2 ** 60)),
    /layers\[0\].weights: .*w.safetensors/,
  );
  testRejection(
    'a weights file that declares an oversized tensor',
    () =>
      createWeightsFiles(
        createSafetensors({ 'output.weight': { dtype: 'F32', shape: [1e6, 1e6], data_offsets: [0, 4e12] } }),
      ),
    /layers\[0\].weights: .*w.safetensors/,
  );

  const IMPORT_COMMAND = ['import', 'm.onnx'];
  testRejection(
    'an oversized ONNX model',
    () => ({ 'm.onnx': 2000 * MB }),
    /m.onnx is 2,000 MB.* limit of 256 MB/,
    IMPORT_COMMAND,
  );
  testRejection(
    'a model that declares an oversized tensor',
    () => createOnnxFiles({ initializer: [{ dims: [1e6, 1e6], dataType: 1 }] }),
    /m.onnx.* limit of 20 million parameters/,
    IMPORT_COMMAND,
  );
  testRejection(
    'a model that declares an oversized input',
    () => createOnnxFiles({ input: [createOnnxInput(3e6)] }),
    /m.onnx.* limit of 200,000 columns/,
    IMPORT_COMMAND,
  );

  for (const [description, files] of Object.entries({
    'a generated table': createDocumentFiles({}),
    Parquet: createTableFiles('t.parquet', readFixture('table.parquet')),
  })) {
    it(`trains under "ulimit -v", with ${description}`, function () {
      if (process.platform !== 'linux') this.skip();
      const script = 'ulimit -v 4000000 && exec "$@"';
      const { status, stderr } = spawnSync(
        'sh',
        ['-c', script, 'sh', process.execPath, CLI_PATH, 'train', 'n.mlp.json'],
        { cwd: createTempDirectory(files), encoding: 'utf8' },
      );
      assert.equal(status, 0, stderr);
    });

    it(`exits with status 1 if WebAssembly cannot reserve memory, with ${description}`, () => {
      const { status, stderr } = spawnSync(
        process.execPath,
        ['--wasm-max-mem-pages=0', CLI_PATH, 'train', 'n.mlp.json'],
        { cwd: createTempDirectory(files), encoding: 'utf8' },
      );
      assert.equal(status, 1, stderr);
      assert.match(stderr, /^error: Could not reserve .*"ulimit -v".*\n$/m);
    });
  }
});

describe('input limits', () => {
  it('reject tensors whose byte ranges overlap', () => {
    const entry = { dtype: 'F64', shape: [1], data_offsets: [0, 8] };
    assert.equal(decodeSafetensors(createSafetensors({ a: entry })).size, 1);
    assert.throws(() => decodeSafetensors(createSafetensors({ a: entry, b: entry })), {
      code: 'corrupt-file',
      message: /"b"/,
    });
  });

  it('allow deduplicating the maximum number of equal column names', () =>
    assert.equal(deduplicateColumnNames(createArray(200_000, () => 'a')).at(-1), 'a (200000)'));
});
