// What a person would do in each application. `use` runs in a cell, so it sees nothing outside itself but its
// arguments, and what it gives must equal `expected`.

const TEXTS = ["Съешь ещё этих булок", "吾輩は猫である 你好 한글", "👩‍👩‍👧 🇺🇦 é <b>&amp;</b>"];

async function edit(page, _expect, [cyrillic, cjk, emoji]) {
  const editor = page.locator("[contenteditable=true]");
  const models = [];
  const record = async () => models.push(await page.evaluate("modelText()"));

  await editor.fill(`${cyrillic} ${cjk} ${emoji}`);
  await record();
  await editor.fill(cjk);
  await record();
  await editor.clear();
  await record();

  await editor.click();
  await editor.pressSequentially(cyrillic);
  await editor.press("Enter");
  await page.keyboard.insertText(cjk);
  await page.keyboard.press("Enter");
  await page.keyboard.type(`${emoji}!`);
  await page.keyboard.press("Backspace");
  await record();

  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("plain");
  await record();
  return models;
}

const editor = (path) => ({
  path,
  use: edit,
  input: TEXTS,
  expected: [TEXTS.join(" "), TEXTS[1], "", TEXTS.join("\n"), "plain"],
});

export const APPLICATIONS = {
  ProseMirror: editor("/prosemirror"),
  CodeMirror: editor("/codemirror"),
  Quill: editor("/quill"),

  "React TodoMVC": {
    path: "/npm/todomvc/examples/react/",
    input: TEXTS,
    use: async (page, expect, titles) => {
      const todos = page.locator("#todo-list").getByRole("listitem");
      for (const title of ["First draft", ...titles]) {
        await page.getByPlaceholder("What needs to be done?").fill(title);
        await page.keyboard.press("Enter");
      }
      await expect(todos).toHaveText(["First draft", ...titles]);

      await todos.getByText("First draft").dblclick();
      await todos.getByRole("textbox").fill("Final draft");
      await todos.getByRole("textbox").press("Enter");
      await todos.filter({ hasText: titles[0] }).getByRole("checkbox").check();
      // The button shows only under the pointer.
      await todos.nth(2).hover();
      await todos.nth(2).getByRole("button").click();

      await page.getByRole("link", { name: "Active" }).click();
      await expect(page).toHaveURL(/#\/active$/);
      await expect(todos).toHaveText(["Final draft", titles[2]]);
      await expect(page.locator("#todo-count")).toHaveText("2 items left");
      const stored = await page.evaluate(() => JSON.parse(localStorage.getItem("react-todos")));
      return stored.map(({ title, completed }) => [title, completed]);
    },
    expected: [
      ["Final draft", false],
      [TEXTS[0], true],
      [TEXTS[2], false],
    ],
  },

  "Swagger UI": {
    path: "/swagger-ui",
    input: { notes: TEXTS },
    use: async (page, expect, order) => {
      await page.getByText("Place an order").click();
      await page.getByRole("button", { name: "Try it out" }).click();
      await page.getByPlaceholder("shop").fill("north");
      await page.getByRole("row", { name: "speed" }).getByRole("combobox").selectOption("fast");
      await page.locator("textarea").fill(JSON.stringify(order));
      const response = page.waitForResponse("**/api/orders/**");
      await page.getByRole("button", { name: "Execute" }).click();
      const status = (await response).status();

      const shown = page.locator(".live-responses-table");
      await expect(shown.getByRole("cell", { name: "201", exact: true })).toBeVisible();
      return { status, receipt: JSON.parse(await shown.locator(".highlight-code pre").innerText()) };
    },
    expected: {
      status: 201,
      receipt: { method: "POST", url: "/api/orders/north?speed=fast", order: { notes: TEXTS } },
    },
  },
};
