// Compares a snapshot with two witnesses that share no code with it: the text that the page draws, and Chromium's own
// accessibility tree.

/** Runs in a cell. It needs the `cdp` capability. */
export async function gatherEvidence(tab) {
  const snapshot = await tab.snapshot({ budget: Infinity });
  const cdp = await tab.capabilities.get("cdp");
  const { nodes } = await cdp.send("Accessibility.getFullAXTree");
  await cdp.send("Accessibility.disable");
  const spoken = nodes
    .filter((node) => !node.ignored)
    .map(({ role, name, value, properties = [] }) => ({
      role: role?.value,
      name: name?.value ?? "",
      value: value?.value,
      states: Object.fromEntries(properties.map((property) => [property.name, property.value.value])),
    }));
  const drawn = await tab.playwright.evaluate(() => {
    const texts = [];
    const isTopmost = (holder, { left, top, width, height }) => {
      const hits = holder.getRootNode().elementsFromPoint(left + width / 2, top + height / 2);
      const isClear = (hit) => /^rgba\(.*, 0\)$/.test(getComputedStyle(hit).backgroundColor);
      const first = hits.find((hit) => hit.contains(holder) || holder.contains(hit) || !isClear(hit));
      return first === holder || (first?.contains(holder) && getComputedStyle(holder).pointerEvents === "none");
    };
    const visit = (parent) => {
      for (const node of parent.childNodes) {
        if (node.shadowRoot) visit(node.shadowRoot);
        if (node.nodeType === Node.ELEMENT_NODE) visit(node);
        const holder = node.parentElement ?? parent.host;
        if (node.nodeType !== Node.TEXT_NODE || !node.data.trim() || holder.localName === "textarea") continue;
        const range = new Range();
        range.selectNode(node);
        const [box] = range.getClientRects();
        const { width, height } = holder.getBoundingClientRect();
        const isPainted = holder.checkVisibility({ opacityProperty: true, visibilityProperty: true });
        if (box?.width > 1 && width > 1 && height > 1 && isPainted && isTopmost(holder, box)) {
          const { textAlign, fontFamily } = getComputedStyle(holder);
          texts.push({ text: node.data, textAlign, fontFamily });
        }
      }
    };
    visit(document.body);
    return texts;
  });
  return { snapshot, spoken, drawn };
}

const CONTROLS = `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox
  slider spinbutton switch tab textbox treeitem heading`.split(/\s+/);
const STATES = ["checked", "disabled", "expanded", "pressed", "selected"];

const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const isLineNumber = ({ text, textAlign, fontFamily }) =>
  /^\d+$/.test(text) && textAlign === "right" && /mono/i.test(fontFamily);

function parseLine(line) {
  const quoted = line.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const letters = lettersOf(quoted.join("").replace(/\\(?:u\{\w+\}|[nt])/g, ""));
  return {
    words: line
      .replace(/"(?:[^"\\]|\\.)*"/g, " ")
      .split(/[\s:=]+/)
      .filter(Boolean),
    letters,
  };
}

/** What the witnesses have and the snapshot lacks, and what it calls out of sight that is in plain view. */
export function omissionsIn({ snapshot, spoken, drawn }) {
  const lines = snapshot.split("\n").map(parseLine);
  const all = lines.map(({ letters }) => letters).join("");
  const omissions = [];
  for (const piece of drawn.filter((it) => !isLineNumber(it))) {
    const letters = lettersOf(piece.text);
    const holders = lines.filter((line) => line.letters.includes(letters));
    const isDenied = ({ words }) =>
      ["clipped", "covered", "transparent", "facing-away"].some((it) => words.includes(it));
    if (!all.includes(letters)) omissions.push(`text ${JSON.stringify(piece.text.trim())}`);
    else if (letters && holders.length > 0 && holders.every(isDenied)) omissions.push(`in view: ${piece.text.trim()}`);
  }
  for (const { role, name, value, states } of spoken.filter((node) => CONTROLS.includes(node.role))) {
    const label = `${role} ${JSON.stringify(name)}`;
    // Chromium makes a link of any anchor that listens for clicks. A long name is given as the content that it is made of.
    const isNamed = (line) =>
      line.letters.includes(lettersOf(name)) || (name.length > 80 && all.includes(lettersOf(name.slice(0, 30))));
    const own = lines.filter(
      (line) => (line.words[0] === role || (role === "link" && line.words[0] === "clickable")) && isNamed(line),
    );
    // The parts of the browser's own date and media controls have no elements.
    if (own.length === 0 && !spoken.some((node) => /^(Date|InputTime|Video|Audio)/.test(node.role)))
      omissions.push(label);
    if (own.length === 0) continue;
    for (const state of STATES.filter((it) => states[it] === true || states[it] === "true")) {
      // Chromium takes an option that has the focus to be selected.
      if (state === "selected" && states.focused) continue;
      if (!own.some(({ words }) => words.includes(state))) omissions.push(`${label} ${state}`);
    }
    const isValued = ["combobox", "searchbox", "textbox"].includes(role) && typeof value === "string";
    if (isValued && !all.includes(lettersOf(value.slice(0, 30))) && !snapshot.includes("••••••"))
      omissions.push(`${label}: ${value.slice(0, 30)}`);
  }
  return [...new Set(omissions)];
}
