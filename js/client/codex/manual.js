import { send } from "../connection.js";
import { expectString } from "../errors.js";
import { Printable } from "../members.js";

/** @param {string} [topic] @returns {Promise<string>} */
export async function readManual(topic) {
  return send("documentation", { manual: topic === undefined ? null : expectString("topic", topic) });
}

export class Documentation extends Printable {
  /** @param {string} [topic] */
  get(topic) {
    return readManual(topic);
  }
}
