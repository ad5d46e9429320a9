import { makeError, output } from "tabshell:bridge";
import { send } from "./connection.js";
import { expectString } from "./errors.js";
import { Printable } from "./members.js";

class Skills extends Printable {
  async list() {
    return send("skills.list", { host: "listSkills" });
  }

  /** @param {string} skill @param {Record<string, unknown>} [input] */
  async run(skill, input = {}) {
    const runSkill = { skill: expectString("skill", skill), input };
    const ended = await send("skills.run", { host: { runSkill } }, undefined, skill);
    if (ended.output) output.write(ended.output);
    if (ended.error) throw makeError(ended.error);
    return ended.result;
  }
}

export const skills = new Skills();
