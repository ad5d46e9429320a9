import { createTopic, ids, isRefused, shadow } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

function selectorTable(html, rows) {
  for (const [selector, expected] of rows) {
    test(selector, async ({ page, expect }) => {
      await page.setContent(html);
      expect(await ids(page.locator(selector))).toBe(expected);
    });
  }
}

selectorTable(
  `<ul id="list"><li id="a" class="x y" data-v="One, two">A</li><li id="b" class="x" data-v="a >> b" hidden>B</li>
  <li id="c" data-testid="t" data-test="u" data-test-id="v"><b id="d">C</b></li></ul><p id="1:e">E</p>`,
  [
    ["css=li.x.y", "a"],
    ["UL > LI:not(.x)", "c"],
    ["#a + li", "b"],
    ["#a ~ li", "b c"],
    ["#d, #a, .y", "a d"],
    ["li:nth-child(2n + 1)", "a c"],
    ["li:nth-child(2 of .x)", "b"],
    ["li:has(> b)", "c"],
    [":is(#c, #b):last-child", "c"],
    [`[data-v="One, two"]`, "a"],
    ["[data-v^=one i]", "a"],
    [`[data-v="a >> b"]`, "b"],
    ["#\\31 \\:e", "1:e"],
    ["li:visible", "a c"],
    ["li:not(:visible)", "b"],
    ["li >> visible=false", "b"],
    ["li >> visible=true >> nth=1", "c"],
    [":nth-match(li, 2)", "b"],
    [":nth-match(li, 9)", ""],
    ["li >> nth=-1", "c"],
    ["ul>>b", "d"],
    ["*css=li >> b", "c"],
    ["ul >> :scope > .y", "a"],
    ["ul >> > li > b", "d"],
    ["li >> :scope.x", "a b"],
    ["#a >> :scope + li", "b"],
    ["li >> ul b", ""],
    ["id=1:e", "1:e"],
    ["data-testid=t", "c"],
    ["data-test=u", "c"],
    ["data-test-id=v", "c"],
    ["//li[@class]", "a b"],
    ["(//li)[last()]", "c"],
    ["xpath=/html/body/p", "1:e"],
    ["#d >> ..", "c"],
    ["li >> ..", "list"],
    ["#c >> //b", "d"],
    ["#a >> //b", ""],
    ["#b >> xpath=following-sibling::*", "c"],
    ["//p | //b", "d 1:e"],
  ],
);

selectorTable(
  `<head><title>Log in</title></head><div id="box"><p id="a">Log in</p><p id="b">  log
  IN   now </p><p id="c">Sign <b id="d">up</b></p><p id="e">say "hi" >> it's</p><p id="f">non&nbsp;break</p></div>
  <input id="g" type="submit" value="Send"><input value="Send"><script>"Log in"</script><style>/* Log in */</style>`,
  [
    ["text=log in", "a b"],
    [`text="Log in"`, "a"],
    [`"Log in"`, "a"],
    ["'log IN now'", "b"],
    [`text="log in"`, ""],
    ["text=/^Log/", "a"],
    ["text=/log\\s+in/i", "a b"],
    ["text=Sign up", "c"],
    ["text=up", "d"],
    [`text="Sign"`, "c"],
    [`text="say \\"hi\\" >> it's"`, "e"],
    ["text=non break", "f"],
    ["text=Send", "g"],
    ["#a >> text=Log", "a"],
    [`p:text("LOG")`, "a b"],
    [`:text-is("Log in")`, "a"],
    [`:text-matches("^s.gn", "i")`, "c"],
    [`div:text("Log")`, ""],
    [`[id]:has-text("up")`, "box c d"],
    [`p:has(:text("up"))`, "c"],
    [`p:has-text("log"):not(:has-text("now"))`, "a"],
    [`p:text-is("Log in") + p`, "b"],
    [`b:text("up"), p:text("now")`, "b d"],
  ],
);

selectorTable(
  `<section id="top">${shadow(
    `<span id="a">deep</span>${shadow(`<span id="b">deeper</span>`, { id: "inner" })}<slot></slot>`,
    { light: `<span id="c">light</span>` },
  )}</section><div><template shadowrootmode="closed"><span>deep</span></template></div>`,
  [
    ["span", "c a b"],
    ["#top #inner span", "b"],
    ["#inner > span", "b"],
    ["#a + div", "inner"],
    ["section:has(#b)", "top"],
    ["text=deep", "a b"],
    ["//span", "c"],
    ["#host >> id=b", "b"],
    [`section:has-text("deeper")`, "top"],
  ],
);

selectorTable(
  `<style>i { position: absolute; width: 40px; height: 40px }</style><i id="far" style="left: 500px; top: 200px"></i>
  <i id="o" style="left: 200px; top: 200px"></i><i id="e" style="left: 260px; top: 200px"></i>
  <i id="w" style="left: 20px; top: 200px"></i><i id="n" style="left: 200px; top: 20px"></i>
  <i id="s" style="left: 200px; top: 400px"></i>`,
  [
    ["i:right-of(#o)", "e far"],
    ["i:left-of(#o)", "w"],
    ["i:above(#o)", "n"],
    ["i:below(#o)", "s"],
    ["i:near(#o)", "e"],
  ],
);

selectorTable(
  `<button id="a" aria-pressed="true">Save all</button><button id="b" disabled>Save</button>
  <button id="c" hidden>Save</button>
  <h2 id="d">Title</h2><input id="e" type="checkbox" checked>`,
  [
    ["role=button", "a b"],
    [`role=button[name="Save"]`, "b"],
    [`role=button[name="save" i]`, "b"],
    ["role=button[name=/all$/]", "a"],
    ["role=button[pressed]", "a"],
    ["role=button[disabled=false]", "a"],
    ["role=button[include-hidden]", "a b c"],
    ["role=heading[level=2]", "d"],
    ["role=checkbox[checked=true]", "e"],
  ],
);

for (const selector of [
  "",
  "p[",
  "p:no-such-class",
  "nosuch=p",
  "//p[",
  "p >>",
  "role=button[size=1]",
  "*css=p >> *css=b",
  ":nth-match(p, 0)",
]) {
  test(`refuses ${JSON.stringify(selector)}`, async ({ page }) => {
    await page.setContent("<p><b>Text</b></p>");
    await isRefused(() => page.locator(selector).count());
  });
}
