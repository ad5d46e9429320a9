// Reads playwright-core's type declarations. They are generated, and so regular enough to need no compiler.

import { readFileSync } from "node:fs";

const SOURCE = readFileSync(new URL("../node_modules/playwright-core/types/types.d.ts", import.meta.url), "utf8")
  .replace(/\/\*\*[^]*?\*\//g, "")
  .replaceAll("=>", "→");

/** The parts of `text` between those separators that are outside all brackets. */
function split(text, separators) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number("({[<".includes(character)) - Number(")}]>".includes(character));
    if (depth === 0 && separators.includes(character)) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

function bodyOf(name) {
  return new RegExp(`^(?:export )?(?:interface|type) ${name}\\b.*?\\{\\n([^]*?)^\\}`, "m").exec(SOURCE)?.[1] ?? "";
}

/** Of an object type, written in place or by its name. */
function fieldsOf(type) {
  const body = /^\w+$/.test(type) ? bodyOf(type) : (/\{([^]*)\}/.exec(type)?.[1] ?? "");
  return split(body, ";,").flatMap((field) => /^\w+/.exec(field) ?? []);
}

/** An interface's `members`, its `events`, and the `options` of its methods as `{ method, position, names }`. */
export function declarationOf(name) {
  const [members, events, options] = [new Set(), new Set(), new Map()];
  for (const declaration of split(bodyOf(name), ";")) {
    const [, member, rest] = /^(?:readonly )?([\w$]+)([^]*)$/.exec(declaration) ?? [];
    if (!member) continue;
    members.add(member);
    if (member === "on") events.add(/'(\w+)'/.exec(rest)?.[1]);
    const [signature = ""] = split(rest, ":");
    const parameters = split(signature.slice(signature.indexOf("(") + 1, -1), ",");
    const position = parameters.findIndex((parameter) => /^options(?:OrPredicate)?\??:/.test(parameter));
    if (position < 0) continue;
    const [type] = split(parameters[position].replace(/^[^:]*:/, ""), "|");
    const names = new Set([...(options.get(member)?.names ?? []), ...fieldsOf(type)]);
    options.set(member, { method: member, position, names: [...names] });
  }
  return { members: [...members], events: [...events].filter(Boolean), options: [...options.values()] };
}
