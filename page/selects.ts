// For a browser that opens a select's list in a window of its own, which is in no picture and swallows the next click.

export function keepSelectsShut(): void {
  const pressed = (press: MouseEvent): void => {
    const [select] = press.composedPath();
    if (!press.isTrusted || !(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return;
    const instead = (): void => {
      if (!press.defaultPrevented) select.focus();
      press.preventDefault();
    };
    // After the page's own listeners.
    select.addEventListener('mousedown', instead, { once: true });
  };
  addEventListener('mousedown', pressed, true);
}
