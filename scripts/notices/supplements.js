// Notices that a package's license file omits, by package name.

import { readFileSync } from 'node:fs';

const readLicense = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');
const APACHE_LICENSE = readLicense('Apache-2.0.txt');
const FAST_NOTICE = [
  'Copyright (c) Microsoft Corporation. Its licence is among the notices of @vscode/webview-ui-toolkit.',
];

export const SUPPLEMENTS = {
  '@bufbuild/protobuf': [
    // src/onnx/ is not a package. It is always bundled with this one, and has the same license.
    "Copyright 2021-2026 Buf Technologies, Inc. The bindings that use it are generated from ONNX's onnx.proto, Copyright (c) ONNX Project Contributors. Both are under this licence:",
    APACHE_LICENSE,
    'Its varint codec is under this one:',
    readLicense('protobuf-BSD-3-Clause.txt'),
  ],
  '@microsoft/fast-element': FAST_NOTICE,
  '@microsoft/fast-foundation': FAST_NOTICE,
  '@microsoft/fast-web-utilities': FAST_NOTICE,
  '@vscode/codicons': ['The icon font is Codicons, by Microsoft and contributors. It is included unchanged.'],
  'chardetng-wasm': [
    'Its WebAssembly module contains chardetng and encoding_rs, Copyright Mozilla Foundation, under the Apache License 2.0.',
    'The tables of encoding_rs derive from the Encoding Standard, Copyright WHATWG (Apple, Google, Mozilla, Microsoft), under the BSD 3-Clause License.',
  ],
  hyparquet: ['Its Snappy decoder is Copyright (c) 2016 Zhipeng Jia, under the MIT License.'],
  'hyparquet-compressors': [
    'Its gzip decoder is adapted from fflate, Copyright (c) 2023 Arjun Barrett, under the MIT License.',
    'Its Brotli decoder is Copyright 2015 Devon Govett, under the MIT License, and Copyright 2013 Google Inc., under this one:',
    APACHE_LICENSE,
  ],
  katex: [
    'The KaTeX fonts are Copyright (c) 2009-2010 Design Science, Inc. and Copyright (c) 2014-2018 Khan Academy, with their names reserved.',
    'They are included unchanged, under the SIL Open Font License, Version 1.1: https://scripts.sil.org/OFL',
  ],
};
