/** The open ones, at any depth. @param {ParentNode} root @returns {ShadowRoot[]} */
export function shadowRootsIn(root) {
  const hosts = [...root.querySelectorAll("*")];
  return hosts.flatMap(({ shadowRoot }) => (shadowRoot ? [shadowRoot, ...shadowRootsIn(shadowRoot)] : []));
}
