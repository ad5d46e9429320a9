// Selectors, names and trees: against Playwright on seeded random pages, and alone where tabshell promises more.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openPages } from "./selectors/pages.js";
import { createRandom, randomLocator, randomPage, randomSelector, rounds } from "./selectors/random.js";

const { onTabshell, oracle } = await openPages({ after });
const json = JSON.stringify;
const show = (html) => onTabshell(`page.setContent(${json(html)})`);
const snapshot = () => onTabshell(`page.locator("body").ariaSnapshot()`);
const failureOf = (expression) => onTabshell(`${expression}.then(() => "no error", (error) => error.message)`);
const numbersOf = (locator) => `${locator}.evaluateAll((all) => all.map((it) => it.dataset.n ?? it.localName).join())`;

test("random locators and snapshots of random pages agree with Playwright's", async () => {
  let matching = 0;
  for (let seed = 0; seed < rounds(24); seed++) {
    const random = createRandom(seed);
    const html = randomPage(random, { shadowRoots: seed % 2 === 1 });
    const locators = Array.from({ length: 30 }, () => randomLocator(random));
    const work = `Promise.all([page.locator("body").ariaSnapshot(), ${locators.map(numbersOf)}])`;
    await Promise.all([show(html), oracle.setContent(html)]);
    const [ours, theirs] = await Promise.all([onTabshell(work), new Function("page", `return ${work}`)(oracle)]);
    for (const [index, what] of ["the snapshot", ...locators].entries()) {
      assert.equal(ours[index], theirs[index], `seed ${seed}: ${what}`);
    }
    matching += ours.slice(1).filter(Boolean).length;
  }
  assert.ok(matching > 200, `only ${matching} locators matched anything`);
});

test("a damaged selector is refused with its position, or finds what it does in Playwright", async () => {
  let agreed = 0;
  for (let seed = 1; seed <= rounds(1); seed++) {
    const random = createRandom(seed);
    const html = randomPage(random, { shadowRoots: true });
    await Promise.all([show(html), oracle.setContent(html)]);
    const damage = (selector) => {
      const at = random.below(selector.length);
      return selector.slice(0, at) + random.pick(["", ..."()[]\"'\\:>,=*/ "]) + selector.slice(at + random.below(3));
    };
    const selectors = Array.from({ length: 200 }, () => damage(randomSelector(random)));
    const outcome = `(selector) => page.locator(selector).count().catch((error) => error.message)`;
    const outcomes = await onTabshell(`Promise.all(${json(selectors)}.map(${outcome}))`);
    const refusals = outcomes.filter((it) => typeof it === "string");
    assert.ok(refusals.length > 40 && refusals.length < 180, `${refusals.length} were refused`);
    for (const message of refusals) assert.match(message, /not a valid selector: [^]*(at character \d+|gives a value)/);
    const accepted = selectors.map((selector, index) => [selector, outcomes[index]]).filter(([, it]) => it >= 0);
    await Promise.all(
      accepted.map(async ([selector, ours]) => {
        const theirs = await oracle
          .locator(selector)
          .count()
          .catch(() => undefined);
        if (theirs === undefined) return;
        assert.equal(ours, theirs, `seed ${seed}: ${selector}`);
        agreed++;
      }),
    );
  }
  assert.ok(agreed > 30, `only ${agreed} were compared`);
});

for (const [selector, message] of [
  ["a:contains(Save)", /:contains is not CSS; use :has-text.*character 2/],
  ["li:eq(2)", /use \.nth/],
  ["nothing >> [data-id=1]", /put the attribute's value in quotes.*character 12/],
  ["name=email", /no engine "name"/],
  ["p::before", /pseudo-element/],
  ["role=button[checked]", /only these roles have: checkbox/],
  [`${":is(".repeat(40)}a${")".repeat(40)}`, /nest more than 32 deep/],
]) {
  test(`${selector.slice(0, 30)} is refused with the reason`, async () => {
    assert.match(await failureOf(`page.locator(${json(selector)}).count()`), message);
  });
}

test("each locator that a strictness error suggests finds its element alone", async () => {
  for (let seed = 0; seed < 8; seed++) {
    const html = randomPage(createRandom(seed), { shadowRoots: true });
    await show(html + "<span data-n=a>same</span><span data-n=b>same</span>");
    const locator = `page.locator("span, button, input, li")`;
    const suggestions = [...(await failureOf(`${locator}.textContent()`)).matchAll(/ aka (.*)/g)];
    const expected = (await onTabshell(numbersOf(locator))).split(",").slice(0, 10);
    const found = await onTabshell(`Promise.all([${suggestions.map(([, code]) => numbersOf(`page.${code}`))}])`);
    assert.deepEqual(found, expected, `seed ${seed}`);
  }
});

for (const [locator, hint] of [
  [`getByRole("button", { name: "Safe" })`, /nearest button names: "Save", "Cancel"/],
  [`getByRole("button", { name: "Help" })`, /another role: try getByRole\("link", \{ name: "Help", exact: true \}\)/],
  [`getByRole("button", { name: "Undo" })`, /would match but is hidden/],
  [`getByLabel("Search")`, /that is a placeholder/],
  [`getByText("Pay")`, /the page has 1 frame/],
]) {
  test(`a missing ${locator} is explained`, async () => {
    await show(`<button>Cancel</button><button>Save</button><button hidden>Undo</button><a href=#>Help</a>
      <input placeholder=Search><iframe srcdoc=Pay></iframe>`);
    assert.match(await failureOf(`page.${locator}.click({ timeout: 1000 })`), hint);
  });
}

test("secrets are in neither a snapshot nor a name, even once shown", async () => {
  await show(`<input id=first type=password><label>Password <input value=hush2></label>
    <input autocomplete=one-time-code value=hush3><input name=cardNumber value=hush4>
    <input value="4242 4242 4242 4242"><textarea name=passphrase>hush5</textarea>
    <button aria-labelledby=first>Go</button><input aria-label=Passenger value=Ann>`);
  await onTabshell(`page.locator("#first").fill("hush1")`);
  await onTabshell(`page.evaluate(() => { document.querySelector("#first").type = "text"; })`);
  const yaml = await snapshot();
  assert.doesNotMatch(yaml, /hush|4242/);
  assert.equal(yaml.match(/••••••/g).length, 6);
  assert.match(yaml, /- button "Go"\n- textbox "Passenger": Ann/);
});

test("controls named after DOM members do not hide their form", async () => {
  const names = `children firstChild nextSibling parentElement parentNode shadowRoot nodeType localName matches
    getAttribute querySelectorAll textContent firstElementChild checkVisibility assignedSlot getRootNode`.split(/\s+/);
  const fields = names.map((name) => `<input type=hidden name=${name}>`).join("");
  await show(`<main><form aria-label=Order>${fields}<button>Buy</button></form><p>After</p></main>`);
  assert.equal(await snapshot(), `- main:\n  - form "Order":\n    - button "Buy"\n  - paragraph: After`);
  const locators = [`getByRole("form").getByText("Buy")`, `locator("main form:has-text('Buy'):visible + p")`];
  for (const locator of locators) assert.equal(await onTabshell(`page.${locator}.count()`), 1, locator);
});

test("a very deep page is searched and shown whole", async () => {
  await show("<h1></h1>");
  await onTabshell(`page.evaluate(() => {
    let parent = document.querySelector("h1");
    for (let depth = 0; depth < 1000; depth++) parent = parent.appendChild(document.createElement("em"));
    parent.innerHTML = "<button>Bottom</button>";
  })`);
  const counts = `Promise.all([page.getByText("Bottom").count(), page.locator("h1 em em button:visible").count()])`;
  assert.deepEqual(await onTabshell(counts), [1, 1]);
  const lines = await onTabshell(`page.locator("body").ariaSnapshot().then((yaml) => yaml.split(/\\n */))`);
  assert.deepEqual([lines.length, lines.at(-1)], [1002, `- button "Bottom"`]);
});

test("generated text is found on a long page, however its rule is written or changed", async () => {
  const rules = [
    ".a::before",
    "#b:first-child::after",
    "p > [data-c]::before",
    String.raw`.d\:e:not(.x)::before`,
    "i::before",
    "@media screen { .f::before",
    ".g { &::before",
    ".h { & > b::before",
    "@scope (.j) { :scope::before",
  ].map((start) => `${start} { content: "*" }${start.includes("{") ? "}" : ""}`);
  const marked = `<a class=a></a> <a id=b></a> <a data-c></a> <a class=d:e></a> <a><i></i></a> <a class=f></a>
    <a class=g></a> <a class=h><b></b></a> <a class=j></a> <a class=late></a>`.split(/(?<=<\/a>)\s+/);
  const links = [...Array(300).fill("<a>plain</a>"), ...marked].map((link) => `<p>${link.replace("<a", "<a href=#")}`);
  await show(`<style>${rules.join("\n")}</style>${links.join("")}`);
  const starred = () => onTabshell(`page.getByRole("link", { name: "*" }).count()`);
  assert.equal(await starred(), 9);
  await onTabshell(`page.evaluate(() => document.styleSheets[0].insertRule('.late::after { content: "*" }'))`);
  assert.equal(await starred(), 10);
});

test("generated text is no part of a field's value", async () => {
  await show(`<style>input::before, textarea::after { content: "*" }</style><input value=a><textarea>b</textarea>`);
  assert.equal(await snapshot(), "- textbox: a\n- textbox: b");
});
