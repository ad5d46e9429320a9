/** The open ones, at any depth. @param {Document | ShadowRoot} root @returns {ShadowRoot[]} */
export function shadowRootsIn(root) {
  const hosts = [...root.querySelectorAll("*")];
  return hosts.flatMap(({ shadowRoot }) => (shadowRoot ? [shadowRoot, ...shadowRootsIn(shadowRoot)] : []));
}
