import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { architecture } from './scripts/eslint/architecture.js';

/** Shells import features, and features import the core. */
const CORE = ['util', 'ir', 'engine', 'onnx', 'document', 'fs', 'data', 'model', 'training', 'evaluation'];
const FEATURES = ['editing', 'tuning', 'run-history', 'diff', 'trace', 'graph', 'export', 'import', 'api'];
const LAYER_KINDS = [
  'dense',
  'convolution',
  'pooling',
  'radial',
  'quadratic',
  'mixture',
  'curve',
  'embedding',
];

/** Each row lists directories, and the directories that they may import. */
const ALLOWED_IMPORTS = [
  [['util'], []],
  [['ir', 'onnx', 'fs'], ['util']],
  [['engine'], ['util', 'ir']],
  [['document', 'data', 'model', 'training', 'evaluation'], CORE],
  [
    [...FEATURES, 'index.ts'],
    [...CORE, ...FEATURES],
  ],
  [['cli'], [...CORE, ...FEATURES]],
  [
    ['protocol', 'worker', 'extension'],
    [...CORE, ...FEATURES, 'protocol', 'worker'],
  ],
  [['webview'], ['util', 'protocol']],
];

export default defineConfig(
  { ignores: ['dist', '.vscode-test', '.playground', 'src/onnx/onnx_pb.ts'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**', 'webview/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidOperator: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**', 'webview/**/*.{ts,tsx}'],
    plugins: { architecture },
    rules: {
      'architecture/allowed-imports': ['error', ALLOWED_IMPORTS],
      'architecture/no-import-cycle': 'error',
    },
  },
  {
    files: ['src/**'],
    ignores: ['src/extension/**'],
    rules: { 'no-restricted-imports': ['error', 'vscode'] },
  },
  {
    files: ['src/**', 'webview/**/*.{ts,tsx}'],
    // A feature group's `kind` can also be 'dense'.
    ignores: ['src/model/layers/**', 'src/data/encoding/**', 'src/export/encoding.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `:matches(BinaryExpression[left.property.name='kind'], BinaryExpression[left.name='kind'], SwitchCase) > Literal[value=/^(${LAYER_KINDS.join('|')})$/]`,
          message: 'Test a trait of getLayerType(layer), not its kind.',
        },
      ],
    },
  },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ExpressionStatement > CallExpression[callee.object.name="fc"][callee.property.name="assert"]',
          message: 'Return or await it, or the test ends before the property is checked.',
        },
      ],
    },
  },
  {
    files: ['webview/**/*.{ts,tsx}'],
    ignores: ['webview/controls/**'],
    rules: { 'no-restricted-imports': ['error', '@vscode/webview-ui-toolkit', 'vscode'] },
  },
  {
    files: ['bench/peers/*.js', 'bench/stalls/*.cjs'],
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
