import { createTopic, ids, isRefused, shadow } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

function queryTable(method, html, rows) {
  for (const [query, options, expected] of rows) {
    test(`${method} ${query} ${describeOptions(options)}`.trim(), async ({ page, expect }) => {
      await page.setContent(html);
      expect(await ids(page[method](query, options))).toBe(expected);
    });
  }
}

function describeOptions(options) {
  return Object.entries(options)
    .map(([key, value]) => `${key}=${value}`)
    .join(" ");
}

const exact = { exact: true };

queryTable(
  "getByText",
  `<p id="a">Hello</p><p id="b"> hello\n  <b id="c">World</b></p><p id="d" hidden>Hello again</p>
  <p id="e">a"b'c\\d >> (e)</p><p id="f">ÉCOLE</p><p id="g">zero&#8203;width</p><p id="h">split<!-- -->ted</p>`,
  [
    ["hello", {}, "a b d"],
    ["Hello", exact, "a"],
    [" hello   World ", exact, "b"],
    ["world", {}, "c"],
    [/^Hello$/, {}, "a"],
    [/AGAIN/i, exact, "d"],
    [`a"b'c\\d >> (e)`, exact, "e"],
    [/"b'c\\d >>/, {}, "e"],
    ["école", {}, "f"],
    ["H.llo", {}, ""],
    ["zerowidth", {}, "g"],
    ["splitted", exact, "h"],
  ],
);

queryTable(
  "getByLabel",
  `<label for="a">First <b>name</b></label><label for="a">Given</label><input id="a">
  <label>Last name <textarea id="b"></textarea></label><div id="c" aria-label="Nick"></div>
  <p id="note">Town</p><input id="d" aria-labelledby="note" aria-label="Unused"><label>Orphan</label>
  ${shadow(`<label for="e">Inside</label><select id="e"></select>`)}`,
  [
    ["name", {}, "a b"],
    ["First name", exact, "a"],
    ["first name", exact, ""],
    ["Given", {}, "a"],
    [/^nick$/i, {}, "c"],
    ["Town", {}, "d"],
    ["Unused", {}, ""],
    ["Orphan", {}, ""],
    ["Inside", {}, "e"],
  ],
);

for (const [method, attribute] of [
  ["getByPlaceholder", "placeholder"],
  ["getByAltText", "alt"],
  ["getByTitle", "title"],
]) {
  queryTable(method, `<input id="a" ${attribute}="Find"><input id="b" ${attribute}='find "it" [now]'>`, [
    ["FIND", {}, "a b"],
    ["Find", exact, "a"],
    [/^find/, {}, "b"],
    [`"it" [`, {}, "b"],
  ]);
}

queryTable("getByTestId", `<p id="a" data-testid="row"></p><p id="b" data-testid='row "2"'></p>`, [
  ["row", {}, "a"],
  ["ROW", {}, ""],
  [`row "2"`, {}, "b"],
  [/^ro/, {}, "a b"],
]);

queryTable(
  "getByRole",
  `<button id="a" aria-pressed="true" aria-expanded="true">Save  all</button>
  <button id="b" aria-pressed="false" aria-expanded="false" disabled>Save</button><button id="c">Quit "now"</button>
  <button id="d" hidden>Save</button><p aria-hidden="true"><button id="e">Save</button></p>
  <button id="f" style="visibility: hidden">Save</button><h1 id="g">T</h1><p id="h" role="heading" aria-level="3">T</p>
  <input id="i" type="checkbox" checked><input id="j" type="checkbox">
  <select size="2"><option id="k" selected>K<option id="l">L</select>`,
  [
    ["button", {}, "a b c"],
    ["button", { name: "save" }, "a b"],
    ["button", { name: "Save", exact: true }, "b"],
    ["button", { name: " Save all ", exact: true }, "a"],
    ["button", { name: /"NOW"$/i }, "c"],
    ["button", { name: `"now"` }, "c"],
    ["button", { includeHidden: true, name: "Save" }, "a b d e f"],
    ["button", { pressed: true }, "a"],
    ["button", { pressed: false }, "b c"],
    ["button", { expanded: true }, "a"],
    ["button", { expanded: false }, "b"],
    ["button", { disabled: true }, "b"],
    ["heading", { level: 1 }, "g"],
    ["heading", { level: 3 }, "h"],
    ["checkbox", { checked: true }, "i"],
    ["checkbox", { checked: false }, "j"],
    ["option", { selected: true }, "k"],
    ["option", { selected: false }, "l"],
  ],
);

for (const [name, html, roles] of [
  [
    "inputs",
    `<input id="a"><input id="b" type="search"><input id="c" type="number"><input id="d" type="range">
    <input id="e" type="reset"><input id="f" list="l"><datalist id="l"></datalist><textarea id="g"></textarea>`,
    { textbox: "a g", searchbox: "b", spinbutton: "c", slider: "d", button: "e", combobox: "f" },
  ],
  ["selects", `<select id="a"></select><select id="b" multiple></select>`, { combobox: "a", listbox: "b" }],
  ["links and images", `<a id="a" href="#">x</a><a>y</a><img id="b" alt="x"><img alt="">`, { link: "a", img: "b" }],
  [
    "landmarks",
    `<header id="a"></header><main id="b"><header></header></main><nav id="c"></nav><footer id="d"></footer>
    <section></section><section id="e" aria-label="x"></section>`,
    { banner: "a", main: "b", navigation: "c", contentinfo: "d", region: "e" },
  ],
  [
    "tables",
    `<table id="a"><tr id="b"><th id="c" scope="col">x<th id="d" scope="row">y<td id="e">z</table>
    <table role="grid"><tr id="f"><td id="g">w</table>`,
    { table: "a", row: "b f", columnheader: "c", rowheader: "d", cell: "e", gridcell: "g" },
  ],
  [
    "explicit roles",
    `<p id="a" role="bogus tab link">x</p><ul role="none"><li>y</ul><button id="b" role="none">z</button>`,
    { tab: "a", link: "", listitem: "", button: "b" },
  ],
  ["shadow trees", shadow(`<button id="a">x</button>`, { light: "<button>not slotted</button>" }), { button: "a" }],
]) {
  test(`roles of ${name}`, async ({ page, expect }) => {
    await page.setContent(html);
    const found = {};
    for (const role of Object.keys(roles)) found[role] = await ids(page.getByRole(role));
    expect(found).toEqual(roles);
  });
}

for (const [source, role, name, html] of [
  [
    "aria-labelledby",
    "button",
    "B A",
    `<p id="x" hidden>A</p><p id="y">B</p><button aria-labelledby="y x" aria-label="C">`,
  ],
  ["aria-label", "button", "Close", `<button aria-label="Close">X</button>`],
  ["an image inside", "link", "Home page", `<a href="#"><img alt="Home"> page<b hidden>no</b></a>`],
  ["blocks and inlines", "button", "ab c", "<button><b>a</b>b<div>c</div></button>"],
  [
    "generated content",
    "button",
    "(x)",
    `<style>b::before { content: "(" } b::after { content: ")" }</style><button><b>x`,
  ],
  ["a title", "button", "Tip", `<button title="Tip"></button>`],
  ["a placeholder", "textbox", "Find", `<input placeholder="Find">`],
  ["a default", "button", "Submit", `<input type="submit">`],
  ["a legend", "group", "Address", "<fieldset><legend>Address</legend>x</fieldset>"],
  ["a caption", "table", "Prices", "<table><caption>Prices</caption><tr><td>1</table>"],
  [
    "an embedded control",
    "checkbox",
    "Every 3 days",
    `<label><input type="checkbox">Every <input value="3"> days</label>`,
  ],
  ["a slot", "button", "Go on", shadow("<button><slot></slot> on</button>", { light: "Go" })],
  ["an SVG title", "img", "Chart", `<svg role="img"><title>Chart</title></svg>`],
]) {
  test(`a name comes from ${source}`, async ({ page, expect }) => {
    await page.setContent(html);
    expect(await page.getByRole(role, { name, exact: true }).count()).toBe(1);
  });
}

test("getByRole refuses a state that the role lacks", ({ page }) =>
  isRefused(() => page.getByRole("button", { checked: true }).count()));
