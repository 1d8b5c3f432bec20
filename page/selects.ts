// Keeps selects closed, in a browser whose native popup is in no screenshot and swallows the next click.

export function keepSelectsShut(): void {
  const pressed = (press: MouseEvent): void => {
    const [select] = press.composedPath();
    if (!press.isTrusted || !(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return;
    const instead = (): void => {
      if (!press.defaultPrevented) select.focus();
      press.preventDefault();
    };
    // Added now, so that it runs after the page's own listeners.
    select.addEventListener('mousedown', instead, { once: true });
  };
  addEventListener('mousedown', pressed, true);
}
