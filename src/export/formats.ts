export const EXPORT_FORMATS = {
  onnx: { title: 'ONNX', extension: 'onnx', detail: 'For onnxruntime, in any language' },
  typescript: { title: 'TypeScript', extension: 'ts', detail: 'One typed module without dependencies' },
  c: { title: 'C', extension: 'h', detail: 'One C99 header for a microcontroller' },
  pytorch: { title: 'PyTorch', extension: 'py', detail: 'A module and its weights, to train further' },
  svg: { title: 'SVG', extension: 'svg', detail: 'A figure of the network with its weights' },
} as const;

export type ExportFormat = keyof typeof EXPORT_FORMATS;

/** The first words of generated code, which identify a file as an export. */
export const GENERATED_CODE_SIGNATURE = 'A feedforward network from MLP Studio.';
