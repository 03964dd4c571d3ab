// Separate from the schema, because the webview bundles the date parser and must not bundle zod.

export const LATEST_INFERENCE_VERSION = 2;
