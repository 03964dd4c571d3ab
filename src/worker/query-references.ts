// An edit can remove what a query refers to, and the webview may send the query once more before it notices.

import { INPUT_LAYER } from '../model/architecture';
import type { ElementRef, Endpoint } from '../model/element-ref';
import type { Model } from '../model/model';
import type { Query, QueryType } from './queries';

const hasType = <T extends QueryType>(query: Query, ...types: T[]): query is Query<T> & Query =>
  (types as QueryType[]).includes(query.type);

function hasElement({ architecture }: Model, element: ElementRef): boolean {
  const findLayer = (name: string) => architecture.layers.find((layer) => layer.name === name);
  const hasEndpoint = ({ layer, unit = 0 }: Endpoint) =>
    unit < (layer === INPUT_LAYER ? architecture.inputCount : (findLayer(layer)?.units ?? 0));
  if (element.kind !== 'connection') return hasEndpoint(element);
  const { from, to } = element;
  return hasEndpoint(from) && hasEndpoint(to) && findLayer(to.layer)?.from.includes(from.layer) === true;
}

/** Whether `query` refers to a layer, neuron, connection, input or target that `model` does not have. */
export function hasDanglingReference(query: Query, model: Model): boolean {
  const { inputs, targets } = model.encoding;
  const isMissing = (element?: ElementRef) => element !== undefined && !hasElement(model, element);
  if (isMissing(query.dragged?.element)) return true;
  if (hasType(query, 'elementDetails')) return isMissing(query.params);
  if (hasType(query, 'traceStep', 'answerKey')) return isMissing(query.params.selected);
  if (!hasType(query, 'responseSurface')) return false;
  const { gateLayer, inputIndices, targetIndex } = query.params;
  return (
    (gateLayer !== undefined && isMissing({ kind: 'layer', layer: gateLayer })) ||
    inputIndices.some((index) => index >= inputs.length) ||
    targetIndex >= targets.length
  );
}
