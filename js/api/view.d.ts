import type { Locator } from "./playwright.js";
import type { Bytes, Point, Rect, Timeout } from "./tabshell.js";

/** How to look at a tab, and act on what was seen. */
export interface TabView {
  /** The page as short text, through all frames, with refs such as e12. If it is cut, its last line gives the call for more. */
  snapshot(options?: SnapshotOptions): Promise<string>;
  /** The Locator for a ref from a snapshot. It reaches the same item, or fails as stale: then take a new snapshot. */
  ref(id: string | number): Locator;
  /** The page or a part of it as Markdown, text or HTML: for reading an article or a table. */
  readonly content: Content;
  /** Codex's view of the controls on screen, and actions on them by `node_id`. */
  readonly dom_cua: NodeInput;
  /** Codex's numbered accessibility tree, and actions by index. Index 12 is the ref e12. */
  readonly ax: Ax;
}

/** What lies under a point of the viewport. */
export interface PageView {
  /** Describes the controls under a point, innermost first. */
  elementInfo(probe: Probe): Promise<ElementInfo[]>;
  /** A JPEG of the viewport with those elements outlined. */
  elementScreenshot(probe: Probe): Promise<Bytes>;
}

/** They combine, as in `{ ref: "e4", interactive: true }`. */
export interface SnapshotOptions extends Timeout {
  /** Only what holds these words (in any case) or matches this pattern, anywhere on the page, with its row and heading. */
  find?: string | RegExp;
  /** Only this element and what is in it. */
  ref?: string;
  /** Reads on from a place that a cut snapshot named, or from any ref. */
  from?: string;
  /** Only controls, alerts, and the rows and regions around them. */
  interactive?: boolean;
  /** Only what is new (+), changed (~) or gone (-) since the last snapshot. The cheapest look after an action. */
  diff?: boolean;
  /** Also where each link goes. */
  urls?: boolean;
  /** The most characters to return: 12,000 by default, `Infinity` for all. */
  budget?: number;
}

/** A part is a Locator, a selector or a ref. Without one, the whole page is read. Hidden text is left out. A PDF is read by page. */
export interface Content {
  /** With headings, links, lists, tables and code. */
  markdown(part?: Locator | string | ContentOptions, options?: ContentOptions): Promise<string>;
  /** The words alone, which is the shortest. */
  text(part?: Locator | string | ContentOptions, options?: ContentOptions): Promise<string>;
  /** With no scripts, styles or classes. */
  html(part?: Locator | string | ContentOptions, options?: ContentOptions): Promise<string>;
  /** Every row of a table, grid or list, by its column headers. A virtual one is scrolled to its end and back. */
  table(part?: Locator | string | Timeout, options?: Timeout): Promise<Record<string, string>[]>;
  /** Saves all of it in the session's folder, as Markdown by default, and returns the path. A PDF is saved as it is. */
  export(part?: Locator | string | ExportOptions, options?: ExportOptions): Promise<string>;
}

/** Which stretch of the text to return. */
export interface ContentOptions extends Timeout {
  /** The most characters to return: 20,000 by default, `Infinity` for all. */
  budget?: number;
  /** Where to start, as the last line of a cut text gives it. */
  offset?: number;
}

/** What to save. */
export interface ExportOptions extends Timeout {
  /** Markdown by default. */
  format?: "markdown" | "text" | "html";
}

/** A point of the viewport. */
export interface Probe extends Point {
  /** Also describes elements that are not controls. */
  includeNonInteractable?: boolean;
}

/** An element under a point. */
export interface ElementInfo {
  /** For `tab.ref`. */
  ref: string;
  /** The ref's number, for `tab.dom_cua` and `tab.ax`. */
  nodeId: number;
  /** In lower case. */
  tagName: string;
  /** A short likeness, such as `<button#pay>Pay</button>`. */
  preview: string;
  /** Its ARIA role. */
  role: string | null;
  /** Its accessible name. */
  ariaName: string | null;
  /** The start of its text. */
  visibleText: string | null;
  /** Its `data-testid`. */
  testId: string | null;
  /** In the tab's viewport. */
  boundingBox: Rect | null;
  /** CSS selectors for it, the sturdiest first, and for the frames on the way to it. */
  selector: { primary: string; candidates: string[]; frameSelectors?: string[] };
}

/** Actions on the ids of `get_visible_dom()`. */
export interface NodeInput {
  /** The controls on screen, one a line, as `<button node_id=2>Save</button>`. */
  get_visible_dom(): Promise<string>;
  /** Clicks the element. */
  click(options: { node_id: string | number }): Promise<void>;
  /** Double-clicks the element. */
  double_click(options: { node_id: string | number }): Promise<void>;
  /** Turns the wheel by `x` and `y` pixels over the element, or over the page. */
  scroll(options: { node_id?: string | number; x?: number; y?: number }): Promise<void>;
  /** Presses one chord, such as `["Control", "a"]`, in whatever has the focus. */
  keypress(options: { keys: string[] }): Promise<void>;
  /** Types into whatever has the focus. */
  type(options: { text: string }): Promise<void>;
  /** Saves the file that the element links to or shows, and returns its path. */
  downloadMedia(options: Timeout & { node_id: string | number }): Promise<string>;
}

/** An index from `ax.get()`, or `[x, y]` in the viewport. */
export type AxTarget = number | [x: number, y: number];

/** Reads and actions by index. An element keeps its index for as long as it stands for the same item. */
export interface Ax {
  /** The page as lines of `<index> <role> <name>, Value: ...`. */
  get(mode?: "state", options?: { disableDiffing?: boolean }): Promise<string>;
  /** A JPEG of the viewport. */
  get(mode: "screenshot"): Promise<Bytes>;
  /** Both. */
  get(mode: "both", options?: { disableDiffing?: boolean }): Promise<{ state: string; screenshot: Bytes }>;
  /** As `get`, but into the cell's output. */
  write(mode?: "state" | "screenshot" | "both", options?: { disableDiffing?: boolean }): Promise<void>;
  /** Clicks. `key` is a chord to hold meanwhile. */
  click(
    target: AxTarget,
    options?: {
      mouseButton?: "left" | "right" | "middle" | "l" | "r" | "m";
      clickCount?: number;
      key?: string;
      durationMs?: number;
    },
  ): Promise<void>;
  /** Drags with the left button. */
  drag(from: AxTarget, to: AxTarget): Promise<void>;
  /** Turns the wheel over the target by so many screens, one by default. */
  scroll(
    target: AxTarget,
    direction: "up" | "down" | "left" | "right" | "u" | "d" | "l" | "r",
    pages?: number,
  ): Promise<void>;
  /** Fills a field, chooses an option, or sets a checkbox to "true" or "false". */
  setValue(index: number, value: string): Promise<void>;
  /** Selects text in the element, or puts the caret beside it. `prefix` and `suffix` say which occurrence. */
  selectText(
    index: number,
    text: string,
    options?: { prefix?: string; suffix?: string; selectionType?: "text" | "cursor_before" | "cursor_after" },
  ): Promise<void>;
  /** One of "press", "show menu", "hover", "focus", "expand", "collapse", "increment", "decrement" and "scroll to visible". */
  performSecondaryAction(index: number, action: string): Promise<void>;
  /** Presses a chord by its xdotool name, such as "Return" or "ctrl+a". */
  pressKey(key: string): Promise<void>;
  /** The same in an element; `null` is whatever has the focus. */
  pressKey(index: number | null, key: string, options?: { durationMs?: number }): Promise<void>;
  /** Types key by key. */
  typeText(text: string): Promise<void>;
  /** The same in an element. */
  typeText(index: number | null, text: string): Promise<void>;
  /** Pastes text, or HTML, through the tab's clipboard. */
  paste(text: string, options?: { format?: "text" | "md" | "html" }): Promise<void>;
  /** The same in an element. */
  paste(index: number | null, text: string, options?: { format?: "text" | "md" | "html" }): Promise<void>;
}
