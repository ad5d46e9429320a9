// Roles, after https://w3c.github.io/aria/ and https://w3c.github.io/html-aam/. An element of no meaning has none.

import { attributeOf, parentOrHost, perElement, tagOf, unclobbered } from "../dom.js";
import { referencedElements } from "./relations.js";

/** @param {string} words */
export function wordSet(words) {
  return new Set(words.split(/\s+/));
}

const ARIA_ROLES = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
  region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript
  superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);

const ROLE_SYNONYMS = new Map([
  ["image", "img"],
  ["directory", "list"],
]);

/** The tags that may have each role. Where a tag is listed twice or has a `CONTEXTUAL_ROLES` rule, the rule decides. */
const TAGS_BY_ROLE = new Map(
  Object.entries({
    article: "article",
    banner: "header",
    blockquote: "blockquote",
    button: "button,input",
    caption: "caption",
    cell: "td",
    checkbox: "input",
    code: "code",
    columnheader: "th",
    combobox: "select,input",
    complementary: "aside",
    contentinfo: "footer",
    definition: "dd",
    deletion: "del,s",
    dialog: "dialog",
    document: "html",
    emphasis: "em",
    figure: "figure",
    form: "form",
    gridcell: "td",
    group: "address,details,fieldset,hgroup,optgroup",
    heading: "h1,h2,h3,h4,h5,h6",
    img: "img,svg",
    insertion: "ins",
    link: "a,area",
    list: "menu,ol,ul",
    listbox: "datalist,select",
    listitem: "li",
    main: "main",
    mark: "mark",
    math: "math",
    meter: "meter",
    navigation: "nav",
    option: "option",
    paragraph: "p",
    progressbar: "progress",
    radio: "input",
    region: "section",
    row: "tr",
    rowgroup: "tbody,tfoot,thead",
    rowheader: "th",
    search: "search",
    searchbox: "input",
    separator: "hr",
    slider: "input",
    spinbutton: "input",
    status: "output",
    strong: "strong",
    subscript: "sub",
    superscript: "sup",
    table: "table",
    term: "dfn,dt",
    textbox: "input,textarea",
    time: "time",
  }),
);

const ROLE_BY_TAG = new Map([...TAGS_BY_ROLE].flatMap(([role, tags]) => tags.split(",").map((tag) => [tag, role])));

const ROLE_BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

const SECTIONING_CONTENT = `:is(article, aside, nav, section):not([role]),
  [role=article], [role=complementary], [role=navigation], [role=region]`;
const SECTIONING_CONTENT_OR_MAIN = `${SECTIONING_CONTENT}, main:not([role]), [role=main]`;

/** @type {Map<string, (element: Element) => string | null>} */
const CONTEXTUAL_ROLES = new Map(
  Object.entries({
    a: linkRole,
    area: linkRole,
    aside: (element) => (hasAuthorName(element) || !enclosing(element, SECTIONING_CONTENT) ? "complementary" : null),
    footer: (element) => (enclosing(element, SECTIONING_CONTENT_OR_MAIN) ? null : "contentinfo"),
    form: (element) => (hasAuthorName(element) ? "form" : null),
    header: (element) => (enclosing(element, SECTIONING_CONTENT_OR_MAIN) ? null : "banner"),
    img: imageRole,
    input: inputRole,
    section: (element) => (hasAuthorName(element) ? "region" : null),
    select: selectRole,
    td: dataCellRole,
    th: headerCellRole,
  }),
);

/** The parents whose `role="none"` passes down to each tag. */
const REQUIRED_OWNERS = new Map(
  Object.entries({
    dd: ["dl", "div"],
    div: ["dl"],
    dt: ["dl", "div"],
    li: ["menu", "ol", "ul"],
    tbody: ["table"],
    td: ["tr"],
    tfoot: ["table"],
    th: ["tr"],
    thead: ["table"],
    tr: ["table", "tbody", "tfoot", "thead"],
  }),
);

const GLOBAL_ARIA_ATTRIBUTES = wordSet(`aria-atomic aria-busy aria-controls aria-current aria-describedby aria-details
  aria-dropeffect aria-flowto aria-grabbed aria-hidden aria-keyshortcuts aria-label aria-labelledby aria-live aria-owns
  aria-relevant aria-roledescription`);

const FOCUSABLE_SELECTOR = ":is(button, input, select, textarea):enabled, :any-link, details, [tabindex]";

/**
 * @param {Element} element
 * @returns {string | null}
 */
export function roleOf(element) {
  // Most elements have none, which is quicker to see than to remember.
  return ROLE_BY_TAG.has(tagOf(element)) || attributeOf(element, "role") ? computedRoleOf(element) : null;
}

/** @type {(element: Element) => string | null} */
const computedRoleOf = perElement((element) => {
  const implicit = implicitRole(element);
  const explicit = explicitRole(element, implicit);
  if (!explicit) return implicit && (inheritedPresentation(element) ?? implicit);
  return isPresentational(explicit) && resistsPresentation(element) ? implicit : explicit;
});

/** @param {string | null} role */
export function isPresentational(role) {
  return role === "none" || role === "presentation";
}

/** @param {string} role */
export function canonicalRole(role) {
  return ROLE_SYNONYMS.get(role) ?? role;
}

/** @param {string} role */
export function isKnownRole(role) {
  return ARIA_ROLES.has(canonicalRole(role));
}

/**
 * CSS that matches every element with this role, and few others.
 * @param {string} role A known and canonical role.
 */
export function roleCandidatesSelector(role) {
  if (isPresentational(role)) return "*";
  const synonyms = [...ROLE_SYNONYMS.keys()].filter((synonym) => canonicalRole(synonym) === role);
  const explicit = [role, ...synonyms].map((word) => `[role~=${word} i]`);
  return [TAGS_BY_ROLE.get(role) ?? [], explicit].flat().join();
}

/** @param {Element} element */
function implicitRole(element) {
  const tag = tagOf(element);
  const role = ROLE_BY_TAG.get(tag);
  if (!role) return null;
  const rule = CONTEXTUAL_ROLES.get(tag);
  return rule ? rule(element) : role;
}

/**
 * @param {Element} element
 * @param {string | null} [implicit]
 */
function explicitRole(element, implicit) {
  const words = attributeOf(element, "role");
  if (!words) return null;
  const roles = words
    .toLowerCase()
    .split(/[ \t\n\f\r]+/)
    .filter(isKnownRole)
    .map(canonicalRole);
  // A landmark that needs a name and lacks one gives way to any other role that the element has.
  const usable = roles.find((role) => (role !== "region" && role !== "form") || hasAuthorName(element));
  return usable ?? implicit ?? roles[0] ?? null;
}

/** @param {Element} element */
function inheritedPresentation(element) {
  for (let owned = element, owner; REQUIRED_OWNERS.has(tagOf(owned)) && (owner = parentOrHost(owned)); owned = owner) {
    if (!REQUIRED_OWNERS.get(tagOf(owned))?.includes(tagOf(owner))) break;
    const role = explicitRole(owner);
    if (isPresentational(role) && !resistsPresentation(owner)) return role;
  }
  return null;
}

/**
 * https://w3c.github.io/aria/#conflict_resolution_presentation_none
 * @param {Element} element
 */
function resistsPresentation(element) {
  const view = unclobbered(element);
  return view.matches(FOCUSABLE_SELECTOR) || view.getAttributeNames().some((name) => GLOBAL_ARIA_ATTRIBUTES.has(name));
}

/**
 * Stands in for a name computation, which itself needs the role.
 * @param {Element} element
 */
function hasAuthorName(element) {
  if (attributeOf(element, "aria-label")?.trim() || attributeOf(element, "title")?.trim()) return true;
  return referencedElements(element, "aria-labelledby").some((label) => {
    const view = unclobbered(label);
    return view.textContent.trim() || view.firstElementChild || view.shadowRoot || attributeOf(label, "aria-label");
  });
}

/**
 * The nearest ancestor that matches, in this tree or one around it.
 * @param {Element} element
 * @param {string} selector
 */
function enclosing(element, selector) {
  for (let ancestor = parentOrHost(element); ancestor; ancestor = parentOrHost(ancestor)) {
    if (unclobbered(ancestor).matches(selector)) return ancestor;
  }
  return null;
}

/** @param {Element} element */
function linkRole(element) {
  return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : null;
}

/** @param {Element} image */
function imageRole(image) {
  const decorative = image.getAttribute("alt") === "" && !image.getAttribute("title") && !resistsPresentation(image);
  return decorative ? "presentation" : "img";
}

/** @param {Element} input */
function inputRole(input) {
  if (!(input instanceof HTMLInputElement) || input.type === "hidden") return null;
  if (["email", "search", "tel", "text", "url"].includes(input.type) && input.list) return "combobox";
  return ROLE_BY_INPUT_TYPE.get(input.type) ?? "textbox";
}

/** @param {Element} select */
function selectRole(select) {
  return select instanceof HTMLSelectElement && (select.multiple || select.size > 1) ? "listbox" : "combobox";
}

/** @param {Element} cell */
function dataCellRole(cell) {
  const table = cell.closest("table");
  const role = table && explicitRole(table);
  return role === "grid" || role === "treegrid" ? "gridcell" : "cell";
}

/** @param {Element} cell */
function headerCellRole(cell) {
  const scope = cell.getAttribute("scope")?.toLowerCase();
  if (scope === "col" || scope === "colgroup") return "columnheader";
  if (scope === "row" || scope === "rowgroup") return "rowheader";
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling].filter((sibling) => sibling !== null);
  if (neighbours.length === 0 && cell.closest("table")?.rows.length === 1) return null;
  const dataCells = neighbours.filter((other) => tagOf(other) === "td");
  return dataCells.some((other) => other.firstElementChild ?? other.textContent.trim()) ? "rowheader" : "columnheader";
}
