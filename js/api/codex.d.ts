import type { AppInfo, Computer, CuaApp, WindowInfo } from "./desktop.js";
import type { Secret } from "./policy.js";
import type { Browser, Bytes, Point, Size, Tab, TabInfo, Timeout } from "./tabshell.js";
import type { Ax } from "./view.js";

/** The exports of "tabshell:browser-client". The globals are ready without them. */
export interface BrowserClient {
  /** Gives the agent or, with `globals`, puts `agent` and `display` on that object. */
  setupBrowserRuntime(options?: { globals?: object }): Promise<Agent | undefined>;
  /** The oldest form of the same. It fails if `backend` is not a browser of this session. */
  setupAtlasRuntime(options?: { globals?: object; backend?: string }): Promise<void>;
  /** Gives the globals that a kernel starts with. */
  createGlobals(): object;
}

/** The `agent` global. */
export interface Agent {
  /** The same as the `browser` global. */
  readonly browser: Browser;
  /** The browsers that the session can drive. */
  readonly browsers: Browsers;
  /** The manual. */
  readonly documentation: Documentation;
}

/** `agent.documentation`. */
export interface Documentation {
  /** The page on a topic, an interface or a member: "file-uploads", "Locator", "tab.goto". */
  get(topic: string): Promise<string>;
}

/** `type` is "iab" for the isolated browser, "extension" for the user's Chrome, and "cdp" for one attached by URL. */
export interface BrowserInfo { id: string; name: string; type: "iab" | "extension" | "cdp"; family?: string; profileName?: string; inUse: boolean }

/** `agent.browsers`. */
export interface Browsers {
  /** Describes each. */
  list(): Promise<BrowserInfo[]>;
  /** One, by its id, type or family. A person must approve one that is not yet in use. */
  get(id: string): Promise<Browser>;
  /** The one that the session was started with. */
  getDefault(): Promise<Browser>;
  /** The one in which the session has a tab on this address's origin, or else the default. */
  getForUrl(url: string): Promise<Browser>;
}

/** `tab.cua`. Points are CSS pixels of the viewport, as in `tab.screenshot()`. `keypress` or `keys` are held meanwhile. */
export interface Coordinates {
  /** Clicks, and waits for a navigation that this starts. `button`: 1 left, 2 middle, 3 right, 4 back, 5 forward. */
  click(options: Point & { button?: number; keypress?: string[] }): Promise<void>;
  /** Clicks twice. */
  double_click(options: Point & { keypress?: string[] }): Promise<void>;
  /** Moves the mouse. */
  move(options: Point & { keys?: string[] }): Promise<void>;
  /** Presses at the first point, passes through the rest, and lets go at the last. */
  drag(options: { path: Point[]; keys?: string[] }): Promise<void>;
  /** Turns the wheel over a point, by these many pixels. */
  scroll(options: Point & { scrollX?: number; scrollY?: number; keypress?: string[] }): Promise<void>;
  /** Presses one chord, such as `["CTRL", "A"]`. */
  keypress(options: { keys: string[] }): Promise<void>;
  /** Types into whatever has the focus. */
  type(options: { text: string | Secret }): Promise<void>;
  /** The same as `tab.screenshot()`. */
  get_visible_screenshot(): Promise<Bytes>;
  /** Saves the image, video or linked file at a point, and gives its path. */
  downloadMedia(options: Point & Timeout): Promise<string>;
}

export type BrowserCapabilities = { viewport: Viewport; visibility: Visibility };
export type TabCapabilities = { cdp: Cdp; pageAssets: PageAssets; webmcp: WebMcp };

/** `browser.capabilities` and `tab.capabilities`. */
export interface Capabilities<Offered> {
  /** Describes each. */
  list(): Promise<{ id: string; description: string }[]>;
  /** One, by its id. */
  get<Id extends keyof Offered>(id: Id): Promise<Offered[Id]>;
}

/** What every capability has. */
export interface Capability {
  /** Its page of the manual. */
  documentation(): Promise<string>;
}

/** `browser.capabilities.get("viewport")`. */
export interface Viewport extends Capability {
  /** Resizes every tab, now and later. */
  set(size: Size): Promise<void>;
  /** Goes back to 1280 by 720 or, for a tab of the user's, to the size of its window. */
  reset(): Promise<void>;
}

/** `browser.capabilities.get("visibility")`. */
export interface Visibility extends Capability {
  /** Whether the browser has a window. */
  get(): Promise<boolean>;
  /** States a wish. It changes nothing, and a notice says so if the browser is otherwise. */
  set(visible: boolean): Promise<void>;
}

/** A worker or a cross-site frame of the tab, by an event's `sessionId`; or any of its frames, by the frame's id. */
export type CdpTarget = { sessionId: string } | { targetId: string };
export interface CdpEvent { sequence: number; method: string; params: any; source: { tabId: number; sessionId: string } }

/** `tab.capabilities.get("cdp")`. */
export interface Cdp extends Capability {
  /** Sends one command, and gives its result. */
  send(method: string, params?: object, options?: Timeout & { target?: CdpTarget }): Promise<any>;
  /**
   * Up to `limit` (100; at most 1,000) events after a cursor, or from now. With a timeout, it waits so long for a first.
   * `truncated` means that some had already been dropped.
   */
  readEvents(
    options?: Timeout & { afterSequence?: number; limit?: number; methods?: string[]; target?: CdpTarget },
  ): Promise<{ cursor: number; events: CdpEvent[]; hasMore: boolean; truncated: boolean }>;
}

export type SavableKind = "font" | "image" | "stylesheet" | "video";
export interface Asset { id: string; name: string; url: string; kind: SavableKind | "script" | "other" }
export interface Inventory {
  id: string; pageUrl: string;
  assets: (Asset & { sources: { kind: "attribute" | "computedStyle" | "resource"; property?: string }[] })[];
  inlineSvgs: { id: string; name: string; markup: string }[];
  summary: { totalCount: number; inlineSvgCount: number; byKind: Record<string, number> };
}
export interface Bundle {
  directoryPath: string; manifestPath: string; assets: (Asset & { path: string; contentType: string | null })[];
  failures: { id: string; name: string; url: string; reason: string; contentType: null }[];
  summary: { requestedCount: number; downloadedCount: number; failedCount: number; elapsedMs: number };
}

/** `tab.capabilities.get("pageAssets")`. */
export interface PageAssets extends Capability {
  /** What the main document uses now: up to 2,000 files and 200 inline SVGs. */
  list(): Promise<Inventory>;
  /** Saves all of an inventory that can be saved, or the chosen part, in a new folder of the session's. */
  bundle(choice: { inventoryId: string; kinds?: SavableKind[]; assetIds?: string[] }): Promise<Bundle>;
}

/** `tab.capabilities.get("webmcp")`. */
export interface WebMcp extends Capability {
  /** The tools that the main document declares now. Fetch them again after a navigation. */
  fetchTools(): Promise<PageTools>;
}

/** A page's tools. Their descriptions and answers are the page's words. */
export interface PageTools {
  /** Each tool's name, description and input schema, as a line of JSON. */
  description(): string;
  /** Calls one. An answer that is JSON comes parsed. */
  call(name: string, input?: object, options?: Timeout): Promise<unknown>;
}

/** A read prints its result unless `emit` is false. */
export interface Emit { emit?: boolean }
export interface CuaState { apps: AppInfo[]; browsers: (BrowserInfo & { tabs: TabInfo[] })[]; errors: string[] }

/** The `cua` global. */
export interface Cua {
  /** The applications, and each browser with its tabs. `errors` says why the desktop could not be listed. */
  getState(options?: Emit): Promise<CuaState>;
  /** The same as `getState`. */
  initialize(): Promise<CuaState>;
  /** The browsers. */
  listBrowsers(options?: Emit): Promise<BrowserInfo[]>;
  /** Every tab of a browser. */
  listTabs(options?: Emit & { browser?: string }): Promise<(TabInfo & { browserId: string })[]>;
  /** A browser by its id or type, or the session's own. Prints this page of the manual. */
  getBrowser(options?: Emit & { id?: string; url?: string; extensionInstanceId?: string }): Promise<Browser>;
  /** Opens a tab, loads the address, and prints its state. */
  createBrowserTab(browserId: string, url?: string, options?: Emit & { visible?: boolean; sessionName?: string }): Promise<CuaTab>;
  /** Claims a tab by its id, its whole address, or a `mention` of its id, title or address, and prints its state. */
  getTab(tab: string | { url: string } | { mention: string }, options?: Emit & { browser?: string }): Promise<CuaTab>;
  /** Prints this page of the manual. */
  rewriteDocumentation(): Promise<void>;
  /** The desktop's applications: those with a window, the front one first, and then those that can be started. */
  listApps(options?: Emit): Promise<AppInfo[]>;
  /** The desktop's windows. */
  listWindows(options?: Emit): Promise<WindowInfo[]>;
  /** An application by its id or name, once it has a window; or one window, with its dialogs. */
  getApp(app: string | { windowId: number }, options?: Timeout): Promise<CuaApp>;
  /** The desktop itself. */
  readonly computer: Computer;
}

/** A tab from `cua`. It has the actions of `tab.ax` directly on it. */
export interface CuaTab extends Tab, Omit<Ax, "get" | "write"> {
  /** The same as `ax.get()`: the page as numbered lines. */
  getAXState(options?: Emit & { disableDiffing?: boolean }): Promise<string>;
  /** That, and a screenshot. */
  getAXStateAndScreenshot(options?: Emit & { disableDiffing?: boolean }): Promise<{ state: string; screenshot: Bytes }>;
  /** The same as `screenshot()`. */
  getScreenshot(options?: Emit): Promise<Bytes>;
}
