// Covers animations with still ones. Those underneath run on and raise their events, so the page does not notice.

const NOT_PROPERTIES = new Set(['offset', 'computedOffset', 'easing', 'composite']);
const FAR_OFF_MS = 1e12;

const propertiesOf = (frame: Keyframe): string[] => Object.keys(frame).filter(name => !NOT_PROPERTIES.has(name));

function shownValues(effect: KeyframeEffect): Keyframe {
  const style = getComputedStyle(effect.target as Element, effect.pseudoElement);
  const read = (name: string): string =>
    name.startsWith('--') ? style.getPropertyValue(name) : String(Reflect.get(style, name));
  const names = effect.getKeyframes().flatMap(propertiesOf);
  return Object.fromEntries(names.map(name => [name, read(name)]));
}

/** What each effect shows with another timing. Changed and put back within one task, a timing raises no event. */
function valuesWith(timings: Map<KeyframeEffect, OptionalEffectTiming>): [KeyframeEffect, Keyframe][] {
  const originals = [...timings].map(([effect, timing]) => {
    const original = effect.getTiming();
    effect.updateTiming(timing);
    return { effect, timing: Object.fromEntries(Object.entries(original).filter(([name]) => name in timing)) };
  });
  try {
    return originals.map(({ effect }) => [effect, shownValues(effect)]);
  } finally {
    for (const { effect, timing } of originals) effect.updateTiming(timing);
  }
}

function mask(shown: [KeyframeEffect, Keyframe][]): () => void {
  // With this easing, WebKit takes the element's animations off its compositor, which would not apply the mask.
  const masks = shown.map(([{ target, pseudoElement }, values]) =>
    target?.animate([values, values], { duration: FAR_OFF_MS, easing: 'steps(1)', pseudoElement }),
  );
  return () => masks.forEach(animation => animation?.cancel());
}

/** Shows elements as they are without these effects. */
export function maskAtRest(effects: KeyframeEffect[]): () => void {
  return mask(valuesWith(new Map(effects.map(effect => [effect, { delay: FAR_OFF_MS, fill: 'none' }]))));
}

/** Shows elements as they will be when these animations have finished. */
export function maskFinished(animations: Animation[]): () => void {
  const timings = new Map<KeyframeEffect, OptionalEffectTiming>();
  const transitions: [KeyframeEffect, Keyframe][] = [];
  for (const animation of animations) {
    const effect = animation.effect as KeyframeEffect;
    if (animation instanceof CSSTransition) {
      const end: Keyframe = effect.getKeyframes().at(-1) ?? {};
      transitions.push([effect, Object.fromEntries(propertiesOf(end).map(name => [name, end[name]]))]);
    } else {
      // The effect is then over, while the delay after it keeps the animation from finishing.
      const past = { delay: -Number(effect.getComputedTiming().activeDuration), endDelay: FAR_OFF_MS };
      timings.set(effect, animation.playbackRate < 0 ? { delay: FAR_OFF_MS } : past);
    }
  }
  // Transitions come first, since an animation's values may build on theirs.
  const unmasks = [mask(transitions), mask(valuesWith(timings))];
  return () => unmasks.forEach(unmask => unmask());
}
