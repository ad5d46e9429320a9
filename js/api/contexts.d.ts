import type { Context, Disposable, FetchedResponse, Request } from "./playwright.js";
import type { Secret } from "./policy.js";
import type { Size, Timeout } from "./tabshell.js";

/** Without `origin`, any server that asks gets it. `send: "always"` has `request` send it unasked. */
export interface HttpCredentials {
  username: string; password: string | Secret; origin?: string; send?: "unauthorized" | "always";
}
/** An entry of `devices`, to spread into a context's options. */
export interface Device {
  userAgent?: string; viewport?: Size | null; screen?: Size; deviceScaleFactor?: number; isMobile?: boolean; hasTouch?: boolean;
}
/** `content` is "embed" by default, and "attach" for a path that ends in .zip. */
export interface HarOptions { content?: "omit" | "embed" | "attach"; mode?: "full" | "minimal"; urlFilter?: string | RegExp }
/** With `update`, the HAR is recorded instead, and saved when the context closes. */
export interface ReplayOptions {
  url?: string | RegExp; notFound?: "abort" | "fallback";
  update?: boolean; updateContent?: "embed" | "attach"; updateMode?: "full" | "minimal";
}
/** `device` is a name in `devices`. `storageState` is a state or its file. Certificates and keys are PEM. */
export interface ContextOptions extends Device {
  device?: string; locale?: string; timezoneId?: string; permissions?: string[];
  geolocation?: { latitude: number; longitude: number; accuracy?: number };
  colorScheme?: "light" | "dark" | "no-preference" | null; reducedMotion?: "reduce" | "no-preference" | null;
  forcedColors?: "active" | "none" | null; contrast?: "more" | "no-preference" | null;
  storageState?: string | object; httpCredentials?: HttpCredentials | HttpCredentials[];
  proxy?: { server: string; bypass?: string; username?: string; password?: string }; ignoreHTTPSErrors?: boolean;
  clientCertificates?: { origin: string; certPath?: string; keyPath?: string; cert?: Uint8Array; key?: Uint8Array }[];
  baseURL?: string; extraHTTPHeaders?: Record<string, string>; offline?: boolean; acceptDownloads?: boolean;
  javaScriptEnabled?: boolean; bypassCSP?: boolean; serviceWorkers?: "allow" | "block"; strictSelectors?: boolean;
  locateOnlyVisible?: boolean; recordHar?: HarOptions & { path: string; omitContent?: boolean };
  recordVideo?: { dir?: string; size?: Size; fps?: number; showActions?: ShownActions };
}
/** `data` is text, bytes or a value to send as JSON. A file in `multipart` is `{ name, mimeType, buffer }`. */
export interface RequestOptions extends Timeout {
  params?: Record<string, string | number | boolean> | URLSearchParams | string; headers?: Record<string, string>;
  data?: unknown; form?: Record<string, string | number | boolean> | FormData; multipart?: Record<string, unknown> | FormData;
  failOnStatusCode?: boolean; ignoreHTTPSErrors?: boolean; maxRedirects?: number; maxRetries?: number;
}

/** `page.request`: HTTP requests with the context's cookies. An error status does not throw: look at the response. */
export interface APIRequestContext {
  /** Sends a GET. */
  get(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends a HEAD. */
  head(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends a POST. */
  post(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends a PUT. */
  put(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends a PATCH. */
  patch(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends a DELETE. */
  delete(url: string, options?: RequestOptions): Promise<FetchedResponse>;
  /** Sends any request, or a page's again. */
  fetch(target: string | Request, options?: RequestOptions & { method?: string }): Promise<FetchedResponse>;
  /** The context's. */
  cookies: Context["cookies"];
  /** The context's. */
  addCookies: Context["addCookies"];
  /** The context's. */
  clearCookies: Context["clearCookies"];
  /** The context's. */
  storageState: Context["storageState"];
  /** The context's. */
  readonly tracing: Tracing;
  /** Refuses any more requests. */
  dispose(options?: { reason?: string }): Promise<void>;
}

/** `context.tracing`. It records HARs, and no traces. */
export interface Tracing {
  /** Starts to record the context's traffic. */
  startHar(path: string, options?: HarOptions): Promise<{ dispose(): Promise<void> }>;
  /** Saves it. */
  stopHar(): Promise<void>;
}

/** `page.video()`: the WebM file of a page in a context with `recordVideo`. It is written when the page closes. */
export interface Video {
  /** Where it is written. */
  path(): Promise<string>;
  /** Waits for the page to close, and copies it. */
  saveAs(path: string): Promise<void>;
  /** Waits for the page to close, and removes it. */
  delete(): Promise<void>;
}

/** Each action waits `duration` ms while it is shown. `style` holds CSS declarations. */
export interface ShownActions {
  duration?: number; cursor?: "none" | "pointer"; fontSize?: number; style?: { point?: string; highlight?: string; title?: string };
  position?: "top-left" | "top" | "top-right" | "bottom-left" | "bottom" | "bottom-right";
}

/** `page.screencast`: a video of any tab, with secret fields blank. What it draws is in the video, not in the page. */
export interface Screencast {
  /** Starts a WebM file at `path`, or JPEG frames for `onFrame`, or both. */
  start(options: {
    path?: string; size?: Size; fps?: number; quality?: number;
    onFrame?: (frame: { data: Uint8Array; timestamp: number; viewportWidth: number; viewportHeight: number }) => unknown;
  }): Promise<Disposable>;
  /** Ends it, and saves the file. */
  stop(): Promise<void>;
  /** Names each action, and points at its element. */
  showActions(options?: ShownActions): Promise<Disposable>;
  /** Ends that. */
  hideActions(): Promise<void>;
  /** Shows a title for `duration` ms, by default 2,000, and waits as long. */
  showChapter(title: string, options?: { description?: string; duration?: number }): Promise<void>;
  /** Draws HTML over the page until it is disposed, or waits `duration` ms and removes it. It can load nothing. */
  showOverlay(html: string, options?: { duration?: number }): Promise<Disposable>;
  /** Hides the overlays, and keeps them. */
  hideOverlays(): Promise<void>;
  /** Shows them again. */
  showOverlays(): Promise<void>;
}

/** A tab's DevTools protocol, under the rules of the "cdp" capability. Its events have the protocol's names. */
export interface CDPSession {
  /** Calls the listener at each such event, or for "event" at all of them. */
  on(event: string, listener: (params: any) => unknown): this;
  /** Calls it at the next one only. */
  once(event: string, listener: (params: any) => unknown): this;
  /** Removes a listener. */
  off(event: string, listener: Function): this;
  /** The same as `on`. */
  addListener: this["on"];
  /** The same as `on`. */
  prependListener: this["on"];
  /** The same as `off`. */
  removeListener: this["off"];
  /** Removes the listeners of one event, or of all. */
  removeAllListeners(event?: string): this;
  /** How many listeners an event has. */
  listenerCount(event: string): number;
  /** Sends a command, and gives its result. */
  send(method: string, params?: object): Promise<any>;
  /** Ends its events. What its commands have changed stays so. */
  detach(): Promise<void>;
}
