// Every kind of fault. `strike(scene, message, random)` gives false if it found nothing to strike, and may give a
// function that ends the fault. `layers` are those that a call which it interrupts may blame, and the flows that it
// `favours` are chosen more often.

import { familyOf, kernelsOf, kill } from "./processes.js";

const isRenderer = ({ command }) => command.includes("--type=renderer") && !command.includes("--extension-process");
const renderers = (scene) => familyOf(scene.browserProcess).filter(isRenderer);
const garble = ({ text }, random) => void (text[random.pick([0, text.length - 1])] ^= random.pick([1, 0x80]));

/** In JSON, or in CBOR. */
const BEFORE_FIRST_FIELD = /"(result|params|args)":\[?\{"|(result|params)\xd8[^]{6}\xbf([a-w]|x[^])/;

// Nothing tells a lost message from one that is yet to come, so the call runs out of time wherever it was waiting.
const UNNOTICED = { layers: ["connection", "tab", "page", "kernel"], isSilent: true, losesTabs: true };
// The isolated browser ends with its pipe. Any other is connected to again, with the same tabs.
const BROKEN_CONNECTION = { layers: ["connection"], breaksConnection: true, losesTabs: true };

export const FAULTS = {
  "kill the browser": {
    weight: 2,
    layers: ["connection"],
    endsBrowser: true,
    strike: (scene) => kill(familyOf(scene.browserProcess).slice(0, 1)),
  },
  "kill the renderers": { weight: 4, layers: ["tab"], keepsTab: true, strike: (scene) => kill(renderers(scene)) },
  "kill one renderer": {
    weight: 2,
    favours: ["frame"],
    layers: ["tab"],
    keepsTab: true,
    strike: (scene, _, random) => kill([random.pick(renderers(scene))].filter(Boolean)),
  },
  "kill the kernel": {
    weight: 5,
    layers: ["kernel"],
    keepsTab: true,
    strike: (scene) => kill(kernelsOf(scene.client)),
  },
  "kill the native host": {
    weight: 5,
    backend: "extension",
    ...BROKEN_CONNECTION,
    strike: (scene) => kill(familyOf(scene.wire.program).slice(0, 1)),
  },
  "kill tabshell": {
    weight: 2,
    favours: ["storing"],
    layers: [],
    endsClient: true,
    strike: (scene) => kill(scene.noteFamily().slice(0, 1)),
  },
  "hang up on tabshell": {
    weight: 1,
    layers: ["kernel"],
    endsClient: true,
    isOrderly: true,
    strike: (scene) => void (scene.noteFamily(), scene.hangUp()),
  },
  "drop a message": { weight: 4, ...UNNOTICED, strike: (_, message) => void (message.isDropped = true) },
  "rename a field": {
    weight: 2,
    ...UNNOTICED,
    strike(_, { text, isFromBrowser }) {
      const field = BEFORE_FIRST_FIELD.exec(text.toString("latin1", 0, 200));
      if (!field || !isFromBrowser) return false;
      text.write("X", field.index + field[0].length);
    },
  },
  "garble a message": {
    weight: 2,
    ...BROKEN_CONNECTION,
    strike: (_, message, random) => message.isFromBrowser && garble(message, random),
  },
  // The browser does not say which one it could not read.
  "garble a command": {
    weight: 2,
    ...UNNOTICED,
    strike: (_, message, random) => !message.isFromBrowser && garble(message, random),
  },
  "cut the connection": { weight: 2, ...BROKEN_CONNECTION, strike: (_, { link }) => link.cut() },
  "delay messages": {
    weight: 3,
    layers: [],
    keepsTab: true,
    strike(_, { link }, random) {
      link.hold();
      setTimeout(link.release, random.pick([20, 100, 400]));
    },
  },
  "delay messages past the deadline": {
    weight: 3,
    layers: ["connection"],
    isSilent: true,
    keepsTab: true,
    strike: (_, { link }) => (link.hold(), link.release),
  },
  "fill the disk": {
    weight: 4,
    needsDisk: true,
    favours: ["storing", "download", "approval"],
    layers: [],
    strike: (scene, _, random) => (scene.disk.fill(random.pick([0, 0, 1, 8])), scene.disk.free),
  },
};
