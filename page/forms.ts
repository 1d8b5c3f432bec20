// A form's fields take the place of its properties: with `<input name="id">`, `form.id` is that input.

/** The property as any other element has it. */
export function builtIn<Owner extends Node, Key extends keyof Owner>(node: Owner, key: Key): Owner[Key] {
  return node instanceof HTMLFormElement
    ? (Reflect.get(HTMLFormElement.prototype, key, node) as Owner[Key])
    : node[key];
}

/** The name of a field that hides one of its form's methods, which is worth knowing when our script has failed. */
export function hiddenMethod(): string | undefined {
  const isMethod = (name: string): boolean =>
    [Element, Node].some(
      ({ prototype }) => typeof Object.getOwnPropertyDescriptor(prototype, name)?.value === 'function',
    );
  return [...document.querySelectorAll('form [name]')].map(field => field.getAttribute('name') ?? '').find(isMethod);
}
