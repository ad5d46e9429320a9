import { createTopic, isRefused, shadow } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [html, ...lines] of [
  ["<h2>Title</h2><p>Some <b>bold</b> words</p>", `- heading "Title" [level=2]`, "- paragraph: Some bold words"],
  ["<div>one</div><div>two</div><span>th</span>ree", "- text: one two three"],
  [`<a href="/next?a=1">Next</a>`, `- link "Next":`, "  - /url: /next?a=1"],
  [`<a href="#top"><img alt="Logo"></a>`, `- link "Logo":`, `  - /url: "#top"`, `  - img "Logo"`],
  [
    `<ul aria-label="Menu"><li>A<li><button>B</button></ul>`,
    `- list "Menu":`,
    "  - listitem: A",
    "  - listitem:",
    `    - button "B"`,
  ],
  [`<label>Name <input value="Ada"></label>`, "- text: Name", `- textbox "Name": Ada`],
  [`<input aria-label="Mail" placeholder="you">`, `- textbox "Mail":`, "  - /placeholder: you"],
  [`<input placeholder="Find">`, `- textbox "Find"`],
  ["<textarea>one\ntwo</textarea>", "- textbox: one two"],
  [`<input type="checkbox" checked disabled><input type="radio">`, "- checkbox [checked] [disabled]", "- radio"],
  [`<p role="checkbox" aria-checked="mixed">All</p>`, `- checkbox "All" [checked=mixed]`],
  [`<button aria-expanded="true" aria-pressed="true">B</button>`, `- button "B" [expanded] [pressed]`],
  ["<select><option>A<option selected>B</select>", "- combobox:", `  - option "A"`, `  - option "B" [selected]`],
  [`<input type="range" value="30">`, `- slider: "30"`],
  [`<p hidden>a</p><p aria-hidden="true">b</p><p style="visibility: hidden">c</p><p>d</p>`, "- paragraph: d"],
  ["<details><summary>More</summary>Secret</details>", "- group: More"],
  [`<ul role="presentation"><li>a<li>b</ul>`, "- text: a b"],
  [`<style>p::before { content: "pre " }</style><p>text</p>`, "- paragraph: pre text"],
  [shadow("<h1><slot></slot></h1>", { light: "Slotted" }), `- heading "Slotted" [level=1]`],
  [`<nav aria-owns="b"></nav><hr><button id="b">B</button>`, "- navigation:", `  - button "B"`, "- separator"],
  [
    "<p>a: b</p><p>true</p><p>12</p><p>- x</p>",
    `- paragraph: "a: b"`,
    `- paragraph: "true"`,
    `- paragraph: "12"`,
    `- paragraph: "- x"`,
  ],
  [`<button>Say "hi"</button><button>It's: ok</button>`, `- button "Say \\"hi\\""`, `- 'button "It''s: ok"'`],
  ["<p>one<br>two</p>", "- paragraph: one two"],
  ["<main><strong>a</strong><code>b</code></main>", "- main:", "  - strong: a", "  - code: b"],
  [`<iframe srcdoc="<p>in</p>"></iframe>`, "- iframe"],
]) {
  test(html.replaceAll("\n", " "), async ({ page, expect }) => {
    await page.setContent(html);
    expect(await page.locator("body").ariaSnapshot()).toBe(lines.join("\n"));
  });
}

test("a snapshot includes its root", async ({ page, expect }) => {
  await page.setContent("<nav><button>In</button></nav><button>Out</button>");
  expect(await page.locator("nav").ariaSnapshot()).toBe(`- navigation:\n  - button "In"`);
});

const withoutNumbers = (snapshot) => snapshot.replace(/ref=\w+/g, "ref");

for (const [html, ...lines] of [
  ["<div><div><button>A</button></div></div>", `- button "A" [ref]`],
  [
    `<h1><a href="/top?a#b">Top</a></h1><div>one <b>two</b><div>three</div></div>`,
    ...["- generic [active] [ref]:", "  - heading [level=1] [ref]:", `    - link "Top" [ref] [cursor=pointer]:`],
    ...["      - /url: /top?a#b", "  - generic [ref]:", "    - text: one two", "    - generic [ref]: three"],
  ],
  [
    `<nav aria-label="N"><button style="pointer-events: none">N</button></nav><p style="cursor: pointer">Card</p>`,
    ...["- generic [active] [ref]:", `  - navigation "N" [ref]:`, `    - button "N"`],
    "  - paragraph [ref] [cursor=pointer]: Card",
  ],
]) {
  test(`for an AI: ${html}`, async ({ page, site, expect }) => {
    await page.goto(site.html(html));
    expect(withoutNumbers(await page.ariaSnapshot({ mode: "ai" }))).toBe(lines.join("\n"));
  });
}

test("refs lead to their elements, in frames too", async ({ page, site, expect }) => {
  const inner = site.cross.html("<button>Inner</button>");
  await page.goto(site.html(`<button>Outer</button><iframe src="${inner}"></iframe>`));
  const snapshot = await page.ariaSnapshot({ mode: "ai" });
  const [outer, framed] = [...snapshot.matchAll(/button "\w+" \[ref=(\w+)/g)].map(([, ref]) => ref);
  expect(snapshot).toContain(`- /baseURI: ${inner}`);
  expect([await page.locator(`aria-ref=${outer}`).innerText(), await page.getByRef(framed).innerText()]).toEqual([
    "Outer",
    "Inner",
  ]);
  await isRefused(page.locator("table").ariaSnapshot({ mode: "ai" }));
});

test("depth, boxes and JSON", async ({ page, expect }) => {
  const place = "position: fixed; margin: 0; left: 5px; top: 6px; width: 70px; height: 8px";
  await page.setContent(`Hi<ul><li>A<li><a href="/b">B</a></ul><h2 style="${place}">T</h2>`);
  expect(await page.locator("ul").ariaSnapshot({ depth: 1 })).toBe("- list:\n  - listitem: A\n  - listitem");
  expect(await page.locator("h2").ariaSnapshot({ boxes: true })).toBe(`- heading "T" [level=2] [box=5,6,70,8]`);
  const link = { role: "link", name: "B", url: "/b" };
  expect(await page.ariaSnapshotJSON()).toEqual([
    { role: "text", text: "Hi" },
    {
      role: "list",
      children: [
        { role: "listitem", text: "A" },
        { role: "listitem", children: [link] },
      ],
    },
    { role: "heading", name: "T", level: 2 },
  ]);
});
