import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { WAITING, declareOptions } from "../options.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Place } from "./handles.js" */

/** The tools that a frame declares. */
export class WebMCP extends Printable {
  #frame;

  /** @param {Frame} frame */
  constructor(frame) {
    super();
    this.#frame = frame;
  }

  /** @param {Timeout} [options] */
  async tools(options) {
    return (await this.#frame._send("webmcp.tools", "listPageTools", options)).tools;
  }

  /** @param {string} name @param {unknown} [input] @param {Timeout} [options] */
  async callTool(name, input, options) {
    const { place } = await this.#frame._send("webmcp.callTool", "listPageTools", options);
    return this._call("webmcp.callTool", place, name, input, options);
  }

  /** @param {string} call @param {Place} place @param {string} name @param {unknown} input @param {Timeout} [options] */
  async _call(call, place, name, input, options) {
    const callPageTool = { place, name: expectString("name", name), input: input ?? {} };
    const answer = await this.#frame._send(call, { callPageTool }, options, name, "none");
    try {
      return JSON.parse(answer);
    } catch {
      // The browser passes a string on as it is, and anything else as JSON.
      return answer;
    }
  }
}

declareOptions(WebMCP, { tools: [0, ...WAITING], callTool: [2, ...WAITING] });
