import path from "node:path";

export const ONE_SCRIPT = path.resolve(import.meta.dirname, "../one-script.js");

/** The code that calls `body` with the page and with `values`. */
export const callOnPage = (body, ...values) => `(${body})(page, ...${JSON.stringify(values)})`;

/** The calls that every contender with Playwright's API makes in the same words. `run` awaits an expression. */
export function scriptedCalls(run) {
  const scripted =
    (body) =>
    (...values) =>
      run(callOnPage(body, ...values));
  return {
    evaluate: scripted((page, expression) => page.evaluate(expression)),
    click: scripted((page, name) => page.getByRole("button", { name }).click()),
    fill: scripted((page, label, value) => page.getByLabel(label).fill(value)),
    submit: scripted(async (page, fields, name) => {
      for (const [label, value] of fields) await page.getByLabel(label).fill(value);
      await page.getByRole("button", { name }).click();
    }),
    linkText: scripted((page, name) => page.getByRole("link", { name }).textContent()),
  };
}
