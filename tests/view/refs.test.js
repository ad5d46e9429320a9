// A ref reaches the item that it was shown for, or fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { refOf, useViewSession } from "./support.js";

const view = useViewSession();

/** Each draws one row, and gives the element to hold the rows. `NAME` stands for the row's name. */
const LAYOUTS = {
  "list items": ["ul", "<li><span>NAME</span> <button>Delete</button></li>"],
  "table rows": ["table", "<tr><td>RANK</td><td>NAME</td><td><div><button>Delete</button></div></td></tr>"],
  "plain blocks": ["div", "<div><b>NAME</b><button>Delete</button></div>"],
  "rows with a menu": ["ul", "<li>NAME<ul><li><button>Edit</button></li><li><button>Delete</button></li></ul></li>"],
  fields: ["div", "<div class=line><input value='NAME'><button>Delete</button></div>"],
  "no rows at all": ["div", "<span>NAME</span><button>Delete</button>"],
};

/** A list that redraws by position, reusing its elements, as frameworks do without keys. */
const listPage = ([holder, row], names) => `<${holder} id=list></${holder}><script>
  let names = ${JSON.stringify(names)};
  const html = () => names.map((name, index) => ${JSON.stringify(row)}.replace("NAME", name).replace("RANK", index + 1)).join("");
  function morph(node, model) {
    if (node.nodeType === 3) return void (node.data = model.data);
    if (node.localName === "input") node.value = model.value;
    [...model.childNodes].forEach((child, index) => node.childNodes[index] ? morph(node.childNodes[index], child) : node.append(child));
    [...node.childNodes].slice(node.count ?? Infinity).forEach((extra) => extra.remove());
  }
  function draw(next) {
    names = next;
    const model = Object.assign(list.cloneNode(), { innerHTML: html() });
    list.count = model.childNodes.length;
    if (list.tBodies?.[0]) list.tBodies[0].count = names.length;
    morph(list, model);
  }
  list.innerHTML = html();
  window.deleted = [];
  list.onclick = ({ target }) => {
    const index = [...list.querySelectorAll("button")].filter((it) => it.textContent === "Delete").indexOf(target);
    deleted.push(names[index]);
    draw(names.toSpliced(index, 1));
  };
</script>`;

async function assertStale(ref, reason = /now stands for another item/) {
  const failure = await view.failure(`tab.ref("${ref}").click()`);
  assert.deepEqual([failure.code, failure.outcome], ["stale-ref", "not-sent"], failure.message);
  assert.match(failure.message, reason);
}

for (const [layout, drawing] of Object.entries(LAYOUTS)) {
  for (const [first, second, third, other] of [
    ["Ann", "Bob", "Cy", "Zed"],
    ["Order 1", "Order 2", "Order 3", "Order 9"],
  ]) {
    test(`${layout} such as "${first}": a reused element does not answer to its old ref`, async () => {
      await view.open(listPage(drawing, [first, second, third]));
      const deleteRef = async (name) => refOf(await view.snapshot(), name, '"Delete"');
      const given = [];
      for (const next of [
        [second, first, third],
        [other, first, third],
        ["Uma", "Vic", "Wes"],
      ]) {
        given.push(await deleteRef(await view.value("page.evaluate(() => names[0])")));
        await view.inPage(`draw(${JSON.stringify(next)})`);
        await assertStale(given.at(-1));
      }
      given.push(await deleteRef("Uma"));
      await view.output(`await tab.ref("${given.at(-1)}").click()`);
      await assertStale(given.at(-1));
      assert.deepEqual(await view.value("page.evaluate(() => deleted)"), ["Uma"]);
      assert.equal(new Set(given).size, given.length);
    });
  }
}

test("a ref follows its element when a list is reordered, and fails when the list is replaced", async () => {
  await view.open(
    `<ul id=list>${["Ann", "Bob"].map((name) => `<li>${name} <button onclick="document.title='${name}'">Delete</button>`).join("")}</ul>`,
  );
  const ref = refOf(await view.snapshot(), "Ann", "Delete");
  await view.inPage("list.append(list.firstChild)");
  assert.equal(await view.value(`tab.ref("${ref}").click().then(() => tab.title())`), "Ann");
  assert.equal(refOf(await view.snapshot(), ': "Ann"', "Delete"), ref);
  await view.inPage("list.innerHTML += ''");
  await assertStale(ref, /removed from the page/);
  await view.output(`await expect(tab.ref("${ref}")).toBeHidden(); await expect(tab.ref("${ref}")).toHaveCount(0)`);
});

test("rows that read alike are told apart by the page's own keys", async () => {
  await view.open("<ul><li data-id=1>Draft <button>Delete</button><li data-id=2>Draft <button>Delete</button></ul>");
  const ref = refOf(await view.snapshot(), "Delete");
  await view.inPage("document.querySelector('li').dataset.id = 3");
  await assertStale(ref);
});

test("rows that read alike and have no keys are stale once their list is redrawn", async () => {
  for (const [before, after] of [
    ["Ann Ann Ann", "Ann Ann"],
    ["Ann Ann", "Ann Ann Ann"],
    ["Ann Ann Bob", "Ann Bob Ann"],
  ]) {
    await view.open(listPage(LAYOUTS["list items"], before.split(" ")));
    const ref = refOf(await view.snapshot(), "Delete");
    await view.inPage(`draw(${JSON.stringify(after.split(" "))})`);
    await assertStale(ref);
  }
  await view.open(listPage(LAYOUTS["list items"], ["Ann", "Ann"]));
  const ref = refOf(await view.snapshot(), "Delete");
  await view.output(`await tab.ref("${ref}").click()`);
  await assertStale(ref);
});

test("rows that read alike keep their refs where the page removes the very row", async () => {
  await view.open(`<ul>${'<li>Draft <button onclick="this.parentNode.remove()">Delete</button>'.repeat(4)}</ul>`);
  const refs = (await view.snapshot()).match(/(?<="Delete" )e\d+/g);
  for (const index of [1, 3, 0, 2]) await view.output(`await tab.ref("${refs[index]}").click()`);
  assert.equal(await view.value("page.locator('li').count()"), 0);
});

test("a row that its own button gives to the same customer's next order is another row", async () => {
  await view.open(`<table><tr><td id=order>Order 1<td>Ann<td><button onclick="order.textContent='Order 9'">Ship</button>
    <tr><td>Order 2<td>Bob<td><button>Ship</button></table>`);
  const ref = refOf(await view.snapshot(), "Ship");
  await view.output(`await tab.ref("${ref}").click()`);
  await assertStale(ref);
});

test("a row that is reused as the pointer arrives is not clicked", async () => {
  await view.open(`<ul><li><b id=who>Ann</b> <button onpointerover="who.textContent='Zed'" onclick="document.title='hit'">Delete</button>
    <li><b>Bob</b> <button>Delete</button></ul>`);
  await view.output("await page.mouse.move(900, 600)");
  await assertStale(refOf(await view.snapshot(), "Delete"));
  assert.equal(await view.value("tab.title()"), "");
});

const STEP = "this.textContent = this.textContent.replace(/\\d+/, (count) => +count + 1)";
const STEP_ROW =
  "const count = this.parentNode.querySelector('i'); count.textContent = count.textContent.replace(/\\d+/, (it) => +it + 1)";
const TOGGLE = "this.textContent = this.textContent === 'Follow' ? 'Following' : 'Follow'";
for (const [change, html, label] of [
  ["a counter", `<button onclick="${STEP}">Count: 0</button><button>Reset</button>`, "Count"],
  ["a count on a card", `<div class=card><i>Total: 1</i><button onclick="${STEP_ROW}">More</button></div>`, "More"],
  ["a toggled label", `<button onclick="${TOGGLE}">Follow</button><button>Share</button>`, "Follow"],
  [
    "a toggled label in a row",
    `<ul><li>Ann <button onclick="${TOGGLE}">Follow</button><li>Bob <button>Follow</button></ul>`,
    "Follow",
  ],
  [
    "a quantity in a row",
    `<ul><li>Apples <i>1</i><button onclick="${STEP_ROW}">More</button><li>Pears <i>2</i><button>More</button></ul>`,
    "More",
  ],
  [
    "a quantity in a row's name",
    `<ul><li><i>Apples: 1</i><button onclick="${STEP_ROW}">More</button><li><i>Pears: 1</i><button>More</button></ul>`,
    "More",
  ],
  [
    "votes before a title",
    `<ul><li><i>3 votes</i> <a href=#>Cats</a><button onclick="${STEP_ROW}">Up</button><li><i>9 votes</i> <a href=#>Dogs</a><button>Up</button></ul>`,
    "Up",
  ],
  [
    "a row's status",
    `<table><tr><td>Order 1<td id=state>Open<td><button onclick="state.textContent+='ed'">Ship</button><tr><td>Order 2<td>Sent<td><button>Ship</button></table>`,
    "Ship",
  ],
]) {
  test(`a ref outlives ${change}`, async () => {
    await view.open(html);
    const ref = refOf(await view.snapshot(), `button "${label}`);
    await view.output(`for (let clicks = 0; clicks < 3; clicks++) await tab.ref("${ref}").click()`);
    assert.equal(refOf(await view.snapshot(), `button "${label}`), ref);
  });
}

test("refs outlive typed values, and a status that changes", async () => {
  await view.open(
    "<ul><li><input aria-label=Name><button>Save</button><li><input aria-label=Name><button>Save</button></ul><p role=status>Idle</p>",
  );
  const snapshot = await view.snapshot();
  const [field, save, status] = ["textbox", "Save", "status"].map((text) => refOf(snapshot, text));
  await view.inPage("document.querySelector('p').textContent = 'Saved'");
  await view.output(`await tab.ref("${field}").fill("Ann"); await tab.ref("${field}").fill("Bo"); await tab.ref("${save}").click();
    await expect(tab.ref("${status}")).toHaveText("Saved"); await expect(tab.ref("${field}")).toHaveValue("Bo")`);
});

test("refs are not used again in the next document, and wrong ones say what is wrong", async () => {
  await view.open("<button>Pay</button>");
  const ref = refOf(await view.snapshot(), "Pay");
  await view.output("await tab.reload()");
  assert.notEqual(refOf(await view.snapshot(), "Pay"), ref);
  await assertStale(ref, /navigated away/);
  assert.equal((await view.failure('tab.ref("e999").click()')).code, "unknown-ref");
  assert.match((await view.failure('tab.ref("#pay").click()')).message, /is not a ref/);
});

test("each ref reaches its own node, through shadow roots and frames", async () => {
  const button = (name) => `<button onclick="this.textContent+='!'">${name}</button>`;
  const frame = (site, html) => `<iframe width=500 src="${site.html(html)}"></iframe>`;
  const root = (mode, html, light = "") => `<div><template shadowrootmode=${mode}>${html}</template>${light}</div>`;
  const { server } = view;
  await view.open(
    root("open", button("Open")) +
      root("closed", button("Closed") + root("closed", button("Nested"))) +
      root("closed", `<button onclick="this.append('!')"><slot></slot></button>`, "<b>Slotted</b>") +
      root("closed", frame(server.cross, button("Framed") + root("closed", button("Deepest")))) +
      `<late-widget></late-widget><script>document.querySelector("late-widget").attachShadow({ mode: "closed" }).innerHTML = \`${button("Custom")}\`</script>`,
  );
  const snapshot = await view.snapshot();
  const names = ["Open", "Closed", "Nested", "Slotted", "Framed", "Deepest", "Custom"];
  for (const name of names) await view.output(`await tab.ref("${refOf(snapshot, `button "${name}"`)}").click()`);
  const after = await view.snapshot();
  for (const name of names) assert.match(after, new RegExp(`button "${name} ?!"`));
  assert.match(await view.value("tab.content.text()"), /Open![^]*Nested![^]*Deepest![^]*Custom!/);
  assert.equal(await view.value('page.getByRole("button").count()'), 1);
  assert.doesNotMatch(await view.value("page.domSnapshot()"), /Closed/);
});

test("a ref is a whole locator", async () => {
  const inner = view.server.cross.html("<form aria-label=Login><input aria-label=User></form>");
  await view.open(`<ul><li draggable=true>Card <button>Open</button><li>Other <button>Open</button></ul>
    <section aria-label=Bin style="height:50px" ondragover="event.preventDefault()" ondrop="document.title='dropped'"></section>
    <iframe src="${inner}"></iframe>`);
  const snapshot = await view.snapshot();
  const [card, open, bin, form, frame] = ["Card", "Open", "Bin", "Login", "iframe"].map(
    (text) => `tab.ref("${refOf(snapshot, text)}")`,
  );
  await view.output(`await ${form}.getByLabel("User").fill("ann"); await ${card}.dragTo(${bin})`);
  assert.equal(await view.value("tab.title()"), "dropped");
  assert.equal(await view.value(`${frame}.contentFrame().getByLabel("User").inputValue()`), "ann");
  assert.equal(await view.value(`${form}.evaluate((form) => form.elements.length)`), 1);
  assert.deepEqual(await view.value(`page.getByRole("listitem").filter({ has: ${open} }).allInnerTexts()`), [
    "Card Open",
  ]);
  await view.output(`await expect(${card}).toContainText("Card"); const plain = await tab.screenshot()`);
  assert.equal(await view.value(`tab.screenshot({ mask: [${form}] }).then((masked) => masked.equals(plain))`), false);
});

test("a labelled field keeps its ref when the page changes its value, also after setContent", async () => {
  await view.open("");
  for (let round = 0; round < 2; round++) {
    await view.output(
      `await page.setContent("<label>Search <input id=q value=shoes></label><input aria-label=Name value=k>")`,
    );
    const snapshot = await view.snapshot();
    await view.inPage(`q.value = ""`);
    for (const ref of [refOf(snapshot, 'textbox "Search"'), refOf(snapshot, 'textbox "Name"')]) {
      await view.output(`for (const text of ["one", "two"]) await tab.ref("${ref}").fill(text)`);
    }
  }
  assert.deepEqual(await view.value(`page.$$eval("input", (all) => all.map((it) => it.value))`), ["two", "two"]);
});

test("a table's only row goes stale when it is reused for another record", async () => {
  await view.open("<table><tr><td>Active<td id=who>Ann<td><button>Delete</button></table>");
  const ref = refOf(await view.snapshot(), "Delete");
  await view.inPage(`who.textContent = "Bob"`);
  assert.equal((await view.failure(`tab.ref("${ref}").click()`)).code, "stale-ref");
});

test("a diff shows an item that moves to the next list, and find a phrase through a link", async () => {
  await view.open(`<ul aria-label=Todo><li>one<li id=card>two</ul><ul aria-label=Done id=done><li>three</ul>
    <p>See the <a href=/d>docs</a>, then pay.</p>`);
  await view.snapshot();
  await view.inPage("done.prepend(card)");
  assert.match(await view.snapshot("{ diff: true }"), /Done.*\n.*two/);
  assert.match(await view.snapshot(`{ find: "docs, then" }`), /link "docs"/);
});
