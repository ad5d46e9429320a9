import { append, createTopic, failsWith, isRefused, waitsFor } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [name, value] of [
  ["undefined", undefined],
  ["null", null],
  ["NaN", NaN],
  ["negative zero", -0],
  ["infinities", [Infinity, -Infinity]],
  ["a bigint", -(2n ** 70n)],
  ["falsy values", [0, "", false]],
  ["odd text", '\0\u2028`${x}`\\"</script>😀'],
  ["a date", new Date(1e12)],
  ["a regular expression", /a\/[b-c]+/giu],
  ["nested values", { list: [1, [undefined, { when: new Date(5), none: null }]], absent: undefined }],
  ["keys that resemble an encoding", { v: "NaN", d: 1, h: 0, ref: 1, type: "bigint", $: { id: 2 } }],
  ["bytes", new Uint8Array([0, 128, 255])],
  ["floats", new Float64Array([1.5, -2])],
  ["big integers", new BigInt64Array([-1n])],
  ["a long string", "x".repeat(2_000_000)],
]) {
  test(`${name} goes there and back`, async ({ page, expect }) => {
    const [kind, copy] = await page.evaluate((value) => [Object.prototype.toString.call(value), value], value);
    expect(kind).toBe(Object.prototype.toString.call(value));
    expect(copy).toStrictEqual(value);
  });
}

for (const [name, source, expected] of [
  ["an expression", "1 + 2", 3],
  ["statements", "var a = 2; a * 4;", 8],
  ["a trailing comment", "5 // five", 5],
  ["a promise in a string", "Promise.resolve(6)", 6],
  ["an object in parentheses", "({ a: 1 })", { a: 1 }],
  ["an async function", async () => await new Promise((resolve) => setTimeout(resolve, 1, "late")), "late"],
  [
    "a named function",
    function named() {
      return 7;
    },
    7,
  ],
  [
    "a method",
    {
      method() {
        return 8;
      },
    }.method,
    8,
  ],
  [
    "an async method",
    {
      async method() {
        return 9;
      },
    }.method,
    9,
  ],
  ["a thenable", () => ({ then: (resolve) => resolve(10) }), 10],
  ["a symbol, which is lost", () => Symbol("s"), undefined],
  ["a function, which is lost", () => ({ kept: 1, lost() {} }), { kept: 1 }],
  [
    "a class instance, as its fields",
    () =>
      new (class {
        field = 1;
      })(),
    { field: 1 },
  ],
  ["an object without a prototype", () => Object.assign(Object.create(null), { a: 1 }), { a: 1 }],
  [
    "a getter",
    () => ({
      get a() {
        return 1;
      },
    }),
    { a: 1 },
  ],
  [
    "a getter that throws",
    () => ({
      a: 1,
      get b() {
        throw new Error("no");
      },
    }),
    { a: 1 },
  ],
  ["a proxy", () => new Proxy({ a: 1 }, {}), { a: 1 }],
  [
    "a DOMRect",
    () => new DOMRect(1, 2, 3, 4),
    { x: 1, y: 2, width: 3, height: 4, top: 2, right: 4, bottom: 6, left: 1 },
  ],
  ["a view of part of a buffer", () => new Uint8Array([1, 2, 3, 4]).subarray(1, 3), new Uint8Array([2, 3])],
  [
    "window, document and nodes, as labels",
    () => [window, document, document.body],
    ["ref: <Window>", "ref: <Document>", "ref: <Node>"],
  ],
  ["with a user gesture", () => navigator.userActivation.isActive, true],
]) {
  test(`evaluates ${name}`, async ({ page, expect }) => {
    expect(await page.evaluate(source)).toEqual(expected);
  });
}

for (const [name, source, text] of [
  [
    "an error",
    () => {
      throw new TypeError("own words");
    },
    "own words",
  ],
  [
    "a string",
    () => {
      throw "just text";
    },
    "just text",
  ],
  [
    "a number",
    () => {
      throw 40404;
    },
    "40404",
  ],
  ["a rejection", () => Promise.reject(new Error("later words")), "later words"],
  ["an unknown name", "noSuchName.x", "noSuchName is not defined"],
  ["a syntax error", "1 +* 2", "Unexpected token"],
]) {
  test(`fails with ${name}`, ({ page }) => failsWith(page.evaluate(source), text));
}

test("a URL goes there and back", async ({ page, expect }) => {
  const url = await page.evaluate((url) => new URL("b?c", url.href), new URL("http://a.localhost/x/"));
  expect([url instanceof URL, url.href]).toEqual([true, "http://a.localhost/x/b?c"]);
});

test("an error goes there and back as a value", async ({ page, expect }) => {
  const [inPage, copy] = await page.evaluate((error) => [error instanceof Error, error], new RangeError("too far"));
  expect([inPage, copy instanceof Error, copy.name, copy.message]).toEqual([true, true, "RangeError", "too far"]);
});

test("cycles and shared objects keep their shape", async ({ page, expect }) => {
  const shared = [1];
  const value = { left: shared, right: shared };
  value.self = value;
  const [intact, copy] = await page.evaluate(
    (value) => [value.self === value && value.left === value.right, value],
    value,
  );
  expect([intact, copy.self === copy, copy.left === copy.right]).toEqual([true, true, true]);
});

test("a __proto__ key changes no prototype", async ({ page, expect }) => {
  const value = JSON.parse(`{ "__proto__": { "polluted": true }, "a": 1 }`);
  expect(await page.evaluate((value) => [value.polluted, value.a], value)).toEqual([undefined, 1]);
});

test("sees the page's globals, and a string can make one", async ({ page, expect }) => {
  await page.setContent("<script>var declared = 1; let lexical = 2;</script>");
  await page.evaluate("var added = 3");
  expect(await page.evaluate("[declared, lexical, window.added]")).toEqual([1, 2, 3]);
});

test("refuses a second argument", ({ page }) => isRefused(() => page.evaluate((a, b) => a + b, 1, 2)));

test("a pending call does not block the next", async ({ page, expect }) => {
  const pending = page.evaluate(() => new Promise((resolve) => (window.finish = resolve)));
  expect(await waitsFor(page, pending, () => page.evaluate(() => window.finish(4)))).toBe(4);
});

test("a pending call fails when the page navigates", async ({ page, site }) => {
  await isRefused(page.evaluate((url) => new Promise(() => (location.href = url)), site.empty));
});

test("a call that starts a navigation still returns", async ({ page, site, expect }) => {
  expect(await page.evaluate((url) => [(location.href = url)].length, site.empty)).toBe(1);
});

for (const sabotage of [
  "JSON.stringify = JSON.parse = null",
  "Array.prototype.toJSON = () => 'wrong'",
  "window.Promise = class {}",
]) {
  test(`survives ${sabotage}`, async ({ page, site, expect }) => {
    await page.goto(site.html(`<p>Text</p><script>${sabotage}</script>`));
    expect(await page.evaluate(async ({ list }) => ({ list }), { list: [1, "a"] })).toEqual({ list: [1, "a"] });
    expect(await page.getByText("Text").count()).toBe(1);
  });
}

test("works under a strict content security policy", async ({ page, site, expect }) => {
  await page.goto(site.html("<p>Text</p>", { headers: { "content-security-policy": "default-src 'none'" } }));
  expect(await page.evaluate("2 + 2")).toBe(4);
  expect(await page.locator("p").evaluate((element) => element.textContent)).toBe("Text");
  await page.waitForFunction(() => true);
});

test("locator.evaluate waits, and passes the element and an argument", async ({ page, expect }) => {
  const reading = page.locator("p").evaluate((element, suffix) => element.id + suffix, "!");
  expect(await waitsFor(page, reading, () => append(page, `<p id="a"></p>`))).toBe("a!");
});

test("evaluateAll and $$eval get a real array, even an empty one", async ({ page, expect }) => {
  await page.setContent("<p></p><p></p>");
  const describe = (elements, extra) => [Array.isArray(elements), elements.length + extra];
  expect(await page.$$eval("p", describe, 10)).toEqual([true, 12]);
  expect(await page.locator("b").evaluateAll(describe, 10)).toEqual([true, 10]);
});

test("$eval takes the first match, and fails at once on none", async ({ page, expect }) => {
  await page.setContent(`<p id="a"></p><p id="b"></p>`);
  expect(await page.$eval("p", (element, suffix) => element.id + suffix, "!")).toBe("a!");
  await isRefused(page.$eval("b", (element) => element.id));
});

test("a toJSON that gives text is used, and one that throws is not", async ({ page, expect }) => {
  const values = await page.evaluate(() => {
    const withJson = (toJSON) => Object.create({ toJSON });
    const shared = {};
    return [withJson(() => "text"), withJson(() => null.size), shared, shared];
  });
  expect(values).toEqual(["text", {}, {}, {}]);
  expect(values[2] === values[3]).toBe(true);
});
