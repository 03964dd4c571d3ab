// Converts between the common units of one physical dimension.

/** For each dimension, the size of each unit. The keys of an entry are separated by spaces. */
const DIMENSIONS: readonly Record<string, number>[] = [
  {
    'µg μg ug mcg': 1e-6,
    mg: 1e-3,
    g: 1,
    'kg Kg KG kgs': 1e3,
    t: 1e6,
    oz: 28.349523125,
    'lb lbs': 453.59237,
  },
  {
    nm: 1e-9,
    'µm μm um': 1e-6,
    mm: 1e-3,
    cm: 0.01,
    m: 1,
    km: 1e3,
    in: 0.0254,
    ft: 0.3048,
    yd: 0.9144,
    'mi miles': 1609.344,
  },
  { 'm² sqm': 1, 'ft² sqft': 0.09290304, ha: 1e4, 'km²': 1e6, 'acre acres': 4046.8564224 },
  { 'ml mL': 1e-3, 'cl cL': 0.01, 'dl dL': 0.1, 'l L': 1, 'm³': 1e3 },
  {
    ns: 1e-9,
    'µs μs us': 1e-6,
    ms: 1e-3,
    's sec secs second seconds': 1,
    'min mins minute minutes': 60,
    'h hr hrs hour hours': 3600,
    'd day days': 86_400,
    'week weeks': 604_800,
  },
  { 'month months': 1, 'yr yrs year years': 12 },
  { 'm/s': 3.6, 'km/h kph': 1, mph: 1.609344 },
  { mW: 1e-3, W: 1, kW: 1e3, MW: 1e6 },
  { Wh: 1, kWh: 1e3, MWh: 1e6 },
  { Hz: 1, kHz: 1e3, MHz: 1e6, GHz: 1e9 },
  { Pa: 1, 'hPa mbar': 100, kPa: 1e3, bar: 1e5, MPa: 1e6, psi: 6894.757293168 },
  { 'kB KB': 1e3, MB: 1e6, GB: 1e9, TB: 1e12, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 },
];

const UNITS = new Map(
  DIMENSIONS.flatMap((sizes, dimension) =>
    Object.entries(sizes).flatMap(([names, size]) =>
      names.split(' ').map((name) => [name, { dimension, size }] as const),
    ),
  ),
);

/** Returns the number of `targetUnit` in one `sourceUnit`, or NaN if they are not convertible. */
export function getConversionFactor(sourceUnit: string, targetUnit: string): number {
  if (sourceUnit === targetUnit) return 1;
  const [source, target] = [UNITS.get(sourceUnit), UNITS.get(targetUnit)];
  return source && source.dimension === target?.dimension ? source.size / target.size : NaN;
}
