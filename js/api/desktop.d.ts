import type { Emit } from "./codex.js";
import type { Secret } from "./policy.js";
import type { Bytes, Timeout } from "./tabshell.js";

/** `title` is given once the application is approved. */
export interface WindowInfo { id: number; app: string; title?: string }
/** `id` is what `--allow-app` takes. */
export interface AppInfo { id: string; displayName?: string; isRunning: boolean; windows: WindowInfo[] }

/**
 * An index from `getAXState()`, or the role and whole name on an element's line. `nth` counts from 0.
 * `{ role: "cell", name: "B7" }` is a cell of a sheet.
 */
export type AppElement = number | { role?: string; name?: string; nth?: number };
/** An element, or a point in pixels of the screenshot. */
export type AppTarget = AppElement | [x: number, y: number];

export interface AppStateOptions extends Emit, Timeout {
  /** The whole tree, where a repeated read would give only the changes. */
  disableDiffing?: boolean;
  /** Only the lines with these words. */
  find?: string | RegExp;
  /** Reads on from where a state was cut. */
  from?: string;
  /** Only the controls. */
  interactive?: boolean;
  /** In characters: 12,000 by default, or `Infinity`. */
  budget?: number;
}
export interface AppScreenshotOptions extends Emit, Timeout { path?: string | URL }

/** One run of a desktop application. Each action waits until its target can take it, and leaves the focus there. */
export interface CuaApp {
  /** As in `cua.listApps()`. */
  readonly id: string;
  /** Its windows, as lines of `<index> <role> <name>, Value: ...`. An index is never given to a second element. */
  getAXState(options?: AppStateOptions): Promise<string>;
  /**
   * The rows of a table, list or tree by its column headers, whether they show or not. A sheet's are by column letter,
   * from A1 to the end of its data. `range` is such as "A1:C500". It prints only with `emit: true`.
   */
  getTable(element: AppElement, options?: Timeout & { range?: string; emit?: boolean }): Promise<Record<string, string>[]>;
  /** A PNG of its front window. Whatever belongs to another application is grey. */
  getScreenshot(options?: AppScreenshotOptions): Promise<Bytes>;
  /** Both. For an application without a tree, the state says so. */
  getAXStateAndScreenshot(options?: AppStateOptions & AppScreenshotOptions): Promise<{ state: string; screenshot: Bytes }>;
  /** Clicks with the real pointer. `key` is a chord to hold meanwhile. */
  click(
    target: AppTarget,
    options?: Timeout & {
      mouseButton?: "left" | "right" | "middle" | "l" | "r" | "m";
      clickCount?: number;
      key?: string;
      durationMs?: number;
    },
  ): Promise<void>;
  /** Drags with the left button, within the application. */
  drag(from: AppTarget, to: AppTarget, options?: Timeout): Promise<void>;
  /** Turns the wheel over the target by about so many screens, one by default. */
  scroll(
    target: AppTarget,
    direction: "up" | "down" | "left" | "right" | "u" | "d" | "l" | "r",
    distance?: number | { pixels: number },
    options?: Timeout,
  ): Promise<void>;
  /**
   * Fills a field, moves a slider, chooses a combo box's option, or sets a checkbox to "true" or "false". In a sheet it
   * fills a cell, and after a tab or a line break the next ones. It fails unless the value is then there.
   */
  setValue(element: AppElement, value: string | number | boolean | Secret, options?: Timeout): Promise<void>;
  /** Selects text in the element, or puts the caret beside it. `prefix` and `suffix` say which occurrence. */
  selectText(
    element: AppElement,
    text: string,
    options?: Timeout & { prefix?: string; suffix?: string; selectionType?: "text" | "cursor_before" | "cursor_after" },
  ): Promise<void>;
  /**
   * One of "press", "show menu", "hover", "focus", "toggle", "select", "expand", "collapse", "increment", "decrement"
   * and "scroll to visible"; for a window, "raise" or "close".
   */
  performSecondaryAction(element: AppElement, action: string, options?: Timeout): Promise<void>;
  /** Presses a chord by its xdotool name, such as "Return" or "ctrl+s". A held key does not repeat. */
  pressKey(key: string, options?: Timeout & { durationMs?: number }): Promise<void>;
  /** Types key by key, wherever the application's focus is, and says where that was. */
  typeText(text: string | Secret, options?: Timeout): Promise<string>;
  /** Puts plain text into the focused field, or lines of tabbed cells into a grid. The clipboard is left alone. */
  paste(text: string, options?: Timeout & { format?: "text" | "md" | "html" }): Promise<string>;
}

/** `cua.computer`. */
export interface Computer {
  /** The one system whose desktop tabshell drives. */
  readonly target: "linux";
  /** Starts an application of the user's menu by its id or name, with readable files to open, and waits for its window. */
  launch_app(options: Timeout & { app: string; files?: (string | URL)[] }): Promise<void>;
}
