import { send } from "../connection.js";
import { wrongCall } from "../errors.js";
import { mapAbreast } from "./abreast.js";
import { Capability } from "./capabilities.js";

/** @typedef {{ id: string, name: string, url: string, kind: string }} Asset */

const SAVABLE = ["font", "image", "stylesheet", "video"];
const AT_ONCE = 6;

export class PageAssets extends Capability {
  /** @type {Map<string, { pageUrl: string, assets: Asset[] }>} */
  #inventories = new Map();

  async list() {
    /** @type {{ pageUrl: string, assets: { url: string, kind: string }[], inlineSvgs: object[] }} */
    const found = await this._page.mainFrame()._send("pageAssets.list", "listAssets");
    const id = `inventory-${this.#inventories.size + 1}`;
    const assets = found.assets.map((asset, index) => {
      const name = URL.parse(asset.url)?.pathname.split("/").at(-1) || asset.kind;
      return { id: `asset-${index + 1}`, name, ...asset };
    });
    const inlineSvgs = found.inlineSvgs.map((svg, index) => ({ id: `svg-${index + 1}`, ...svg }));
    const kinds = [...Map.groupBy(assets, ({ kind }) => kind)].map(([kind, group]) => [kind, group.length]);
    const summary = { totalCount: assets.length, inlineSvgCount: inlineSvgs.length, byKind: Object.fromEntries(kinds) };
    this.#inventories.set(id, { pageUrl: found.pageUrl, assets: [...assets] });
    return { id, pageUrl: found.pageUrl, assets, inlineSvgs, summary };
  }

  /** @param {{ inventoryId?: string, kinds?: string[], assetIds?: string[] }} [choice] */
  async bundle({ inventoryId = "", kinds = SAVABLE, assetIds } = {}) {
    const started = performance.now();
    const inventory = this.#inventories.get(inventoryId);
    if (!inventory) throw wrongCall(`there is no inventory "${inventoryId}"`, "Pass the id that list() gave.");
    const savable = inventory.assets.filter(({ kind }) => SAVABLE.includes(kind));
    const wrong =
      kinds.find((kind) => !SAVABLE.includes(kind)) ?? assetIds?.find((id) => !savable.some((it) => it.id === id));
    if (wrong !== undefined)
      throw wrongCall(`"${wrong}" cannot be saved`, `Choose among ${SAVABLE.join(", ")} assets.`);

    const chosen = savable.filter(({ id, kind }) => kinds.includes(kind) && (assetIds?.includes(id) ?? true));
    /** @type {string} */
    const directoryPath = await send("pageAssets.bundle", "makeFolder");
    const results = await mapAbreast(chosen, AT_ONCE, (asset) => this.#save(asset, directoryPath));
    const [assets, failures] = [results.filter((it) => "path" in it), results.filter((it) => "reason" in it)];
    const manifestPath = `${directoryPath}/manifest.json`;
    const text = JSON.stringify({ pageUrl: inventory.pageUrl, assets, failures }, null, 2);
    await send("pageAssets.bundle", { writeFile: { path: manifestPath, text } });
    const counts = { requestedCount: chosen.length, downloadedCount: assets.length, failedCount: failures.length };
    const summary = { ...counts, elapsedMs: Math.round(performance.now() - started) };
    return { directoryPath, manifestPath, assets, failures, summary };
  }

  /** @param {Asset} asset @param {string} directory @returns {Promise<object>} */
  async #save({ id, name, url, kind }, directory) {
    const request = { saveAsset: { url, folder: `${directory}/${kind}` } };
    try {
      return {
        id,
        name,
        url,
        kind,
        ...(await this._page.mainFrame()._send("pageAssets.bundle", request, {}, name, "none")),
      };
    } catch (error) {
      if (this._page.isClosed()) throw error;
      return { id, name, url, reason: /** @type {Error} */ (error).message, contentType: null };
    }
  }
}
