// Enlarges the picture, for a small window. The tab itself stays as it is.

import { byId, setText } from "./dom.js";
import { viewport } from "./stage.js";

const STEP = 1.5;
/** Of the tab's own size. */
const LARGEST_SCALE = 3;
const WHEEL_PX_A_DOUBLING = 300;

const [scroller, frame] = [byId("scroller"), byId("frame")];
/** Of the size that fits. */
let zoom = 1;

/** @param {number} factor @param {{ clientX: number, clientY: number }} [fixed] The point that stays where it is. */
function zoomBy(factor, fixed) {
  const [before, window] = [frame.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (before.width === 0) return;
  const { clientX, clientY } = fixed ?? {
    clientX: window.left + window.width / 2,
    clientY: window.top + window.height / 2,
  };
  const wanted = zoom * Math.min(factor, (LARGEST_SCALE * viewport.width) / before.width);
  zoom = wanted < 1.01 ? 1 : wanted;
  frame.style.setProperty("--zoom", String(zoom));
  scroller.classList.toggle("zoomed", zoom > 1);
  const after = frame.getBoundingClientRect();
  const growth = after.width / before.width;
  scroller.scrollBy(
    after.left + (clientX - before.left) * growth - clientX,
    after.top + (clientY - before.top) * growth - clientY,
  );
  setText(byId("zoom-fit"), zoom > 1 ? `${Math.round((100 * after.width) / viewport.width)}%` : "Fit");
}

byId("zoom-in").addEventListener("click", () => zoomBy(STEP));
byId("zoom-out").addEventListener("click", () => zoomBy(1 / STEP));
byId("zoom-fit").addEventListener("click", () => zoomBy(0));
// A pinch on a touchpad arrives as this too.
scroller.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / WHEEL_PX_A_DOUBLING), event);
  },
  { passive: false },
);
