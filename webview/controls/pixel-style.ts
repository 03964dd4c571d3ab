/** Appends `px` to each value, because Preact adds no unit to numeric style values. */
export const toPixelStyle = (lengths: Record<string, number>): Record<string, string> =>
  Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
