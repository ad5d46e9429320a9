// What the sources would say of an element, most telling first. ops/src/source/search.rs looks for it.

/** @param {Element | null | undefined} element @returns {object[]} */
export function mentionsOf(element) {
  if (!element) return [];
  const path = (element.getAttribute("src") ?? "").split(/[?#]/)[0];
  const names = path.startsWith("data:") ? [] : [path.replace(/^[./]+/, ""), path.split("/").at(-1)];
  const id = element.getAttribute("id");
  const classes = [...element.classList].slice(0, 3);
  // A CSS module makes `_banner_1x2y3_4` or `Promo_banner__1x2y3` of `styles.banner`.
  const members = classes.flatMap((name) => /([A-Za-z]+)(?:__[\w-]+|_[a-z\d]{5}_\d+)$/.exec(name)?.[1] ?? []);
  const texts = element.matches("input, textarea, [contenteditable]")
    ? []
    : [element.getAttribute("alt"), firstText(element)];
  return [
    ...names.filter(Boolean).map((file) => ({ file })),
    ...(id ? [{ id }] : []),
    ...classes.map((name) => ({ class: name })),
    ...members.map((member) => ({ member })),
    ...texts.flatMap((text) => (text && text.length >= 4 ? { text: text.slice(0, 30).toWellFormed() } : [])),
    ...mentionsOf(element.firstElementChild).slice(0, 6),
  ];
}

/** @param {Element} element */
function firstText(element) {
  return [...element.childNodes].find((node) => node instanceof Text && node.data.trim())?.nodeValue?.trim();
}
