import { createTopic, failsWith, failure, result, SHORT, waitsFor } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const PAGE = `<title>My  shop</title>
  <p id="text" class="one two" data-x="1" style="color: red"> Hello\n big <b hidden>x</b>world</p>
  <p id="hidden" hidden></p><ul><li class="a">One</li><li class="b">Two</li><li class="c">Three</li></ul>
  <input id="name" value="Ada" aria-label="Your name" aria-describedby="hint"><i id="hint">In full</i>
  <input id="off" disabled>
  <input id="on" type="checkbox" checked><input id="mixed" type="checkbox">
  <select multiple><option selected>a<option>b<option selected>c</select><p id="far" style="margin-top: 3000px">Far</p>
  <script>mixed.indeterminate = true; text.extra = { a: [1] }; document.querySelector("#name").focus()</script>`;

/** The assertion ran and did not hold. A matcher that is missing or called wrongly does not count. */
async function doesNotHold(assertion) {
  const error = await failure(assertion);
  if (error instanceof TypeError) throw error;
}

// A row is a matcher, then a selector with arguments for which it holds, then the same for which it does not.
for (const [matcher, holds, fails] of [
  ["toBeVisible", ["#text"], ["#hidden"]],
  ["toBeVisible", ["#missing", { visible: false }], ["#missing"]],
  ["toBeHidden", ["#missing"], ["#text"]],
  ["toBeAttached", ["#hidden"], ["#missing"]],
  ["toBeAttached", ["#missing", { attached: false }], ["#text", { attached: false }]],
  ["toBeEnabled", ["#name"], ["#off"]],
  ["toBeEnabled", ["#off", { enabled: false }], ["#name", { enabled: false }]],
  ["toBeDisabled", ["#off"], ["#name"]],
  ["toBeEditable", ["#name"], ["#off"]],
  ["toBeChecked", ["#on"], ["#on", { checked: false }]],
  ["toBeChecked", ["#mixed", { indeterminate: true }], ["#on", { indeterminate: true }]],
  ["toBeEmpty", ["#off"], ["#name"]],
  ["toBeEmpty", ["#hidden"], ["#text"]],
  ["toBeFocused", ["#name"], ["#on"]],
  ["toBeInViewport", ["#text", { ratio: 1 }], ["#far"]],
  ["toHaveText", ["#text", "Hello big  xworld "], ["#text", "Hello"]],
  ["toHaveText", ["#text", /big x/], ["#text", /BIG/]],
  ["toHaveText", ["#text", "hello BIG world", { ignoreCase: true, useInnerText: true }], ["#text", "Hello big world"]],
  ["toHaveText", ["li", ["One", /^T/, "Three"]], ["li", ["One", "Two"]]],
  ["toHaveText", ["#missing", []], ["li", ["Two", "One", "Three"]]],
  ["toContainText", ["#text", "Hello big"], ["#text", "hello"]],
  ["toContainText", ["li", ["ne", "ree"]], ["li", ["ree", "ne"]]],
  ["toHaveCount", ["li", 3], ["li", 0]],
  ["toHaveCount", ["#missing", 0], ["#missing", 1]],
  ["toHaveValue", ["#name", /^A/], ["#name", "Ad"]],
  ["toHaveValues", ["select", ["a", /c/]], ["select", ["a"]]],
  ["toHaveAttribute", ["#text", "data-x", "1"], ["#text", "data-y", ""]],
  ["toHaveAttribute", ["#hidden", "hidden"], ["#text", "hidden"]],
  ["toHaveAttribute", ["#text", "id", "TEXT", { ignoreCase: true }], ["#text", "id", /^x/]],
  ["toHaveClass", ["#text", "one two"], ["#text", "one"]],
  ["toHaveClass", ["li", ["a", /b/, "c"]], ["li", ["a", "b"]]],
  ["toContainClass", ["#text", "two one"], ["#text", "on"]],
  ["toHaveId", ["#text", "text"], ["#text", "tex"]],
  ["toHaveCSS", ["#text", "color", "rgb(255, 0, 0)"], ["#text", "color", "red"]],
  ["toHaveJSProperty", ["#text", "extra", { a: [1] }], ["#text", "extra", { a: ["1"] }]],
  ["toHaveRole", ["#name", "textbox"], ["#name", "button"]],
  ["toHaveAccessibleName", ["#name", "Your name"], ["#name", "Your"]],
  ["toHaveAccessibleDescription", ["#name", /full/], ["#name", "Your name"]],
  ["toHaveTitle", [null, "My shop"], [null, "My"]],
  ["toHaveTitle", [null, /SHOP/i], [null, /^shop/]],
  ["toHaveURL", [null, "about:blank"], [null, /^http/]],
  ["toHaveURL", [null, (url) => url.protocol === "about:"], [null, (url) => url.protocol === "http:"]],
]) {
  const described = holds
    .map((part) => (part?.constructor === Object ? Object.keys(part) : (part ?? "page")))
    .join(" ");
  test(`${matcher} ${described}`.trim(), async ({ page, expect }) => {
    await page.setContent(PAGE);
    const run = (expect, negated, [selector, ...rest]) => {
      const subject = expect(selector ? page.locator(selector) : page);
      return (negated ? subject.not : subject)[matcher](...rest);
    };
    const hasty = expect.configure({ timeout: 100 });
    await Promise.all([run(expect, false, holds), run(expect, true, fails)]);
    await Promise.all([doesNotHold(run(hasty, true, holds)), doesNotHold(run(hasty, false, fails))]);
  });
}

for (const [name, assert, change] of [
  ["toHaveText", (expect, page) => expect(page.locator("#text")).toHaveText("new"), "text.textContent = 'new'"],
  ["not.toBeVisible", (expect, page) => expect(page.locator("#text")).not.toBeVisible(), "text.remove()"],
  ["toHaveValue", (expect, page) => expect(page.locator("#off")).toHaveValue("new"), "off.value = 'new'"],
  ["toHaveCount", (expect, page) => expect(page.locator("li")).toHaveCount(0), "document.body.innerHTML = ''"],
  ["toBeInViewport", (expect, page) => expect(page.locator("#far")).toBeInViewport(), "far.scrollIntoView()"],
  ["toHaveTitle", (expect, page) => expect(page).toHaveTitle("new"), "document.title = 'new'"],
  ["toHaveURL", (expect, page) => expect(page).toHaveURL(/#new$/), "location.hash = 'new'"],
  ["poll", (expect, page) => expect.poll(() => result(page)).toBe(1), "window.result = 1"],
  ["toPass", (expect, page) => expect(async () => expect(await result(page)).toBe(1)).toPass(), "window.result = 1"],
]) {
  test(`${name} retries`, async ({ page, expect }) => {
    await page.setContent(PAGE);
    await waitsFor(page, assert(expect, page), () => page.evaluate(change));
  });
}

test("a matcher retries through a navigation", async ({ page, site, expect }) => {
  await waitsFor(page, expect(page.locator("p")).toHaveText("next"), () => page.goto(site.html("<p>next")));
});

test("a negated matcher still needs its element", ({ page, expect }) =>
  doesNotHold(expect(page.locator("p")).not.toHaveText("x", SHORT)));

test("a matcher of one element is strict", async ({ page, expect }) => {
  await page.setContent(PAGE);
  await failsWith(expect(page.locator("li")).toHaveText("One"), "strict mode violation");
});

test("a failure shows the page's text and the caller's message", async ({ page, expect }) => {
  await page.setContent("<p>actual words</p>");
  const { message } = await failure(expect(page.locator("p"), "my note").toHaveText("other", { timeout: 1000 }));
  expect(message).toContain("actual words");
  expect(message).toContain("my note");
});

test("poll and toPass give up", async ({ expect }) => {
  await doesNotHold(expect.poll(() => 1, SHORT).toBe(2));
  await doesNotHold(expect(() => expect(1).toBe(2)).toPass(SHORT));
});
