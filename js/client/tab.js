import { clipboard } from "./codex/clipboard.js";
import { Coordinates } from "./codex/coordinates.js";
import { tabCapabilities } from "./codex/tab-capabilities.js";
import { timeoutOf } from "./connection.js";
import { DevTools, emulate } from "./dev.js";
import { expectString } from "./errors.js";
import { Printable, publicMembers } from "./members.js";
import { screenshot } from "./playwright/capture.js";
import { Dialog } from "./playwright/event-objects.js";
import { printedTab } from "./printed.js";
import { Ax, NodeInput } from "./view/ax.js";
import { Content } from "./view/content.js";
import { locateRef, snapshot } from "./view/snapshot.js";

/** @import { Page } from "./playwright/page.js" */
/** @import { NavigationOptions } from "./playwright/frame.js" */

export class Tab extends Printable {
  /** @param {Page} page */
  constructor(page) {
    super();
    /** @readonly */
    this.id = page._tab;
    /** @readonly */
    this.playwright = page;
    /** @readonly */
    this.dev = new DevTools(page);
    /** @readonly */
    this.cua = new Coordinates(page);
    /** @readonly */
    this.clipboard = clipboard;
    /** @readonly */
    this.capabilities = tabCapabilities(page);
    /** @readonly */
    this.content = new Content(page);
    /** @readonly */
    this.ax = new Ax(page);
    /** @readonly */
    this.dom_cua = new NodeInput(page);
  }

  /** @param {import("../api/view.js").SnapshotOptions} [options] */
  snapshot(options) {
    return snapshot(this.playwright, options);
  }

  /** @param {string | number} id */
  ref(id) {
    return locateRef(this.playwright, id);
  }

  /** @param {string} url @param {NavigationOptions} [options] */
  async goto(url, options) {
    await this.playwright.mainFrame().goto(url, options);
  }

  /** @param {NavigationOptions} [options] */
  async back(options) {
    await this.playwright.goBack(options);
  }

  /** @param {NavigationOptions} [options] */
  async forward(options) {
    await this.playwright.goForward(options);
  }

  /** @param {NavigationOptions} [options] */
  async reload(options) {
    await this.playwright.reload(options);
  }

  async close() {
    await this.playwright.close();
  }

  /** @returns {Promise<string>} */
  url() {
    return this.playwright._sendToTab("tab.url", "url");
  }

  title() {
    return this.playwright.mainFrame().title();
  }

  /** @param {import("./playwright/capture.js").ScreenshotOptions} [options] */
  screenshot(options) {
    return screenshot("tab.screenshot", this.playwright.mainFrame(), { scale: "css", ...options }, "jpeg");
  }

  /** @param {Record<string, unknown> | null} [conditions] */
  emulate(conditions) {
    return emulate(this.playwright, conditions);
  }

  async getJsDialog() {
    const open = await this.playwright._sendToTab("tab.getJsDialog", "dialog");
    return open === null ? undefined : codexDialog(new Dialog(this.playwright, open));
  }

  async markDeliverable() {
    await this.playwright._sendToTab("tab.markDeliverable", { mark: "deliverable" });
  }

  async markHandoff() {
    await this.playwright._sendToTab("tab.markHandoff", { mark: "handoff" });
  }

  /** @param {string} [step] @param {import("../api/tabshell.js").HandOffOptions} [options] */
  async requestManualHandoff(step = "Finish what this page asks for", { until, ...options } = {}) {
    const page = this.playwright;
    const handOff = { step: expectString("step", step), isWatched: until !== undefined, wait: timeoutOf(options) };
    const asked = page._sendToTab("tab.requestManualHandoff", { handOff });
    if (until === undefined) return void (await asked);
    try {
      await Promise.race([asked, page.mainFrame().waitForURL(until, { timeout: 0, waitUntil: "commit" })]);
    } finally {
      await Promise.allSettled([page._sendToTab("tab.requestManualHandoff", "endHandOff"), asked]);
    }
  }

  /** @override */
  toJSON() {
    return { id: this.id };
  }

  /** @override */
  toString() {
    return `[Tab ${this.id}]`;
  }

  /** @override */
  _printed() {
    return printedTab(`Tab ${this.id}`, this.playwright);
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return publicMembers(this.playwright).includes(member) ? `Use tab.playwright.${member}.` : undefined;
  }
}

/** Codex has as properties what Playwright has as methods. @param {Dialog} dialog */
function codexDialog(dialog) {
  return {
    type: dialog.type(),
    message: dialog.message(),
    defaultValue: dialog.defaultValue(),
    accept: (/** @type {string | undefined} */ text) => dialog.accept(text),
    dismiss: () => dialog.dismiss(),
  };
}
