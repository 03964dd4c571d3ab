import type { LayerSpec } from '../document/schema';
import { hasConfigurableUnits } from './layers';
import type { Model } from './model';

/** Returns the layer specs without their parameters, with `units` explicit where it is configurable. */
export function getSpecsWithoutWeights({ specs, architecture }: Model): LayerSpec[] {
  return specs.map(({ weights: _, parameters: __, members: ___, bias, ...spec }, index) => ({
    ...spec,
    ...(hasConfigurableUnits(spec) && { units: architecture.layers[index].units }),
    ...(bias === false && { bias }),
  }));
}
