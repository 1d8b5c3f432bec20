// WebKit never again draws an animation that was taken off its element, so there it is covered with a still one.

const NOT_PROPERTIES = new Set(['offset', 'computedOffset', 'easing', 'composite']);
const FAR_OFF_MS = 1e12;

function restingValues(effect: KeyframeEffect): Keyframe {
  const style = getComputedStyle(effect.target as Element, effect.pseudoElement);
  const names = effect
    .getKeyframes()
    .flatMap(frame => Object.keys(frame))
    .filter(name => !NOT_PROPERTIES.has(name));
  return Object.fromEntries(
    names.map(name => [name, name.startsWith('--') ? style.getPropertyValue(name) : String(Reflect.get(style, name))]),
  );
}

export function mask(effects: KeyframeEffect[]): () => void {
  // Put off and brought back within one task, they raise no event.
  const timings = effects.map(effect => effect.getTiming());
  for (const effect of effects) effect.updateTiming({ delay: FAR_OFF_MS, fill: 'none' });
  const atRest = effects.map(effect => ({ effect, values: restingValues(effect) }));
  effects.forEach((effect, position) =>
    effect.updateTiming({ delay: timings[position]?.delay ?? 0, fill: timings[position]?.fill ?? 'auto' }),
  );
  const masks = atRest.map(({ effect: { target, pseudoElement }, values }) =>
    target?.animate([values, values], { duration: FAR_OFF_MS, pseudoElement }),
  );
  return () => masks.forEach(animation => animation?.cancel());
}
