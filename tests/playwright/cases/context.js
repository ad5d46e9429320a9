import { createTopic, isRefused } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const names = (cookies) => cookies.map((cookie) => cookie.name).sort();

test("cookies lists what a page set, with defaults", async ({ page, context, site, expect }) => {
  expect(await context.cookies()).toEqual([]);
  await page.goto(site.html("<script>document.cookie = 'a=1; path=/'</script>"));
  await page.evaluate("document.cookie");
  expect(await context.cookies()).toEqual([
    {
      name: "a",
      value: "1",
      domain: "127.0.0.1",
      path: "/",
      expires: -1,
      httpOnly: false,
      secure: false,
      sameSite: "Lax",
    },
  ]);
});

test("an added cookie keeps its attributes, and is sent", async ({ page, context, site, expect }) => {
  const expires = Math.floor(Date.now() / 1000) + 3600;
  const cookie = {
    name: "a",
    value: "x=y",
    domain: "127.0.0.1",
    path: "/echo",
    expires,
    httpOnly: true,
    sameSite: "Strict",
  };
  await context.addCookies([cookie]);
  expect(await context.cookies()).toEqual([{ ...cookie, secure: false }]);
  expect((await (await page.goto(site.echo)).json()).headers.cookie).toBe("a=x=y");
  expect(await page.evaluate("document.cookie")).toBe("");
});

function addThree(context, site) {
  return context.addCookies([
    { name: "root", value: "1", url: site.origin },
    { name: "deep", value: "1", domain: "127.0.0.1", path: "/deep" },
    { name: "other", value: "1", url: site.cross.origin },
  ]);
}

test("cookies filters by URL", async ({ context, site, expect }) => {
  await addThree(context, site);
  expect(names(await context.cookies(site.empty))).toEqual(["root"]);
  expect(names(await context.cookies([site.url("/deep/x"), site.cross.empty]))).toEqual(["deep", "other", "root"]);
});

for (const [name, filter, left] of [
  ["everything", undefined, []],
  ["a name", { name: "root" }, ["deep", "other"]],
  ["a pattern", { name: /^[do]/ }, ["root"]],
  ["a domain", { domain: "localhost" }, ["deep", "root"]],
  ["a path", { path: "/deep" }, ["other", "root"]],
]) {
  test(`clearCookies removes ${name}`, async ({ context, site, expect }) => {
    await addThree(context, site);
    await context.clearCookies(filter);
    expect(names(await context.cookies())).toEqual(left);
  });
}

test("addCookies replaces a value, and refuses a cookie with no place", async ({ context, site, expect }) => {
  for (const value of ["old", "new"]) await context.addCookies([{ name: "a", value, url: site.origin }]);
  expect((await context.cookies()).map((cookie) => cookie.value)).toEqual(["new"]);
  await isRefused(context.addCookies([{ name: "a", value: "1" }]));
  await isRefused(context.addCookies([{ name: "a", value: "1", url: "about:blank" }]));
});

test("storageState has cookies and each visited origin's storage", async ({
  page,
  context,
  site,
  expect,
  fs,
  tmpDir,
}) => {
  const hosts = [site.on(`${site.unique()}.localhost`), site.on(`${site.unique()}.localhost`)];
  for (const host of hosts) await page.goto(host.html("<script>localStorage.setItem('key', 'é')</script>"));
  await context.addCookies([{ name: "a", value: "1", url: site.origin }]);
  const state = await context.storageState({ path: `${tmpDir}/state.json` });
  expect(names(state.cookies)).toEqual(["a"]);
  for (const { origin } of hosts)
    expect(state.origins).toContainEqual({ origin, localStorage: [{ name: "key", value: "é" }] });
  expect(JSON.parse(await fs.readFile(`${tmpDir}/state.json`, "utf8"))).toEqual(state);
});

test("a new page is blank, and shares cookies", async ({ page, context, site, expect }) => {
  await page.goto(site.html("", { headers: { "set-cookie": "a=1; Path=/" } }));
  const second = await context.newPage();
  expect([second.url(), context.pages().includes(second), context.pages().includes(page)]).toEqual([
    "about:blank",
    true,
    true,
  ]);
  await second.goto(site.empty);
  expect(await second.evaluate("document.cookie")).toBe("a=1");
});

test("two pages take input side by side", async ({ page, context, expect }) => {
  const pages = [page, await context.newPage()];
  const typeInto = async (each, index) => {
    await each.setContent("<input>");
    await each.click("input");
    await each.keyboard.type(`page ${index}`);
    return [await each.inputValue("input"), await each.evaluate("document.hasFocus()")];
  };
  expect(await Promise.all(pages.map(typeInto))).toEqual([
    ["page 0", true],
    ["page 1", true],
  ]);
});
