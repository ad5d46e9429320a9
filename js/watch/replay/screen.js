// One picture of a past run, with its address and the action's element marked.

import { make, setText } from "../dom.js";

/** @import { Shot, Step } from "./protocol.d.ts" */

export class Screen {
  address = make("p", "");
  picture = Object.assign(make("img", ""), { alt: "The page at this step" });
  mark = Object.assign(make("div", "replay-mark"), { role: "img", ariaLabel: "The action's element" });
  frame = make("div", "replay-frame", this.picture, this.mark);
  reason = make("p", "empty");
  element = make("div", "replay-screen", this.frame, this.reason);

  /**
   * @param {Shot | undefined} shot
   * @param {string | undefined} jpeg
   * @param {Step["target"]} target
   * @param {string} missing What to say if nothing was kept.
   */
  show(shot, jpeg, target, missing) {
    setText(this.address, shot?.url ?? "");
    setText(this.reason, shot?.blank ?? missing);
    this.frame.hidden = !jpeg;
    this.reason.hidden = Boolean(jpeg);
    this.mark.hidden = !target;
    if (!jpeg || !shot?.viewport) return;
    const [width, height] = shot.viewport;
    this.picture.src = `data:image/jpeg;base64,${jpeg}`;
    this.frame.style.setProperty("--ratio", String(width / height));
    this.frame.style.setProperty("--width", `${width}px`);
    const [left, top, across, down] = (target ?? []).map(
      (it, place) => `${(100 * it) / (place % 2 ? height : width)}%`,
    );
    Object.assign(this.mark.style, { left, top, width: across, height: down });
  }
}
