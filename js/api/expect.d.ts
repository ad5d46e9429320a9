import type { Locator, Page, ScreenshotOptions } from "./playwright.js";

/** Assertions. Those on a locator or page retry until they hold, for 5 s by default, and must be awaited. */
export interface Expect extends AsymmetricMatchers {
  /** Retrying matchers for a locator. `message` starts the error's text. */
  (locator: Locator, message?: string | { message?: string }): Negatable<LocatorMatchers>;
  /** Retrying matchers for `tab.playwright`. */
  (page: Page, message?: string | { message?: string }): Negatable<PageMatchers>;
  /** Matchers that judge a plain value at once. */
  (value: unknown, message?: string | { message?: string }): Negatable<ValueMatchers<void>> & PromiseMatchers;
  /** Calls `read` until the matcher holds of its result. */
  poll(read: () => unknown, options?: ExpectPollOptions & { message?: string }): AwaitedMatchers;
  /** Another `expect`, with its own default timeout or message. */
  configure(options: { timeout?: number; message?: string }): Expect;
  /** The opposite placeholders, as in `expect.not.stringContaining("x")`. */
  not: AsymmetricMatchers;
}

export type Negatable<Matchers> = Matchers & { not: Matchers };
export type AwaitedMatchers = Negatable<ValueMatchers<Promise<void>>>;
/** In milliseconds; 0 is no limit. */
export interface ExpectOptions { timeout?: number; timeoutMs?: number; signal?: AbortSignal }
/** `threshold` is how far a pixel's colour may be off, from 0 to 1; 0.2 by default. No pixel may differ by default. */
export interface ExpectScreenshotOptions extends Omit<ScreenshotOptions, "path" | "type" | "quality" | "labels"> {
  threshold?: number; maxDiffPixels?: number; maxDiffPixelRatio?: number; stylePath?: string | string[];
}
export interface ExpectCaseOptions extends ExpectOptions { ignoreCase?: boolean }
export interface ExpectTextOptions extends ExpectCaseOptions { useInnerText?: boolean }
/** `intervals` are the pauses between tries; the last repeats. */
export interface ExpectPollOptions extends ExpectOptions { intervals?: number[] }

export interface LocatorMatchers {
  /** It is in the document. */
  toBeAttached(options?: ExpectOptions & { attached?: boolean }): Promise<void>;
  /** It has a box and is not `visibility: hidden`. */
  toBeVisible(options?: ExpectOptions & { visible?: boolean }): Promise<void>;
  /** It is not visible, or there is none. */
  toBeHidden(options?: ExpectOptions): Promise<void>;
  /** It is not disabled. */
  toBeEnabled(options?: ExpectOptions & { enabled?: boolean }): Promise<void>;
  /** It is disabled, natively or by `aria-disabled`. */
  toBeDisabled(options?: ExpectOptions): Promise<void>;
  /** It is enabled and not read-only. */
  toBeEditable(options?: ExpectOptions & { editable?: boolean }): Promise<void>;
  /** The checkbox or radio button is checked. */
  toBeChecked(options?: ExpectOptions & { checked?: boolean; indeterminate?: boolean }): Promise<void>;
  /** The field has no value, or the element no text. */
  toBeEmpty(options?: ExpectOptions): Promise<void>;
  /** It has the focus. */
  toBeFocused(options?: ExpectOptions): Promise<void>;
  /** Some of it, or at least `ratio` of it, is in the viewport. */
  toBeInViewport(options?: ExpectOptions & { ratio?: number }): Promise<void>;
  /** The locator matches this many elements. */
  toHaveCount(count: number, options?: ExpectOptions): Promise<void>;
  /** Its whole text, with white space normalised. An array gives the text of every match. */
  toHaveText(text: string | RegExp | (string | RegExp)[], options?: ExpectTextOptions): Promise<void>;
  /** Part of its text. An array gives parts of some of the matches, in order. */
  toContainText(text: string | RegExp | (string | RegExp)[], options?: ExpectTextOptions): Promise<void>;
  /** The field's value. */
  toHaveValue(value: string | RegExp, options?: ExpectOptions): Promise<void>;
  /** The values chosen in a `<select multiple>`. */
  toHaveValues(values: (string | RegExp)[], options?: ExpectOptions): Promise<void>;
  /** It has the attribute, with this value if one is given. */
  toHaveAttribute(name: string, value?: string | RegExp | ExpectOptions, options?: ExpectCaseOptions): Promise<void>;
  /** Its `id`. */
  toHaveId(id: string | RegExp, options?: ExpectOptions): Promise<void>;
  /** Its whole `class` attribute. An array gives that of every match. */
  toHaveClass(classes: string | RegExp | (string | RegExp)[], options?: ExpectOptions): Promise<void>;
  /** It has these space-separated classes, in any order. An array gives those of every match. */
  toContainClass(classes: string | string[], options?: ExpectOptions): Promise<void>;
  /** The computed value of a CSS property. */
  toHaveCSS(name: string, value: string | RegExp, options?: ExpectOptions & { pseudo?: string }): Promise<void>;
  /** A JavaScript property, or a dotted path of them, equals the value. */
  toHaveJSProperty(name: string, value: unknown, options?: ExpectOptions): Promise<void>;
  /** Its ARIA role. */
  toHaveRole(role: string, options?: ExpectOptions): Promise<void>;
  /** Its accessible name. */
  toHaveAccessibleName(name: string | RegExp, options?: ExpectCaseOptions): Promise<void>;
  /** Its accessible description. */
  toHaveAccessibleDescription(description: string | RegExp, options?: ExpectCaseOptions): Promise<void>;
  /** The text that `aria-errormessage` points to, while it is invalid. */
  toHaveAccessibleErrorMessage(message: string | RegExp, options?: ExpectCaseOptions): Promise<void>;
  /** Its ARIA snapshot holds the template's entries, in order. */
  toMatchAriaSnapshot(template: string, options?: ExpectOptions): Promise<void>;
  /** It looks like a PNG file. A missing file is written, and the expectation fails. */
  toHaveScreenshot(path: string, options?: ExpectScreenshotOptions): Promise<void>;
}

export interface PageMatchers {
  /** It looks like a PNG file. A missing file is written, and the expectation fails. */
  toHaveScreenshot(path: string, options?: ExpectScreenshotOptions): Promise<void>;
  /** The whole title. */
  toHaveTitle(title: string | RegExp, options?: ExpectOptions): Promise<void>;
  /** The whole URL. A string is no glob. */
  toHaveURL(url: string | RegExp | ((url: URL) => boolean), options?: ExpectCaseOptions): Promise<void>;
  /** The page's ARIA snapshot holds the template's entries, in order. */
  toMatchAriaSnapshot(template: string, options?: ExpectOptions): Promise<void>;
}

export interface ValueMatchers<Result> {
  /** The same value, by `Object.is`. */
  toBe(expected: unknown): Result;
  /** Recursively equal, overlooking `undefined` properties and classes. */
  toEqual(expected: unknown): Result;
  /** Recursively equal, overlooking nothing. */
  toStrictEqual(expected: unknown): Result;
  /** It has at least these properties, recursively. */
  toMatchObject(expected: object): Result;
  /** Not `undefined`. */
  toBeDefined(): Result;
  /** `undefined`. */
  toBeUndefined(): Result;
  /** `null`. */
  toBeNull(): Result;
  /** `NaN`. */
  toBeNaN(): Result;
  /** True in a condition. */
  toBeTruthy(): Result;
  /** False in a condition. */
  toBeFalsy(): Result;
  /** `>`. */
  toBeGreaterThan(bound: number | bigint): Result;
  /** `>=`. */
  toBeGreaterThanOrEqual(bound: number | bigint): Result;
  /** `<`. */
  toBeLessThan(bound: number | bigint): Result;
  /** `<=`. */
  toBeLessThanOrEqual(bound: number | bigint): Result;
  /** Equal to `digits` decimal places, 2 by default. */
  toBeCloseTo(expected: number, digits?: number): Result;
  /** `instanceof`. */
  toBeInstanceOf(kind: Function): Result;
  /** The string has this part, or the collection this very item. */
  toContain(item: unknown): Result;
  /** The collection has an equal item. */
  toContainEqual(item: unknown): Result;
  /** Its `length`. */
  toHaveLength(length: number): Result;
  /** It has the property, such as `"rows[0].name"`, equal to the value if one is given. */
  toHaveProperty(path: string | (string | number)[], value?: unknown): Result;
  /** The string has this part, or matches. */
  toMatch(pattern: string | RegExp): Result;
  /** The function throws: anything, or this message, class or error. */
  toThrow(expected?: unknown): Result;
  /** The same as `toThrow`. */
  toThrowError(expected?: unknown): Result;
  /** The response has a status from 200 to 299. */
  toBeOK(): Result;
  /** Calls the function until it stops throwing. It has no timeout unless given one. */
  toPass(options?: ExpectPollOptions): Promise<void>;
}

export interface PromiseMatchers {
  /** Judges what the promise resolves to. */
  resolves: AwaitedMatchers;
  /** Judges what the promise rejects with. */
  rejects: AwaitedMatchers;
}

/** Placeholders for use inside the value given to `toEqual` and its kin. */
export interface AsymmetricMatchers {
  /** Anything but `null` and `undefined`. */
  anything(): unknown;
  /** Any instance of the class, or primitive of that kind. */
  any(kind: Function): unknown;
  /** An array with at least these items. */
  arrayContaining(items: unknown[]): unknown;
  /** An array whose every item equals this one. */
  arrayOf(item: unknown): unknown;
  /** An object with at least these properties. */
  objectContaining(fields: object): unknown;
  /** A number equal to `digits` decimal places. */
  closeTo(expected: number, digits?: number): unknown;
  /** A string with this part. */
  stringContaining(part: string): unknown;
  /** A string that matches. */
  stringMatching(pattern: string | RegExp): unknown;
}
