import envPaths from 'env-paths';

export const getCacheRoot = (): string => envPaths('mlp-studio', { suffix: '' }).cache;
