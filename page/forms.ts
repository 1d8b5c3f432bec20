// Guards against DOM clobbering: with `<input name="id">`, `form.id` is that input.

/** Reads a node's built-in property, even if a form's field shadows it. */
export function builtIn<Owner extends Node, Key extends keyof Owner>(node: Owner, key: Key): Owner[Key] {
  return node instanceof HTMLFormElement
    ? (Reflect.get(HTMLFormElement.prototype, key, node) as Owner[Key])
    : node[key];
}

/** The name of a field that shadows one of its form's methods, which may explain why our script has failed. */
export function hiddenMethod(): string | undefined {
  const isMethod = (name: string): boolean =>
    [Element, Node].some(
      ({ prototype }) => typeof Object.getOwnPropertyDescriptor(prototype, name)?.value === 'function',
    );
  return [...document.querySelectorAll('form [name]')].map(field => field.getAttribute('name') ?? '').find(isMethod);
}
