export default async ({ url, name, next, pages }) => {
  const { playwright: page } = await browser.tabs.new();
  await page.goto(url);
  const table = page.getByRole("table", name ? { name } : {});
  const control = (role) => page.getByRole(role, { name: next, exact: true, disabled: false });
  const turner = control("link").or(control("button")).first();

  const records = [];
  for (let number = 1; ; number++) {
    const [header, ...rows] = await table.evaluate(({ rows }) =>
      [...rows].map(({ cells }) => [...cells].map((cell) => cell.innerText.trim())),
    );
    records.push(...rows.map((cells) => Object.fromEntries(header.map((column, index) => [column, cells[index]]))));
    if (number >= pages || !(await turner.isVisible())) return records;

    const before = await table.textContent();
    await turner.click();
    await expect(table).not.toHaveText(before);
  }
};
