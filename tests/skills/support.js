/** The files of a skill in `skills/NAME`, for `workspace.write`. `body` is that of its default export. */
export function skill(name, metadata, body) {
  // JSON is YAML too.
  const declared = JSON.stringify({ entry: "scripts/main.js", ...metadata });
  return {
    [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: Does ${name}.\nmetadata: ${declared}\n---\n`,
    [`skills/${name}/scripts/main.js`]: `import fs from "node:fs/promises";
const attempt = (work) => work().then(() => "done", (error) => error.message);
export default async (input) => {
${body}
};`,
  };
}

export const jsonLines = (text) => (text.match(/.+/g) ?? []).map((line) => JSON.parse(line));
