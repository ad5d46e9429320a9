// A pixel of `tab.screenshot()` is the coordinate to click, at any device scale and zoom.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { usePageSession } from "../support/page-session.js";

const PAGE = `<body style="height: 3000px"><script>onload = () => scrollTo(0, 400)</script>
  <div onclick="document.title = 'hit'" style="position: absolute; left: 701px; top: 833px; width: 6px; height: 6px; background: red">`;

const FIND_RED = `async (bytes) => {
  const image = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.drawImage(image, 0, 0);
  const { data } = canvas.getImageData(0, 0, image.width, image.height);
  const red = [];
  for (let at = 0; at < data.length; at += 4) if (data[at + 1] < 100) red.push(at / 4);
  const middle = (values) => (Math.min(...values) + Math.max(...values)) / 2;
  return [middle(red.map((at) => at % image.width)), middle(red.map((at) => Math.floor(at / image.width)))];
}`;

function zoomed(zoom) {
  const preferences = JSON.stringify({ partition: { default_zoom_level: { x: Math.log(zoom) / Math.log(1.2) } } });
  return `for flag; do case $flag in --user-data-dir=*) profile=\${flag#*=}/Default;; esac; done
    mkdir -p "$profile"; echo '${preferences}' > "$profile/Preferences"`;
}

for (const zoom of [1, 0.8, 1.25]) {
  describe(`zoom ${zoom}`, () => {
    const it = usePageSession({ launcher: zoomed(zoom) });
    for (const scale of [1, 1.5, 2]) {
      test(`device scale ${scale}`, async () => {
        await it.open(PAGE);
        await it.output(`await page.setViewportSize({ width: 1280, height: 720, deviceScaleFactor: ${scale} })`);
        assert.equal((await it.value(`page.evaluate(() => devicePixelRatio)`)).toFixed(3), (zoom * scale).toFixed(3));
        await it.output(`await page.mouse.click(...(await page.evaluate(${FIND_RED}, await tab.screenshot())))`);
        assert.equal(await it.value("tab.title()"), "hit");
      });
    }
  });
}
