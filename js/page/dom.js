// What every part of the engine needs to know of the DOM: structure, style, visibility and text.

/** @import { ProblemCode, TextPattern } from "./protocol.d.ts" */

/** A problem that asking again would not fix. */
export class Failure extends Error {
  /**
   * @param {ProblemCode} code
   * @param {string} message
   * @param {string} [hint]
   */
  constructor(code, message, hint) {
    super(message);
    this.code = code;
    this.hint = hint;
  }

  toProblem() {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

/** @type {(() => void)[] | null} What empties the caches of the current piece of work, if there is one. */
let cacheResets = null;

/**
 * Runs synchronous work that does not change the page, remembering what it learns until it returns.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
export function withCaches(work) {
  if (cacheResets) return work();
  cacheResets = [];
  try {
    return work();
  } finally {
    for (const reset of cacheResets) reset();
    cacheResets = null;
  }
}

/**
 * Makes a function that, inside `withCaches`, computes each answer once.
 * @template Key
 * @template {{} | null} Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
export function memoized(compute) {
  /** @type {Map<Key, Value>} */
  const cache = new Map();
  /** @type {Key | undefined} Most questions repeat the one before. */
  let lastKey;
  /** @type {Value | undefined} */
  let lastValue;
  const reset = () => {
    cache.clear();
    lastKey = lastValue = undefined;
  };
  return (key) => {
    if (key === lastKey && lastValue !== undefined) return lastValue;
    if (!cacheResets) return compute(key);
    let value = cache.get(key);
    if (value === undefined) {
      value = compute(key);
      if (cache.size === 0) cacheResets.push(reset);
      cache.set(key, value);
    }
    lastKey = key;
    return (lastValue = value);
  };
}

let questionCount = 0;
const answersAbout = memoized(() => new Array(questionCount));

/**
 * As `memoized`, for a question that a walk asks of most elements. All such answers about one element lie together.
 * @template {{} | null} Value
 * @param {(element: Element) => Value} compute
 * @returns {(element: Element) => Value}
 */
export function perElement(compute) {
  const question = questionCount++;
  return (element) => {
    if (!cacheResets) return compute(element);
    const answers = answersAbout(element);
    const known = answers[question];
    return known === undefined ? (answers[question] = compute(element)) : known;
  };
}

/**
 * A built-in getter or method as a plain function. No control of a form can hide it, and on a walk over many kinds of
 * element it is much cheaper than looking the member up on each.
 * @template {object} Owner
 * @template {keyof Owner} Name
 * @param {{ prototype: Owner }} owner
 * @param {Name} name
 * @returns {Owner[Name] extends (...given: infer Given) => infer Result
 *   ? (self: Owner, ...given: Given) => Result : (self: Owner) => Owner[Name]}
 */
function builtInMember({ prototype }, name) {
  const member = Object.getOwnPropertyDescriptor(prototype, name);
  return /** @type {any} */ (Function.prototype.call.bind(member?.get ?? member?.value));
}

export const tagOf = builtInMember(Element, "localName");
export const attributeOf = builtInMember(Element, "getAttribute");
export const firstElementOf = builtInMember(Element, "firstElementChild");
export const openRootOf = builtInMember(Element, "shadowRoot");
export const assignedSlotOf = builtInMember(Element, "assignedSlot");
export const parentElementOf = builtInMember(Node, "parentElement");
export const rootOf = builtInMember(Node, "getRootNode");
export const nextElementOf = builtInMember(Element, "nextElementSibling");
export const previousElementOf = builtInMember(Element, "previousElementSibling");
export const elementCountOf = builtInMember(Element, "childElementCount");
export const attributeNamesOf = builtInMember(Element, "getAttributeNames");
export const boundingBoxOf = builtInMember(Element, "getBoundingClientRect");
export const checkVisibilityOf = builtInMember(Element, "checkVisibility");
export const matchesCss = builtInMember(Element, "matches");
export const nodeTypeOf = builtInMember(Node, "nodeType");
export const firstChildOf = builtInMember(Node, "firstChild");
export const lastChildOf = builtInMember(Node, "lastChild");
export const nextSiblingOf = builtInMember(Node, "nextSibling");
export const textContentOf = builtInMember(Node, "textContent");
const OWN_DOCUMENT = document;
const FORM_PROTOTYPE = HTMLFormElement.prototype;

/** @type {ProxyHandler<Node>} */
const builtInMembersOnly = {
  get(form, key) {
    const member = Reflect.get(FORM_PROTOTYPE, key, form);
    return typeof member === "function" ? member.bind(form) : member;
  },
};

/**
 * A form's controls hide its members, as `<input name="children">` does, even in an isolated world. This gives a view
 * that shows the real ones. Read from it at once: it is not the node, and cannot be compared or passed on.
 * @template {Node} T
 * @param {T} node
 * @returns {T}
 */
export function unclobbered(node) {
  if (Object.getPrototypeOf(node) !== FORM_PROTOTYPE) return node;
  return /** @type {T} */ (new Proxy(node, builtInMembersOnly));
}

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export function isElementNode(node) {
  return nodeTypeOf(node) === Node.ELEMENT_NODE;
}

/** @param {Node} node */
export function isInDocumentTree(node) {
  return rootOf(node) === OWN_DOCUMENT;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOrHost(node) {
  const parent = parentElementOf(node);
  if (parent) return parent;
  const { parentNode } = unclobbered(node);
  return parentNode instanceof ShadowRoot ? parentNode.host : null;
}

/** Its tag and first class, which the items of a list have in common. @param {Element} element */
export function kindOfItem(element) {
  return `${tagOf(element)} ${unclobbered(element).classList[0]}`;
}

/** @param {Node} parent */
export function childNodesOf(parent) {
  /** @type {Node[]} */
  const children = [];
  for (let child = firstChildOf(parent); child; child = nextSiblingOf(child)) children.push(child);
  return children;
}

const ownStyleOf = perElement((element) => getComputedStyle(element));

/**
 * @param {Element} element
 * @param {string} [pseudo]
 */
export function styleOf(element, pseudo) {
  return pseudo ? getComputedStyle(element, pseudo) : ownStyleOf(element);
}

/** The browser takes longer to find that an option is absent than to read it. */
const VISIBILITY_ONLY = {
  checkOpacity: false,
  checkVisibilityCSS: false,
  contentVisibilityAuto: false,
  opacityProperty: false,
  visibilityProperty: true,
};

const VISIBILITY_AND_OPACITY = { ...VISIBILITY_ONLY, opacityProperty: true };

/**
 * Whether the element has a box, of any size, and is not `visibility: hidden`.
 * @param {Element} element
 */
export function isDrawnVisibly(element) {
  return checkVisibilityOf(element, VISIBILITY_ONLY);
}

/** Whether it is drawn, and is neither hidden nor wholly transparent. */
export const isPainted = perElement((element) => checkVisibilityOf(element, VISIBILITY_AND_OPACITY));

/**
 * Whether the element has a box with an area and is not `visibility: hidden`. Opacity does not count.
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  if (isDrawnVisibly(element)) return hasArea(boundingBoxOf(element));
  if (styleOf(element).display !== "contents") return false;
  return childNodesOf(element).some((child) => (isElementNode(child) ? isVisible(child) : isVisibleText(child)));
}

/** @param {Node} node */
export function isVisibleText(node) {
  return node.nodeType === Node.TEXT_NODE && hasArea(contentBoxOf(node));
}

/** The document keeps every range up to date until it is collected, so one serves a whole piece of work. */
const sharedRange = memoized(() => new Range());

/** The box around what an element holds, or around a text. @param {Node} node */
export function contentBoxOf(node) {
  const range = sharedRange(null);
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {DOMRect} box */
function hasArea(box) {
  return box.width > 0 && box.height > 0;
}

/**
 * Trims, makes each run of white space one space, and drops zero-width spaces and soft hyphens.
 * @param {string} text
 */
export function normalizeSpace(text) {
  if (!/[^\S ]| {2}|[\u200b\u00ad]/.test(text)) return text.trim();
  return text
    .replace(/[\u200b\u00ad]/g, "")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/**
 * A regular expression sees the text as it is. A string is compared with white space normalised on both sides.
 * @param {TextPattern} pattern
 * @returns {(text: string) => boolean}
 */
export function patternTest(pattern) {
  if ("regex" in pattern) {
    const regex = new RegExp(pattern.regex, pattern.flags);
    return (text) => text.search(regex) !== -1;
  }
  const wanted = normalizeSpace(pattern.text);
  if (pattern.exact) return (text) => normalizeSpace(text) === wanted;
  const lowered = wanted.toLowerCase();
  return (text) => normalizeSpace(text).toLowerCase().includes(lowered);
}

/**
 * Page text as a string literal on one line, cut to `limit` characters, with nothing that a terminal would obey.
 * @param {string} text
 */
export function quote(text, limit = 80) {
  return escapeControls(JSON.stringify(shortened(text, limit)));
}

/**
 * A short likeness such as `<button#id.class>Text</button>`. It never holds what was typed into a field.
 * @param {Element} element
 */
export function preview(element) {
  const tag = shortened(tagOf(element), 40);
  const id = attributeOf(element, "id");
  const classes = [...unclobbered(element).classList].slice(0, 2).map((name) => `.${shortened(name, 30)}`);
  const type = tag === "input" ? attributeOf(element, "type") : null;
  const marks = [id && `#${shortened(id, 40)}`, ...classes, type && ` type=${quote(type, 20)}`];
  const opening = `<${tag}${marks.join("")}>`;
  const text = shortened(normalizeSpace(leadingText(element)), 40);
  return escapeControls(text ? `${opening}${text}</${tag}>` : opening);
}

/**
 * The start of an element's text, less code and the contents of fields.
 * @param {Element} element
 */
function leadingText(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node = walker.nextNode(); node && text.length < 200; node = walker.nextNode()) {
    const parent = parentOrHost(node);
    if (parent && ["script", "style", "noscript", "textarea"].includes(tagOf(parent))) continue;
    text = (text + node.nodeValue).replace(/\s+/g, " ");
  }
  return text;
}

/**
 * @param {string} text
 * @param {number} limit
 */
function shortened(text, limit) {
  return (text.length > limit ? `${text.slice(0, limit - 1)}…` : text).toWellFormed();
}

/** @param {string} text */
export function escapeControls(text) {
  const escape = (/** @type {string} */ character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escape);
}

/** Anything else that an `<embed>` shows, such as a PDF, gets a frame. */
const RASTER_IMAGE = /^$|^(data:)?image\/(?!svg)|\.(png|jpe?g|gif|webp|avif)($|[?#])/i;

/** Whether it shows a document of its own. @param {Element} element */
export function holdsFrame(element) {
  const tag = tagOf(element);
  if (tag === "object") return element instanceof HTMLObjectElement && element.contentWindow !== null;
  if (tag === "embed") return element instanceof HTMLEmbedElement && !RASTER_IMAGE.test(element.type || element.src);
  return tag === "iframe" || tag === "frame";
}
