declare module '*.css';

/** The sampled curve of each activation, computed at build time and injected by esbuild.js. */
declare const ACTIVATIONS: readonly import('../src/protocol/view-types').ActivationView[];
