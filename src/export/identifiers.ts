/** Converts `text` to ASCII snake_case, which is valid in an identifier of every target language. */
export function toIdentifier(text: string, fallback: string): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const joined = (words ?? [fallback]).join('_').slice(0, 40);
  return /^\d/.test(joined) ? `${fallback}_${joined}` : joined;
}

/** Returns a function that makes a name unique by appending `_2`, `_3` and so on. */
export function createUniqueNameGenerator(reserved: Iterable<string> = []): (baseName: string) => string {
  const usedNames = new Set(reserved);
  const suffixes = new Map<string, number>();
  return (baseName) => {
    let [name, suffix] = [baseName, suffixes.get(baseName) ?? 1];
    while (usedNames.has(name)) name = `${baseName}_${++suffix}`;
    suffixes.set(baseName, suffix);
    usedNames.add(name);
    return name;
  };
}
