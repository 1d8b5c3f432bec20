// Does a flow's steps with Playwright, which reads the same selectors.

const ACTIONS = {
  goto: (page, url) => page.goto(url),
  click: (page, selector) => page.locator(selector).click(),
  dblclick: (page, selector) => page.locator(selector).dblclick(),
  hover: (page, selector) => page.locator(selector).hover(),
  wait: (page, selector) => page.locator(selector).waitFor(),
  press: (page, key) => page.keyboard.press(key),
  type: (page, { into, text }) => page.locator(into).pressSequentially(text),
  async select(page, { in: within, into = within, value }) {
    const dropdown = page.locator(into);
    if (await dropdown.evaluate(({ tagName }) => tagName === 'SELECT')) return dropdown.selectOption(value);
    await dropdown.click();
    return page.getByRole('option', { name: value, exact: true }).click();
  },
  scroll: (page, { to, by }) =>
    to ? page.locator(to).scrollIntoViewIfNeeded() : page.evaluate(top => scrollBy({ top }), by),
  async expect(page, { selector, text }) {
    await page.locator(selector).filter({ hasText: text }).waitFor();
  },
};

export function doStep(page, step, variables) {
  const [[action, fields]] = Object.entries(step);
  if (!Object.hasOwn(ACTIONS, action)) throw new Error(`Add the action ${action} to playwright-steps.mjs.`);
  const fill = value =>
    typeof value === 'string' ? value.replaceAll(/{{ (\w+) }}/g, (_, key) => variables[key]) : value;
  return ACTIONS[action](
    page,
    JSON.parse(JSON.stringify(fields), (_, value) => fill(value)),
  );
}
