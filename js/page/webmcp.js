// The tools that a page declares through WebMCP.

/** @typedef {{ name: string, description: string, inputSchema: unknown, annotations?: object, window: Window }} Tool */

/**
 * Those of frames belong to sites that the policy has not been asked about.
 * @returns {Promise<Tool[]>}
 */
async function ownTools() {
  const tools = (await Reflect.get(document, "modelContext")?.getTools?.()) ?? [];
  return tools.filter((/** @type {Tool} */ tool) => tool.window === window);
}

export async function listTools() {
  return (await ownTools()).map(({ name, description, inputSchema, annotations }) => {
    const hints = Object.entries(annotations ?? {}).filter(([, isSet]) => isSet === true);
    const stated = Object.fromEntries(hints.map(([hint]) => [hint.replace(/Hint$/, ""), true]));
    return { name, description, inputSchema, ...(hints.length > 0 && { annotations: stated }) };
  });
}

/**
 * The answer in a list, or nothing if there is no such tool.
 * @param {string} name
 * @param {string} input JSON text.
 */
export async function callTool(name, input) {
  const tool = (await ownTools()).find((tool) => tool.name === name);
  return tool && [await Reflect.get(document, "modelContext").executeTool(tool, JSON.parse(input))];
}
