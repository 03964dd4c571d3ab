// An ensemble is several sets of weights, its members, for one architecture.

import { activations } from '../ir/activations';
import { InputError } from '../util/errors';
import { checkLimit } from '../util/limits';
import { pluralize } from '../util/text';
import { INPUT_LAYER, type Architecture, type Layer } from './architecture';
import { mixtureLayer } from './layers/mixture';
import { countParameters, initializeMissingWeights, type Weights } from './weights';

/** The part of a `Model` that defines its forward pass. */
export interface Ensemble {
  readonly architecture: Architecture;
  readonly members: readonly Weights[];
}

type WithWeights<Network> = Network & { readonly weights: Weights };

const MEMBER_SEED_STRIDE = 1_000_003;
const MEAN_LAYER_NAME = 'ensemble';

/** The first member has `seed` itself, so it is initialized as a single network is. */
export const getMemberSeed = (seed: number, memberIndex: number): number =>
  seed + memberIndex * MEMBER_SEED_STRIDE;

/** Replaces `members`, and sets `weights` to the first. */
export const replaceMembers = <Network extends object>(
  network: Network,
  members: readonly Weights[],
): WithWeights<Network> & Pick<Ensemble, 'members'> => ({ ...network, members, weights: members[0] });

/** Returns the member at `index` as a single network. */
export const selectMember = <Network extends Ensemble>(
  network: Network,
  index: number,
): WithWeights<Network> => replaceMembers(network, [network.members[index]]);

export function checkMemberIndex({ members }: Ensemble, index: number): void {
  if (!(index in members))
    throw new InputError(
      'invalid-argument',
      `There is no member ${index + 1}: the document stores ${pluralize(members.length, 'member')}. A training run stores its members when it ends.`,
    );
}

/** The limit on parameters applies to all members together, which keeps their weights file readable. */
export function checkEnsembleSize({ parameterCount }: Architecture, memberCount: number): void {
  const total = parameterCount * memberCount;
  checkLimit('parameters', total, `The ${memberCount} members have ${pluralize(total, 'parameter')}`, [
    'layers',
  ]);
}

/** Counts the parameters of all members, which share their pruning masks. */
export const countModelParameters = ({ architecture, members }: Ensemble): number =>
  countParameters(architecture, members[0]) * members.length;

/** Initializes the parameters that the members lack, each with its own seed. */
export const initializeMembers = ({ architecture, members }: Ensemble, seed: number): Weights[] =>
  members.map((weights, index) =>
    initializeMissingWeights(architecture, weights, getMemberSeed(seed, index)),
  );

/** Prunes in every member each connection that is pruned in any. The members must have equal shapes. */
export function unifyPruningMasks(members: readonly Weights[]): Weights[] {
  const pruningMasks = members[0].map((_, index) =>
    members
      .map((weights) => weights[index].weight?.pruningMask)
      .reduce((union, mask) =>
        union && mask ? union.map((flag, element) => flag | mask[element]) : (union ?? mask),
      ),
  );
  return members.map((weights) =>
    weights.map((layer, index) => {
      const [{ weight }, pruningMask] = [layer, pruningMasks[index]];
      if (!weight || !pruningMask || pruningMask === weight.pruningMask) return layer;
      const values = weight.values.map((value, element) => (pruningMask[element] ? 0 : value));
      return { ...layer, weight: { ...weight, values, pruningMask } };
    }),
  );
}

/** Returns the layers with names that are unique to the member, and with no output activation. */
function createMemberLayers({ layers, output }: Architecture, memberIndex: number): Layer[] {
  const qualifyName = (name: string) => (name === INPUT_LAYER ? name : `member${memberIndex + 1}_${name}`);
  const linearOutput: Layer = {
    ...output,
    activation: 'linear',
    range: activations.linear.range,
    settings: { ...output.settings, threshold: undefined, levels: undefined },
  };
  return layers.with(-1, linearOutput).map((layer) => ({
    ...layer,
    name: qualifyName(layer.name),
    from: layer.from.map(qualifyName),
    tiedTo: layer.tiedTo && qualifyName(layer.tiedTo),
  }));
}

/** Returns a layer that applies the activation of `output` to the mean of `sources`. */
function createMeanLayer({ activation, range, settings, units }: Layer, sources: readonly Layer[]): Layer {
  return {
    ...mixtureLayer.buildLayer({}, sources, units),
    name: MEAN_LAYER_NAME,
    kind: 'mixture',
    weightRowCount: 0,
    weightColumnCount: 0,
    settings: { threshold: settings.threshold, levels: settings.levels },
    activation,
    range,
    from: sources.map(({ name }) => name),
    fanIn: units * sources.length,
    hasBias: false,
    frozen: false,
    dropout: 0,
  };
}

/**
 * Returns the ensemble as a single network: the layers of all members, then the output activation of the mean of
 * their output pre-activations. Its `architecture` no longer matches `specs`, so it cannot be stored or edited.
 */
export function combineMembers<Network extends Ensemble>(network: Network): WithWeights<Network> {
  const { architecture, members } = network;
  if (members.length === 1)
    return 'weights' in network ? (network as WithWeights<Network>) : selectMember(network, 0);
  const layersByMember = members.map((_, memberIndex) => createMemberLayers(architecture, memberIndex));
  const output = createMeanLayer(
    architecture.output,
    layersByMember.map((layers) => layers[layers.length - 1]),
  );
  const combined: Architecture = {
    ...architecture,
    layers: [...layersByMember.flat(), output],
    output,
    parameterCount: architecture.parameterCount * members.length,
    macCount: architecture.macCount * members.length + output.macCount,
  };
  return replaceMembers({ ...network, architecture: combined }, [[...members.flat(), {}]]);
}
