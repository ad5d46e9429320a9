// Opens a page, reads it, fills in its form, saves a screenshot and tidies up.
const tab = await browser.tabs.new();
await tab.goto(new URL("./first-steps.html", import.meta.url).href);
const page = tab.playwright;

console.log(`Opened "${await tab.title()}":`);
console.log(await page.domSnapshot());

await page.getByLabel("Name").fill("Night shift");
await page.getByLabel("Blend").selectOption("Smoky");
await page.getByLabel("Gift wrap").check();
await page.getByRole("button", { name: "Place order" }).click();
console.log(await page.getByRole("status").textContent());

await page.screenshot({ path: "first-steps.png" });
console.log("Saved first-steps.png");

await browser.tabs.finalize({ keep: [] });
