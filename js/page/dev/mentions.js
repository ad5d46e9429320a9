// What the sources would say of an element, most telling first. ops/src/source/search.rs looks for it.

/** @param {Element | null | undefined} element @returns {object[]} */
export function mentionsOf(element) {
  if (!element) return [];
  const path = (element.getAttribute("src") ?? "").split(/[?#]/)[0];
  const names = path.startsWith("data:") ? [] : [path.replace(/^[./]+/, ""), path.split("/").at(-1)];
  const id = element.getAttribute("id");
  return [
    ...names.filter(Boolean).map((file) => ({ file })),
    ...(id ? [{ id }] : []),
    ...[...element.classList].slice(0, 3).map((name) => ({ class: name })),
  ];
}
