import type { APIRequestContext, CDPSession, HttpCredentials, ReplayOptions, Screencast, Tracing, Video } from "./contexts.js";
import type { Secret } from "./policy.js";
import type { Browser, Bytes, Point, Rect, Size, Timeout } from "./tabshell.js";
import type { PageView } from "./view.js";

/** A string matches any part of the text, in any case, unless `exact` is set. */
export type Text = string | RegExp;
export interface Exact { exact?: boolean }
/** A glob (`*` stays within a path segment, `**` crosses them), a RegExp, a `URLPattern` or a test. */
export type UrlPattern = string | RegExp | { test(url: string): boolean } | ((url: URL) => boolean);
export type LoadState = "commit" | "domcontentloaded" | "load" | "networkidle";
/** `waitUntil` is "load" by default. */
export interface NavigationOptions extends Timeout { waitUntil?: LoadState; referer?: string }
/** Sent to the page as text, so it cannot see the cell's variables: pass them as `arg`. */
export type PageFunction<Result> = string | ((arg: any) => Result | Promise<Result>);
/** A page function whose first parameter is the element or object. */
export type SubjectFunction<Result> = string | ((subject: any, arg: any) => Result | Promise<Result>);
/** `exposeFunctions` lets the page call the functions in `arg`, which run in the cell. */
export interface EvaluateOptions extends Timeout { exposeFunctions?: boolean }
/** `mode: "ai"` adds refs and frames. `depth` keeps that many levels below the top. `boxes` adds each element's box. */
export interface AriaOptions extends Timeout { mode?: "ai" | "default"; depth?: number; boxes?: boolean }
export type ElementState = "attached" | "detached" | "visible" | "hidden";
/** With `strict`, a selector that matches several elements is an error; without, the first is taken. */
export interface Strict extends Timeout { strict?: boolean }
/** `force` skips the waits for a visible, enabled, uncovered element. */
export interface ActionOptions extends Timeout { force?: boolean; noWaitAfter?: boolean }
export type Modifier = "Alt" | "Control" | "ControlOrMeta" | "Meta" | "Shift";
/** `position` is from the element's top left. `trial` does the waiting and no more. `scroll: "none"` never scrolls. */
export interface PointerOptions extends ActionOptions {
  position?: Point; modifiers?: Modifier[]; steps?: number; trial?: boolean; scroll?: "auto" | "none";
}
export interface Clicks { button?: "left" | "right" | "middle"; clickCount?: number; delay?: number }
export interface DragOptions extends ActionOptions { sourcePosition?: Point; targetPosition?: Point; steps?: number }
/** `delay` is milliseconds between keys. */
export interface KeyOptions extends Timeout { delay?: number }
/** A string is an option's value or its label. */
export type OptionChoice = string | { value?: string; label?: string; index?: number } | ElementHandle;
/** A path in a readable folder, or a file made in memory. */
export type Upload = string | URL | { name: string; mimeType?: string; buffer: Uint8Array | string };
export interface Narrowing { hasText?: Text; hasNotText?: Text; has?: Locator; hasNot?: Locator; visible?: boolean }
/** `name` is the accessible name. */
export interface RoleOptions extends Exact {
  name?: Text; description?: Text; level?: number; checked?: boolean; disabled?: boolean; expanded?: boolean;
  pressed?: boolean; selected?: boolean; includeHidden?: boolean;
}
/** `path` also saves the image. `labels` draws the refs of all controls, or those given. `mask` paints over elements. */
export interface ScreenshotOptions extends Timeout {
  fullPage?: boolean; clip?: Rect; path?: string; type?: "png" | "jpeg" | "webp"; quality?: number;
  scale?: "css" | "device"; omitBackground?: boolean; mask?: Locator[]; maskColor?: string; style?: string;
  animations?: "allow" | "disabled"; caret?: "hide" | "initial"; labels?: boolean | string[];
}
/** A length is a number of pixels, or a string in px, in, cm or mm. `format` is a paper such as "A4" or "Letter". */
export interface PdfOptions extends Timeout {
  path?: string; format?: string; width?: string | number; height?: string | number; landscape?: boolean;
  margin?: Partial<Record<"top" | "right" | "bottom" | "left", string | number>>; scale?: number; pageRanges?: string;
  printBackground?: boolean; displayHeaderFooter?: boolean; headerTemplate?: string; footerTemplate?: string;
  preferCSSPageSize?: boolean; tagged?: boolean; outline?: boolean;
}

/** Locator builders. They are synchronous and lazy: nothing is looked up until an action or a read. */
export interface Finders {
  /** By ARIA role and accessible name, as a snapshot shows them. */
  getByRole(role: string, options?: RoleOptions): Locator;
  /** A form control, by its label or `aria-label`. */
  getByLabel(text: Text, options?: Exact): Locator;
  /** The smallest element that holds the text. */
  getByText(text: Text, options?: Exact): Locator;
  /** A field, by its `placeholder`. */
  getByPlaceholder(text: Text, options?: Exact): Locator;
  /** An image, by its `alt`. */
  getByAltText(text: Text, options?: Exact): Locator;
  /** By the `title` attribute. */
  getByTitle(text: Text, options?: Exact): Locator;
  /** By the whole of `data-testid`, or of the attribute that `selectors.setTestIdAttribute` names. */
  getByTestId(id: Text): Locator;
  /** By CSS, which pierces open shadow roots, or by `xpath=`, `text=` or `role=`. */
  locator(selector: string | Locator, narrowing?: Narrowing): Locator;
  /** Goes inside an iframe, of any origin. Without a selector, into whichever frame the rest matches in. */
  frameLocator(selector?: string): FrameLocator;
}

/** What can be done to one element, and read from it. An action waits up to 5 s until a person could do it. */
export interface ElementActions {
  /** Scrolls to it and clicks, then waits for a navigation that the click starts. */
  click(options?: PointerOptions & Clicks): Promise<void>;
  /** Clicks twice. */
  dblclick(options?: PointerOptions & Clicks): Promise<void>;
  /** Moves the mouse over it. */
  hover(options?: PointerOptions): Promise<void>;
  /** Touches it. */
  tap(options?: PointerOptions): Promise<void>;
  /** Drops files, or text by its MIME type, on a drop zone. Fails if the page does not accept them. */
  drop(payload: { files?: Upload | Upload[]; data?: Record<string, string> }, options?: Timeout & { position?: Point }): Promise<void>;
  /** Drags it with the mouse onto another element. A notice says if nothing changed. */
  dragTo(destination: Locator, options?: DragOptions): Promise<void>;
  /** Replaces the text of a field, of a code or rich text editor, or of a row of code boxes; or sets a slider. */
  fill(value: string | Secret, options?: ActionOptions): Promise<void>;
  /** Empties a field. */
  clear(options?: ActionOptions): Promise<void>;
  /** Types key by key, keeping what is there. For fields that react to each key. */
  pressSequentially(text: string | Secret, options?: KeyOptions): Promise<void>;
  /** The same as `pressSequentially`. */
  type(text: string | Secret, options?: KeyOptions): Promise<void>;
  /** Focuses it and presses a key or a chord: "Enter", "ArrowDown", "Control+a". */
  press(key: string, options?: KeyOptions): Promise<void>;
  /** Makes a checkbox or radio button checked, and fails if it does not become so. */
  check(options?: PointerOptions): Promise<void>;
  /** Makes a checkbox unchecked. */
  uncheck(options?: PointerOptions): Promise<void>;
  /** `check` or `uncheck`. */
  setChecked(checked: boolean, options?: PointerOptions): Promise<void>;
  /** Chooses in a `<select>`, a combobox or a listbox, and gives the values now chosen. */
  selectOption(choice: OptionChoice | OptionChoice[] | null, options?: ActionOptions): Promise<string[]>;
  /** Gives files to an `<input type=file>`, even a hidden one. `[]` clears it. */
  setInputFiles(files: Upload | Upload[], options?: Timeout): Promise<void>;
  /** Gives it the focus. */
  focus(options?: Timeout): Promise<void>;
  /** Takes the focus from it. */
  blur(options?: Timeout): Promise<void>;
  /** Selects all its text. */
  selectText(options?: ActionOptions): Promise<void>;
  /** Fires a synthetic event at it, whether or not it is visible. */
  dispatchEvent(type: string, init?: object, options?: Timeout): Promise<void>;
  /** Brings it into view. Actions do this themselves. */
  scrollIntoViewIfNeeded(options?: Timeout): Promise<void>;
  /** Its text as rendered. */
  innerText(options?: Timeout): Promise<string>;
  /** All its text, hidden parts too. */
  textContent(options?: Timeout): Promise<string | null>;
  /** The markup inside it. */
  innerHTML(options?: Timeout): Promise<string>;
  /** The value of an input, textarea or select. */
  inputValue(options?: Timeout): Promise<string>;
  /** An attribute, or null if it has none. */
  getAttribute(name: string, options?: Timeout): Promise<string | null>;
  /** Whether it shows now. Does not wait. */
  isVisible(): Promise<boolean>;
  /** Whether it is missing or does not show now. Does not wait. */
  isHidden(): Promise<boolean>;
  /** Whether the checkbox or radio button is checked. */
  isChecked(options?: Timeout): Promise<boolean>;
  /** Whether it is not disabled. */
  isEnabled(options?: Timeout): Promise<boolean>;
  /** Whether it is disabled, natively or by `aria-disabled`. */
  isDisabled(options?: Timeout): Promise<boolean>;
  /** Whether it is enabled and not read-only. */
  isEditable(options?: Timeout): Promise<boolean>;
  /** Its box in the main frame's viewport, or null if it does not show. */
  boundingBox(options?: Timeout): Promise<Rect | null>;
  /** Its role tree as YAML. */
  ariaSnapshot(options?: AriaOptions): Promise<string>;
  /** The same tree as data. */
  ariaSnapshotJSON(options?: AriaOptions): Promise<any[]>;
  /** A PNG of it. */
  screenshot(options?: ScreenshotOptions): Promise<Bytes>;
}

/** A way to find elements, followed afresh at each use. Acting on one that matches several is an error. */
export interface Locator extends Finders, ElementActions {
  /** Keeps the matches that hold this text or element. */
  filter(narrowing: Narrowing): Locator;
  /** What both match. */
  and(other: Locator): Locator;
  /** What either matches. */
  or(other: Locator): Locator;
  /** The matches that show. */
  visible(): Locator;
  /** The matches inside each match of another. */
  within(outer: Locator): Locator;
  /** A locator for the same element by its test id, role or text. Printed, it is code to keep. */
  normalize(): Promise<Locator>;
  /** The first match. */
  first(): Locator;
  /** The last match. */
  last(): Locator;
  /** The match at this index, from 0; a negative one counts from the end. */
  nth(index: number): Locator;
  /** How many match now. Does not wait. */
  count(): Promise<number>;
  /** A locator for each match there is now. */
  all(): Promise<Locator[]>;
  /** The rendered text of every match. */
  allInnerTexts(): Promise<string[]>;
  /** The `textContent` of every match. */
  allTextContents(): Promise<string[]>;
  /** Waits for a state, "visible" by default. */
  waitFor(options?: ElementState | (Timeout & { state?: ElementState })): Promise<void>;
  /** Waits until a function in the page returns something truthy for the element. */
  waitForFunction(code: SubjectFunction<unknown>, arg?: unknown, options?: Timeout): Promise<void>;
  /** Draws a box over each element that matches now. `style` is CSS for the boxes. */
  highlight(options?: { style?: string | Record<string, string | number> }): Promise<Disposable>;
  /** Takes those boxes away. */
  hideHighlight(): Promise<void>;
  /** Runs a function in the page on the element. */
  evaluate<Result>(code: SubjectFunction<Result>, arg?: unknown, options?: EvaluateOptions): Promise<Result>;
  /** Runs a function in the page on the array of all matches: the quick way to read a table. */
  evaluateAll<Result>(code: SubjectFunction<Result>, arg?: unknown, options?: Timeout): Promise<Result>;
  /** As `evaluate`, but the result stays in the page. */
  evaluateHandle(code: SubjectFunction<unknown>, arg?: unknown, options?: Timeout): Promise<JSHandle>;
  /** Saves the image, video or linked file, up to 128 MiB, in the session's folder, and gives its path. */
  downloadMedia(options?: Timeout): Promise<string>;
  /** Pins the element that matches now. */
  elementHandle(options?: Timeout): Promise<ElementHandle>;
  /** Pins every match. */
  elementHandles(): Promise<ElementHandle[]>;
  /** Goes inside this iframe. */
  contentFrame(): FrameLocator;
  /** The same locator, called this in messages. */
  describe(description: string): Locator;
  /** What `describe` was given. */
  description(): string | null;
  /** The page that it searches. */
  page(): Page;
}

/** Finds elements inside an iframe. */
export interface FrameLocator extends Finders {
  /** The iframe element itself. */
  owner(): Locator;
  /** The first of the iframes that match. */
  first(): FrameLocator;
  /** The last of them. */
  last(): FrameLocator;
  /** The one at this index. */
  nth(index: number): FrameLocator;
}

/** Older calls that look an element up by a selector. Prefer locators. */
export interface Queries {
  /** The first match now, or null. */
  $(selector: string, options?: Strict): Promise<ElementHandle | null>;
  /** Every match now. */
  $$(selector: string): Promise<ElementHandle[]>;
  /** Runs a function on the first match, without waiting for one. */
  $eval<Result>(selector: string, code: SubjectFunction<Result>, arg?: unknown, options?: Strict): Promise<Result>;
  /** Runs a function on the array of matches. */
  $$eval<Result>(selector: string, code: SubjectFunction<Result>, arg?: unknown): Promise<Result>;
  /** Waits for a state, "visible" by default. */
  waitForSelector(selector: string, options?: Strict & { state?: ElementState }): Promise<ElementHandle | null>;
}

/** The element actions, each with a selector before its own arguments. They take the first match unless `strict`. */
export interface SelectorActions {
  click(selector: string, options?: PointerOptions & Clicks & Strict): Promise<void>;
  dblclick(selector: string, options?: PointerOptions & Clicks & Strict): Promise<void>;
  hover(selector: string, options?: PointerOptions & Strict): Promise<void>;
  tap(selector: string, options?: PointerOptions & Strict): Promise<void>;
  dragAndDrop(source: string, destination: string, options?: DragOptions & Strict): Promise<void>;
  fill(selector: string, value: string | Secret, options?: ActionOptions & Strict): Promise<void>;
  clear(selector: string, options?: ActionOptions & Strict): Promise<void>;
  pressSequentially(selector: string, text: string | Secret, options?: KeyOptions & Strict): Promise<void>;
  type(selector: string, text: string | Secret, options?: KeyOptions & Strict): Promise<void>;
  press(selector: string, key: string, options?: KeyOptions & Strict): Promise<void>;
  check(selector: string, options?: PointerOptions & Strict): Promise<void>;
  uncheck(selector: string, options?: PointerOptions & Strict): Promise<void>;
  setChecked(selector: string, checked: boolean, options?: PointerOptions & Strict): Promise<void>;
  selectOption(selector: string, choice: OptionChoice | OptionChoice[] | null, options?: Strict): Promise<string[]>;
  setInputFiles(selector: string, files: Upload | Upload[], options?: Strict): Promise<void>;
  focus(selector: string, options?: Strict): Promise<void>;
  blur(selector: string, options?: Strict): Promise<void>;
  selectText(selector: string, options?: ActionOptions & Strict): Promise<void>;
  dispatchEvent(selector: string, type: string, init?: object, options?: Strict): Promise<void>;
  scrollIntoViewIfNeeded(selector: string, options?: Strict): Promise<void>;
  innerText(selector: string, options?: Strict): Promise<string>;
  textContent(selector: string, options?: Strict): Promise<string | null>;
  innerHTML(selector: string, options?: Strict): Promise<string>;
  inputValue(selector: string, options?: Strict): Promise<string>;
  getAttribute(selector: string, name: string, options?: Strict): Promise<string | null>;
  isVisible(selector: string, options?: Strict): Promise<boolean>;
  isHidden(selector: string, options?: Strict): Promise<boolean>;
  isChecked(selector: string, options?: Strict): Promise<boolean>;
  isEnabled(selector: string, options?: Strict): Promise<boolean>;
  isDisabled(selector: string, options?: Strict): Promise<boolean>;
  isEditable(selector: string, options?: Strict): Promise<boolean>;
  boundingBox(selector: string, options?: Strict): Promise<Rect | null>;
}

export type ScriptSource = Function | string | { path?: string; content?: string };
export interface Tag { url?: string; path?: string; content?: string; type?: string }

/** What a page and each of its frames can do with their document. */
export interface DocumentCalls {
  /** The address. Synchronous, unlike `tab.url()`. */
  url(): string;
  /** The title. */
  title(): Promise<string>;
  /** Loads an address. An HTTP error status does not throw: look at the response. */
  goto(url: string | URL, options?: NavigationOptions): Promise<Response | null>;
  /** The whole HTML, which is often huge. */
  content(options?: { includeShadow?: boolean }): Promise<string>;
  /** Replaces the document. */
  setContent(html: string, options?: NavigationOptions): Promise<void>;
  /** Runs a function or an expression in the page, and brings back its value. */
  evaluate<Result>(code: PageFunction<Result>, arg?: unknown, options?: EvaluateOptions): Promise<Result>;
  /** As `evaluate`, but the result stays in the page. */
  evaluateHandle(code: PageFunction<unknown>, arg?: unknown, options?: EvaluateOptions): Promise<JSHandle>;
  /** Adds a `<script>` and waits for it to load. */
  addScriptTag(tag: Tag): Promise<ElementHandle>;
  /** Adds a style sheet and waits for it to load. */
  addStyleTag(tag: Tag): Promise<ElementHandle>;
  /** Waits until the document has reached a state, "load" by default. */
  waitForLoadState(state?: LoadState | (Timeout & { state?: LoadState }), options?: Timeout): Promise<void>;
  /** Waits until the address matches, as it may already. */
  waitForURL(url: UrlPattern, options?: NavigationOptions): Promise<void>;
  /** Waits for the next navigation. Call it before the action that causes one. */
  waitForNavigation(options?: NavigationOptions & { url?: UrlPattern }): Promise<Response | null>;
  /** Waits until a function in the page returns something truthy. */
  waitForFunction(
    code: PageFunction<unknown>, arg?: unknown, options?: Timeout & { polling?: number | "raf" },
  ): Promise<JSHandle>;
  /** The tools that the document declares. */
  readonly webmcp: FrameTools;
  /** Sleeps. Waiting for an element or an address is quicker and surer. */
  waitForTimeout(milliseconds: number): Promise<void>;
}

/** One document of a page: the main one, or an iframe's. */
export interface Frame extends Finders, DocumentCalls, Queries, SelectorActions {
  /** The page that it is in. */
  page(): Page;
  /** Its `name` attribute. */
  name(): string;
  /** The frame around it; null for the main frame. */
  parentFrame(): Frame | null;
  /** The frames directly inside it. */
  childFrames(): Frame[];
  /** Whether it has left the page. */
  isDetached(): boolean;
  /** Its iframe element. */
  frameElement(): Promise<ElementHandle>;
}

export type Behavior = "wait" | "ignoreErrors" | "default";

/** Listening for events. Listeners outlast their cell, unless it is cancelled. */
export interface Listening<Events> {
  /** Calls the listener at each such event. */
  on<Name extends keyof Events>(event: Name, listener: (value: Events[Name]) => unknown): this;
  /** Calls it at the next one only. */
  once<Name extends keyof Events>(event: Name, listener: (value: Events[Name]) => unknown): this;
  /** Removes a listener. */
  off(event: keyof Events, listener: Function): this;
  /** Waits for an event. Call it before the action that causes one, and await it afterwards. */
  waitForEvent<Name extends keyof Events>(
    event: Name,
    options?: ((value: Events[Name]) => unknown) | (Timeout & { predicate?: (value: Events[Name]) => unknown }),
  ): Promise<Events[Name]>;
  /** The same as `on`. */
  addListener: this["on"];
  /** The same as `on`. */
  prependListener: this["on"];
  /** The same as `off`. */
  removeListener: this["off"];
  /** Removes the listeners of one event, or of all. */
  removeAllListeners(event?: keyof Events): this;
  /** The same, and waits for those that are running, or ignores their errors. */
  removeAllListeners(event: keyof Events | undefined, options: { behavior?: Behavior }): Promise<void>;
  /** How many listeners an event has. */
  listenerCount(event: keyof Events): number;
}

/** Settings that a page has for itself, and the context for every page. */
export interface PageSettings {
  /** Puts matching requests to a handler, which must fulfill, continue, abort or fall back. The newest goes first. */
  route(url: UrlPattern, handler: (route: Route, request: Request) => unknown, options?: { times?: number }): Promise<Disposable>;
  /** Answers requests from a HAR, or a zip file that holds one. */
  routeFromHAR(path: string, options?: ReplayOptions): Promise<void>;
  /** Removes a pattern's handler, or all of its handlers. */
  unroute(url: UrlPattern, handler?: Function): Promise<void>;
  /** Removes every handler, those of WebSockets too. */
  unrouteAll(options?: { behavior?: Behavior }): Promise<void>;
  /** Puts each matching WebSocket that a page opens from now on to a handler, in place of its server. */
  routeWebSocket(url: UrlPattern, handler: (route: WebSocketRoute) => unknown): Promise<void>;
  /** The time and timers of all the context's pages. */
  readonly clock: Clock;
  /** Runs a script in each new document, before the page's own. */
  addInitScript(script: ScriptSource, arg?: unknown, options?: { exposeFunctions?: boolean }): Promise<Disposable>;
  /** Lets the page call a function of the cell's, as `await window[name](...)`. */
  exposeFunction(name: string, callback: Function): Promise<Disposable>;
  /** As `exposeFunction`, with `{ page, frame, context }` before the page's arguments. */
  exposeBinding(name: string, callback: Function): Promise<Disposable>;
  /** Calls a server with the context's cookies. */
  readonly request: APIRequestContext;
  /** Sends these headers with every request. */
  setExtraHTTPHeaders(headers: Record<string, string>): Promise<void>;
  /** The milliseconds for calls that name no timeout. */
  setDefaultTimeout(timeout: number): void;
  /** The same, for navigations alone. */
  setDefaultNavigationTimeout(timeout: number): void;
}

/** Each event of a page, and what it carries. */
export type PageEvents = {
  popup: Page; dialog: Dialog; download: Download; filechooser: FileChooser; console: ConsoleMessage; pageerror: Error;
  request: Request; response: Response; requestfinished: Request; requestfailed: Request;
  domcontentloaded: Page; load: Page; close: Page; crash: Page; dialogclosed: Dialog; websocket: PageSocket; worker: Worker;
  frameattached: Frame; framenavigated: Frame; framedetached: Frame;
};

/** `tab.playwright`: Playwright's Page. */
export interface Page extends Finders, DocumentCalls, Listening<PageEvents>, PageSettings, PageView, Queries, SelectorActions {
  /** Keys, sent to whatever has the focus. */
  readonly keyboard: Keyboard;
  /** The mouse, by viewport coordinates. */
  readonly mouse: Mouse;
  /** Touches, by viewport coordinates. */
  readonly touchscreen: Touchscreen;
  /** The main frame's local storage. */
  readonly localStorage: WebStorage;
  /** Its session storage. */
  readonly sessionStorage: WebStorage;
  /** The element that has this ref in a snapshot. The same as `tab.ref()`. */
  getByRef(ref: string): Locator;
  /** Waits until a person clicks an element, and gives a locator for it. The page does not get the click. */
  pickLocator(): Promise<Locator>;
  /** Makes `pickLocator` fail now. */
  cancelPickLocator(): Promise<void>;
  /** Takes away every `locator.highlight()`. */
  hideHighlight(): Promise<void>;
  /** Its dedicated workers. */
  workers(): Worker[];
  /** Its video, if its context has `recordVideo`. */
  video(): Video | null;
  /** Records a video of it. */
  readonly screencast: Screencast;
  /** Has the page collect its garbage. Chrome refuses this to the extension. */
  requestGC(): Promise<void>;
  /** Loads the page again. */
  reload(options?: NavigationOptions): Promise<Response | null>;
  /** Goes one step back in history. */
  goBack(options?: NavigationOptions): Promise<Response | null>;
  /** Goes one step forward. */
  goForward(options?: NavigationOptions): Promise<Response | null>;
  /** Runs the action, waits for the navigation that it causes, and gives the action's result. */
  expectNavigation<Result>(
    action: () => Promise<Result>, options?: NavigationOptions & { url?: UrlPattern },
  ): Promise<Result>;
  /** Waits for a request. Call it before the action that causes one. */
  waitForRequest(match: string | RegExp | ((request: Request) => unknown), options?: Timeout): Promise<Request>;
  /** Waits for a response. Call it before the action that causes one. */
  waitForResponse(match: string | RegExp | ((response: Response) => unknown), options?: Timeout): Promise<Response>;
  /** Runs the handler whenever this overlay shows before an action, as for a cookie banner. */
  addLocatorHandler(
    overlay: Locator, handler: (overlay: Locator) => unknown, options?: { times?: number; noWaitAfter?: boolean },
  ): Promise<void>;
  /** Removes that overlay's handlers. */
  removeLocatorHandler(overlay: Locator): Promise<void>;
  /** The newest 200 console messages, without their `args`. By default, those since the last navigation. */
  consoleMessages(options?: { filter?: "all" | "since-navigation" }): Promise<ConsoleMessage[]>;
  /** The same, for uncaught errors. Their stacks go through source maps. */
  pageErrors(options?: { filter?: "all" | "since-navigation" }): Promise<Error[]>;
  /** Empties `consoleMessages()`. `tab.dev.logs()` keeps them. */
  clearConsoleMessages(): Promise<void>;
  /** Empties `pageErrors()`. */
  clearPageErrors(): Promise<void>;
  /** The newest 100 requests. */
  requests(): Promise<Request[]>;
  /** The whole role tree as YAML, frames included, with no refs and no bound on its size. */
  domSnapshot(options?: Timeout): Promise<string>;
  /** The same without frames. */
  ariaSnapshot(options?: AriaOptions): Promise<string>;
  /** That tree as data. */
  ariaSnapshotJSON(options?: AriaOptions): Promise<any[]>;
  /** A PNG of the viewport. */
  screenshot(options?: ScreenshotOptions): Promise<Bytes>;
  /** Prints the page to a PDF. */
  pdf(options?: PdfOptions): Promise<Bytes>;
  /** The viewport's size in CSS pixels. */
  viewportSize(): Size | null;
  /** Resizes this tab's viewport. */
  setViewportSize(size: Size & { deviceScaleFactor?: number }): Promise<void>;
  /** Changes what media queries see. Null undoes a setting. */
  emulateMedia(options?: {
    media?: "screen" | "print" | null; colorScheme?: "light" | "dark" | "no-preference" | null;
    reducedMotion?: "reduce" | "no-preference" | null; forcedColors?: "active" | "none" | null;
    contrast?: "more" | "no-preference" | null;
  }): Promise<void>;
  /** The top document. */
  mainFrame(): Frame;
  /** Every frame, the main one first. */
  frames(): Frame[];
  /** A frame, by its name or address. */
  frame(selector: string | { name?: string; url?: UrlPattern }): Frame | null;
  /** What it shares with other tabs: cookies, storage, permissions. */
  context(): Context;
  /** The page that opened this pop-up. */
  opener(): Promise<Page | null>;
  /** Changes nothing: every tab already behaves as if it were in front. */
  bringToFront(): Promise<void>;
  /** Closes the tab. With `runBeforeUnload` the page may first ask, by a dialog. */
  close(options?: { runBeforeUnload?: boolean; reason?: string }): Promise<void>;
  /** Whether the tab is closed or released. */
  isClosed(): boolean;
}

/** `expires` is in seconds since 1970, and -1 for a session cookie. A new cookie needs `url`, or `domain` and `path`. */
export interface Cookie {
  name: string; value: string; url?: string; domain?: string; path?: string; expires?: number;
  httpOnly?: boolean; secure?: boolean; sameSite?: "Strict" | "Lax" | "None";
  partitionKey?: string | { topLevelSite: string; hasCrossSiteAncestor: boolean };
}
export interface StorageState {
  cookies: Cookie[]; origins: { origin: string; localStorage: { name: string; value: string }[]; indexedDB?: object[] }[];
}
/** Each event of the context, and what it carries. */
export type ContextEvents = {
  page: Page; pageload: Page; pageclose: Page; close: Context; download: Download;
  frameattached: Frame; framenavigated: Frame; framedetached: Frame;
  weberror: { page(): Page; error(): Error; location(): { url: string; line: number; column: number } };
  dialog: Dialog; console: ConsoleMessage;
  request: Request; response: Response; requestfinished: Request; requestfailed: Request;
};

/** `tab.playwright.context()`: tabs that share cookies, storage and settings. */
export interface Context extends Listening<ContextEvents>, PageSettings {
  /** Records its traffic as a HAR. */
  readonly tracing: Tracing;
  /** The browser that it is in. */
  browser(): Browser;
  /** Saves its HARs and closes it. The session's own context only loses its tabs. */
  close(options?: { reason?: string }): Promise<void>;
  /** Whether it has been closed. */
  isClosed(): boolean;
  /** Always empty. */
  backgroundPages(): Page[];
  /** Speaks the DevTools protocol with a page, or a frame of another site. */
  newCDPSession(target: Page | Frame): Promise<CDPSession>;
  /** Replaces the answers to servers that ask for HTTP authentication. */
  setHTTPCredentials(credentials: HttpCredentials | HttpCredentials[] | null): Promise<void>;
  /** The pages of its tabs. */
  pages(): Page[];
  /** Opens a blank tab, and gives its page. */
  newPage(): Promise<Page>;
  /** All cookies, or those that would be sent to these addresses. */
  cookies(urls?: string | string[]): Promise<Cookie[]>;
  /** Sets cookies. */
  addCookies(cookies: Cookie[]): Promise<void>;
  /** Removes all cookies, or those that match. */
  clearCookies(filter?: { name?: Text; domain?: Text; path?: Text }): Promise<void>;
  /** The cookies and local storage, which hold the logins. `path` also saves them. */
  storageState(options?: { path?: string; indexedDB?: boolean }): Promise<StorageState>;
  /** Replaces the cookies and storage with a saved state, or the file of one. */
  setStorageState(state: string | Partial<StorageState>): Promise<void>;
  /** Grants permissions such as "geolocation" or "notifications". */
  grantPermissions(names: string[], options?: { origin?: string }): Promise<void>;
  /** Takes them all back. */
  clearPermissions(): Promise<void>;
  /** Sets the position that pages are told. */
  setGeolocation(position: { latitude: number; longitude: number; accuracy?: number } | null): Promise<void>;
  /** Cuts or restores the network. */
  setOffline(offline: boolean): Promise<void>;
}

/** Keys are named as in `KeyboardEvent.key` or `.code`: "Enter", "a", "ArrowLeft", "KeyA". */
export interface Keyboard {
  /** Presses and releases a key or a chord such as "Shift+Tab". */
  press(key: string, options?: { delay?: number }): Promise<void>;
  /** Types key by key. */
  type(text: string | Secret, options?: { delay?: number }): Promise<void>;
  /** Inserts text with no key events. */
  insertText(text: string | Secret): Promise<void>;
  /** Holds a key. */
  down(key: string): Promise<void>;
  /** Releases it. */
  up(key: string): Promise<void>;
}

/** Coordinates are CSS pixels from the viewport's top left. Nothing is waited for. */
export interface Mouse {
  /** Moves there and clicks. */
  click(x: number, y: number, options?: Clicks): Promise<void>;
  /** Moves there and clicks twice. */
  dblclick(x: number, y: number, options?: Clicks): Promise<void>;
  /** Moves there, in `steps` events. */
  move(x: number, y: number, options?: { steps?: number }): Promise<void>;
  /** Holds a button. */
  down(options?: Clicks): Promise<void>;
  /** Releases it. */
  up(options?: Clicks): Promise<void>;
  /** Scrolls what is under the mouse by these distances. */
  wheel(deltaX: number, deltaY: number): Promise<void>;
}

/** Touch input. */
export interface Touchscreen {
  /** Touches a point of the viewport. */
  tap(x: number, y: number): Promise<void>;
}

/** A value that stays in the page. It can be passed as `arg`, and dies with its document. */
export interface JSHandle {
  /** Runs a function in the page on the value. */
  evaluate<Result>(code: SubjectFunction<Result>, arg?: unknown): Promise<Result>;
  /** As `evaluate`, but the result stays in the page. */
  evaluateHandle(code: SubjectFunction<unknown>, arg?: unknown): Promise<JSHandle>;
  /** A copy of the value. */
  jsonValue(): Promise<any>;
  /** One of its properties. */
  getProperty(name: string): Promise<JSHandle>;
  /** Its own enumerable properties. */
  getProperties(): Promise<Map<string, JSHandle>>;
  /** Itself if it is an element, or null. */
  asElement(): ElementHandle | null;
  /** Lets the page forget the value. */
  dispose(): Promise<void>;
}

/** One particular element. Unlike a locator, it fails once the page has replaced that element. */
export interface ElementHandle extends JSHandle, ElementActions, Queries {
  /** The frame that it is in. */
  ownerFrame(): Promise<Frame>;
  /** The frame inside this iframe. */
  contentFrame(): Promise<Frame | null>;
  /** Waits for a state. */
  waitForElementState(
    state: "visible" | "hidden" | "stable" | "enabled" | "disabled" | "editable", options?: Timeout,
  ): Promise<void>;
}

/** An alert, confirm, prompt or beforeunload dialog, as the "dialog" event gives it. The page stops until it is answered. */
export interface Dialog {
  /** Its kind. */
  type(): "alert" | "confirm" | "prompt" | "beforeunload";
  /** Its text. */
  message(): string;
  /** What a prompt's field starts with. */
  defaultValue(): string;
  /** Presses OK, with this text for a prompt. */
  accept(text?: string): Promise<void>;
  /** Presses Cancel. */
  dismiss(): Promise<void>;
  /** The page that opened it. */
  page(): Page;
}

/** A file that the browser is saving into the session's folder, which ends with the session. */
export interface Download {
  /** Waits until it is whole, and gives its path. */
  path(options?: Timeout): Promise<string>;
  /** Waits until it is whole, and copies it to a writable path. */
  saveAs(path: string): Promise<void>;
  /** The file as a stream of Node's, once it is whole. */
  createReadStream(): Promise<AsyncIterable<Uint8Array>>;
  /** The name that the site gave it. */
  suggestedFilename(): string;
  /** Where it came from. */
  url(): string;
  /** Waits until it ends, and gives why it failed, or null. */
  failure(): Promise<string | null>;
  /** Stops it. */
  cancel(): Promise<void>;
  /** Removes the file. */
  delete(): Promise<void>;
  /** The page that started it. */
  page(): Page;
}

/** A page's request for files, as the "filechooser" event gives it. */
export interface FileChooser {
  /** Answers it. */
  setFiles(files: Upload | Upload[], options?: Timeout): Promise<void>;
  /** Whether it takes several. */
  isMultiple(): boolean;
  /** Its input element. */
  element(): ElementHandle;
  /** The page that asked. */
  page(): Page;
}

/** One call of the page's `console`. */
export interface ConsoleMessage {
  /** Such as "log", "warning" or "error". */
  type(): string;
  /** Its arguments as one text. */
  text(): string;
  /** Its arguments themselves. */
  args(): JSHandle[];
  /** Where it was called, counting from 0. */
  location(): { url: string; lineNumber: number; columnNumber: number };
  /** Milliseconds since 1970. */
  timestamp(): number;
  /** The worker that logged it, if one did. */
  worker(): Worker | null;
  /** The page that logged it. */
  page(): Page;
}

/** The headers of a request or a response. */
export interface HasHeaders {
  /** Names in lower case, without the cookie headers. */
  headers(): Record<string, string>;
  /** Names in lower case, as they were on the wire. */
  allHeaders(): Promise<Record<string, string>>;
  /** Each header by itself, repeats too. */
  headersArray(): Promise<{ name: string; value: string }[]>;
  /** One header, or null. */
  headerValue(name: string): Promise<string | null>;
}

/** A request that a page made. Each redirect is a new one. */
export interface Request extends HasHeaders {
  /** Its address. */
  url(): string;
  /** Such as "GET". */
  method(): string;
  /** Such as "document", "fetch", "xhr" or "image". */
  resourceType(): string;
  /** Its body as text. */
  postData(): string | null;
  /** Its body as bytes. */
  postDataBuffer(): Bytes | null;
  /** Its JSON or form body, parsed. */
  postDataJSON(): any;
  /** Waits for its response; null if it failed. */
  response(): Promise<Response | null>;
  /** Its response, if that has come. */
  existingResponse(): Response | null;
  /** Why it failed, if it has. */
  failure(): { errorText: string } | null;
  /** Whether it loads a frame's document. */
  isNavigationRequest(): boolean;
  /** The request that was redirected to this one. */
  redirectedFrom(): Request | null;
  /** The request that this one was redirected to. */
  redirectedTo(): Request | null;
  /** The frame that made it. */
  frame(): Frame;
  /** Always null: a service worker's own requests are not reported. */
  serviceWorker(): null;
  /** Milliseconds from `startTime` to each stage, such as `responseStart` and `responseEnd`; -1 if unknown. */
  timing(): Record<string, number>;
  /** Waits until it ends, and gives its sizes in bytes. */
  sizes(): Promise<Record<`${"request" | "response"}${"Body" | "Headers"}Size`, number>>;
}

/** A status, headers and a body. */
export interface Answer extends HasHeaders {
  /** Its address. */
  url(): string;
  /** Such as 200. */
  status(): number;
  /** Such as "OK". */
  statusText(): string;
  /** Whether the status is from 200 to 299. */
  ok(): boolean;
  /** The body, parsed. */
  json(): Promise<any>;
  /** The body as text. */
  text(): Promise<string>;
  /** The body as bytes. */
  body(): Promise<Bytes>;
}

/** What `page.request` and `route.fetch()` give. Its `headersArray()` needs no `await`. */
export interface FetchedResponse extends Answer {
  /** Where it came from, if that is known. */
  serverAddr(): Promise<{ ipAddress: string; port: number } | null>;
  /** Its `startTime`, and the milliseconds to `responseEnd`. Any stage that is unknown is -1. */
  timing(): Record<string, number>;
  /** Lets go of its body. */
  dispose(): Promise<void>;
}

/** A response that a page got. Read its body before the page navigates away. */
export interface Response extends Answer {
  /** What it answers. */
  request(): Request;
  /** The frame that asked. */
  frame(): Frame;
  /** Every value of one header. */
  headerValues(name: string): Promise<string[]>;
  /** Waits until the body has arrived, and gives the failure if it did not. */
  finished(): Promise<Error | null>;
  /** Whether a service worker gave it. */
  fromServiceWorker(): boolean;
  /** Where it came from. */
  serverAddr(): Promise<{ ipAddress: string; port: number } | null>;
  /** Its certificate and TLS version, or null. Times are in seconds since 1970. */
  securityDetails(): Promise<{ issuer: string; subjectName: string; protocol: string; validFrom: number; validTo: number } | null>;
  /** Such as "HTTP/1.1". */
  httpVersion(): Promise<string>;
}

export interface RequestChanges { url?: string; method?: string; headers?: Record<string, string>; postData?: unknown }

/** A request that is held for a handler of `route()`. */
export interface Route {
  /** The request. */
  request(): Request;
  /** Answers it without the server. */
  fulfill(response?: {
    status?: number; headers?: Record<string, string>; contentType?: string; body?: string | Uint8Array; json?: unknown;
    path?: string; response?: Answer;
  }): Promise<void>;
  /** Sends it on. */
  continue(changes?: RequestChanges): Promise<void>;
  /** Leaves it to the next handler. */
  fallback(changes?: RequestChanges): Promise<void>;
  /** Fails it, for a reason such as "failed" or "timedout". */
  abort(reason?: string): Promise<void>;
  /** Gets the server's answer, to change and then `fulfill` with. */
  fetch(changes?: RequestChanges): Promise<FetchedResponse>;
}

/** What a call has set up. It also works with `await using`. */
export interface Disposable {
  /** Takes it back. */
  dispose(): Promise<void>;
}

/** A date, its text, or milliseconds since 1970. */
export type Time = Date | string | number;
/** Milliseconds, or "ss", "mm:ss" or "hh:mm:ss". */
export type Duration = number | string;

/** `page.clock`: replaces `Date`, timers, animation frames and `performance.now()` in all the context's pages. */
export interface Clock {
  /** Starts the clock, at the present by default. It then runs by itself. */
  install(options?: { time?: Time }): Promise<void>;
  /** Jumps to a later time, and stops there. */
  pauseAt(time: Time): Promise<void>;
  /** Lets it run again. */
  resume(): Promise<void>;
  /** Moves it on, firing every timer on the way. */
  runFor(length: Duration): Promise<void>;
  /** Jumps ahead, firing each timer that is due once. */
  fastForward(length: Duration): Promise<void>;
  /** Makes the date stand still, while timers go on. */
  setFixedTime(time: Time): Promise<void>;
  /** Changes the date, and fires no timer. */
  setSystemTime(time: Time): Promise<void>;
  /** Goes back to the real time. */
  uninstall(): Promise<void>;
}

/** Each event of a WebSocket, and what it carries. */
export type SocketEvents = {
  framesent: { payload: string | Bytes }; framereceived: { payload: string | Bytes }; socketerror: string; close: PageSocket;
};

/** A page's WebSocket, as the "websocket" event gives it. */
export interface PageSocket extends Listening<SocketEvents> {
  /** Its address. */
  url(): string;
  /** Whether it has closed. */
  isClosed(): boolean;
}

/** The page's end of a routed WebSocket, or the server's. What has no handler is passed to the other end. */
export interface WebSocketRoute {
  /** The address that the page asked for. */
  url(): string;
  /** The subprotocols that it asked for. */
  protocols(): string[];
  /** Sends a message to this end. */
  send(message: string | Uint8Array): void;
  /** Takes the messages from this end. */
  onMessage(handler: (message: string | Bytes) => unknown): void;
  /** Takes this end's closing. */
  onClose(handler: (code: number | undefined, reason: string | undefined) => unknown): void;
  /** Closes this end. */
  close(options?: { code?: number; reason?: string }): Promise<void>;
  /** Opens the real socket, and gives the server's end. */
  connectToServer(): WebSocketRoute;
}

/** Each event of a worker, and what it carries. */
export type WorkerEvents = { console: ConsoleMessage; close: Worker };

/** A page's dedicated worker. */
export interface Worker extends Listening<WorkerEvents> {
  /** Its script's address. */
  url(): string;
  /** Runs a function or an expression in it, and brings back its value. */
  evaluate<Result>(code: PageFunction<Result>, arg?: unknown, options?: Timeout): Promise<Result>;
  /** As `evaluate`, but the result stays in the worker. */
  evaluateHandle(code: PageFunction<unknown>, arg?: unknown, options?: Timeout): Promise<JSHandle>;
}

/** `page.localStorage` or `page.sessionStorage`. It needs the `evaluate` permission. */
export interface WebStorage {
  /** Every item. */
  items(): Promise<{ name: string; value: string }[]>;
  /** One value, or null. */
  getItem(name: string): Promise<string | null>;
  /** Sets one. */
  setItem(name: string, value: string): Promise<void>;
  /** Removes one. */
  removeItem(name: string): Promise<void>;
  /** Removes all. */
  clear(): Promise<void>;
}

/** `page.webmcp`: the tools that a document declares through WebMCP. */
export interface FrameTools {
  /** Those that there are now. */
  tools(options?: Timeout): Promise<{ name: string; description: string; inputSchema?: unknown; annotations?: object }[]>;
  /** Calls one, and gives its answer. */
  callTool(name: string, input?: unknown, options?: Timeout): Promise<any>;
}

/** The `selectors` global. */
export interface Selectors {
  /** Names the attribute that `getByTestId` reads, or several with commas between. */
  setTestIdAttribute(name: string): void;
  /** Makes `name=text` a selector. The script gives `{ queryAll(root, text) }`; `contentScript` keeps it from the page's. */
  register(name: string, script: ScriptSource, options?: { contentScript?: boolean }): Promise<void>;
}
