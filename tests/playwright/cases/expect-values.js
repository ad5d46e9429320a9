import { createTopic, failure } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

class Point {
  x = 1;
}
const thrower = () => {
  throw new RangeError("too far");
};

// A row is a matcher, the calls for which it holds, and those for which it does not. A call is [actual, ...arguments].
for (const [matcher, rows] of Object.entries({
  toBe: () => [
    [
      [NaN, NaN],
      ["a", "a"],
    ],
    [
      [0, -0],
      [{}, {}],
      [1, "1"],
    ],
  ],
  toEqual: () => [
    [
      [{ a: [1], b: undefined }, { a: [1] }],
      [new Point(), { x: 1 }],
      [new Set([1, 2]), new Set([2, 1])],
      [/a/g, /a/g],
    ],
    [
      [[1], [1, 2]],
      [[], {}],
      [0, -0],
      [new Date(1), new Date(2)],
      [new Map([[1, 2]]), new Map([[1, 3]])],
      [/a/, /a/g],
      [{ a: null }, {}],
      [new Error("a"), new Error("b")],
      [new Uint8Array([1]), new Uint8Array([2])],
    ],
  ],
  toStrictEqual: () => [
    [[{ a: [1] }, { a: [1] }]],
    [
      [{ a: undefined }, {}],
      [new Point(), { x: 1 }],
      [Array(1), [undefined]],
    ],
  ],
  toBeTruthy: () => [
    [[1], [[]]],
    [[0], [""]],
  ],
  toBeFalsy: () => [[[null], [NaN]], [["0"]]],
  toBeNull: () => [[[null]], [[undefined]]],
  toBeUndefined: () => [[[undefined]], [[null]]],
  toBeDefined: () => [[[null]], [[undefined]]],
  toBeNaN: () => [[[NaN]], [[1], ["text"]]],
  toBeGreaterThan: () => [
    [
      [2, 1],
      [2n, 1],
    ],
    [[1, 1]],
  ],
  toBeGreaterThanOrEqual: () => [[[1, 1]], [[0, 1]]],
  toBeLessThan: () => [[[1, 2]], [[1, 1]]],
  toBeLessThanOrEqual: () => [[[1, 1]], [[2, 1]]],
  toBeCloseTo: () => [
    [
      [0.1 + 0.2, 0.3],
      [1.04, 1, 1],
      [Infinity, Infinity],
    ],
    [[1.006, 1]],
  ],
  toBeInstanceOf: () => [[[new Point(), Point]], [[{}, Point]]],
  toContain: () => [
    [
      ["abc", "bc"],
      [[1, 2], 2],
      [new Set([1]), 1],
    ],
    [
      ["abc", "B"],
      [[{}], {}],
    ],
  ],
  toContainEqual: () => [[[[{ a: 1 }], { a: 1 }]], [[[{ a: 1, b: 2 }], { a: 1 }]]],
  toHaveLength: () => [
    [
      ["abc", 3],
      [[], 0],
    ],
    [[[1], 2]],
  ],
  toHaveProperty: () => [
    [
      [{ a: { b: [5] } }, "a.b[0]", 5],
      [{ "a.b": 1 }, ["a.b"]],
      [{ a: { b: 1 } }, "a", { b: 1 }],
    ],
    [
      [{ a: 1 }, "b"],
      [{ a: 1 }, "a", 2],
    ],
  ],
  toMatch: () => [
    [
      ["abc", /^a/],
      ["a.c", "."],
    ],
    [["abc", "."]],
  ],
  toMatchObject: () => [
    [
      [{ a: { b: 1, c: 2 } }, { a: { b: 1 } }],
      [[{ a: 1, b: 2 }], [{ a: 1 }]],
    ],
    [
      [{ a: [1, 2] }, { a: [1] }],
      [{}, { a: 1 }],
    ],
  ],
  toThrow: () => [
    [[thrower], [thrower, "far"], [thrower, /^too/], [thrower, RangeError]],
    [[() => {}], [thrower, "near"], [thrower, TypeError]],
  ],
})) {
  test(matcher, async ({ expect }) => {
    const [holding, failing] = rows();
    for (const call of holding) await verify(expect, matcher, call, true);
    for (const call of failing) await verify(expect, matcher, call, false);
  });
}

async function verify(expect, matcher, [actual, ...rest], holds) {
  const [right, wrong] = holds ? [expect(actual), expect(actual).not] : [expect(actual).not, expect(actual)];
  right[matcher](...rest);
  await failure(() => wrong[matcher](...rest));
}

for (const [name, argument, matching, other] of [
  ["any", Number, 1, "1"],
  ["anything", undefined, 0, null],
  ["arrayContaining", [2, 1], [1, 2, 3], [1]],
  ["objectContaining", { a: 1 }, { a: 1, b: 2 }, { b: 2 }],
  ["stringContaining", "b", "abc", "ac"],
  ["stringMatching", /^a/, "ab", "ba"],
  ["closeTo", 0.3, 0.301, 0.31],
]) {
  test(`expect.${name}`, async ({ expect }) => {
    await verify(expect, "toEqual", [{ value: matching }, { value: expect[name](argument) }], true);
    await verify(expect, "toEqual", [{ value: other }, { value: expect[name](argument) }], false);
  });
}

test("resolves and rejects", async ({ expect }) => {
  await expect(Promise.resolve(1)).resolves.toBe(1);
  await expect(Promise.resolve(1)).resolves.not.toBe(2);
  await expect(Promise.reject(new Error("why"))).rejects.toThrow("why");
  await failure(expect(Promise.resolve(1)).resolves.toBe(2));
  await failure(expect(Promise.resolve(1)).rejects.toBe(1));
  await failure(expect(Promise.reject(1)).resolves.toBe(1));
});
