// Draws a report's ratios as an SVG: a bar for each, with its spread and its target.

const LABEL_WIDTH = 430;
const UNIT_WIDTH = 160;
const WIDEST_RATIO = 2.5;
const LINE = 24;
const TOP = 56;

const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328; dominant-baseline: middle }
  .faint { fill: #656d76 } .paper { fill: #fff } .grid { stroke: #d0d7de } .mark { stroke: #1f2328 }
  .met { fill: #4493f8 } .MISSED { fill: #e8963c }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .faint { fill: #9198a1 } .paper { fill: #0d1117 } .grid { stroke: #3d444d } .mark { stroke: #e6edf3 }
  }`;

const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const xOf = (ratio) => Math.round(LABEL_WIDTH + UNIT_WIDTH * Math.min(ratio, WIDEST_RATIO));

function drawBar({ title, of, best, value, spread, limit, verdict }, index) {
  const y = TOP + LINE * (index + 0.5);
  const isUsual = ["tabshell-mcp", "tabshell-run"].includes(of);
  const subject = title.replaceAll("`", "") + (isUsual ? "" : ` (${of})`);
  return `<text x="${LABEL_WIDTH - 10}" y="${y}" text-anchor="end">${escape(subject)}</text>
<rect class="${verdict}" x="${xOf(0)}" y="${y - 7}" width="${xOf(value) - xOf(0)}" height="14"/>
<path class="mark" d="M${xOf(value * (1 - spread))} ${y}H${xOf(value * (1 + spread))}"/>
<path class="mark" stroke-width="2" d="M${xOf(limit)} ${y - 10}v20"/>
<text x="${xOf(WIDEST_RATIO) + 14}" y="${y}">${value.toFixed(2)} <tspan class="faint">x ${best}</tspan></text>`;
}

export function drawChart({ rows }) {
  const ratios = rows.flatMap(({ title, targets }) =>
    targets.filter(({ best }) => best).map((target) => ({ title, ...target })),
  );
  const [width, height] = [xOf(WIDEST_RATIO) + 170, TOP + LINE * ratios.length + 12];
  const grid = [0, 0.5, 1, 1.5, 2, 2.5].map(
    (ratio) => `<path class="grid" d="M${xOf(ratio)} ${TOP}V${height - 12}"/>
<text class="faint" x="${xOf(ratio)}" y="${TOP - 10}" text-anchor="middle">${ratio}</text>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" role="img">
<title>tabshell's time as a share of its peers'</title>
<style>${STYLE}</style>
<rect class="paper" width="100%" height="100%"/>
<text x="${width / 2}" y="18" text-anchor="middle">tabshell as a share of the peer: shorter is better. The upright mark is the target, and orange misses it.</text>
${[...grid, ...ratios.map(drawBar)].join("\n")}
</svg>
`;
}
