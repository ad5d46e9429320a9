// LCP, CLS, INP and TTFB as web.dev defines them, from the entries that the browser keeps unasked.

import { drawnOrGiveUp, pauseFor } from "../actions/clock.js";
import { preview } from "../dom.js";
import { mentionsOf } from "./mentions.js";

/** @typedef {Record<string, any[]>} Entries Of each type. The DOM's own declarations lack most of these. */

const TYPES = ["largest-contentful-paint", "layout-shift", "event", "first-input", "long-animation-frame"];
/** Up to the first is good, and past the second is poor. */
const LIMITS = { lcp: [2500, 4000], cls: [0.1, 0.25], inp: [200, 500], ttfb: [800, 1800], script: [500, 1000] };
/** Unasked, the browser keeps only the first interaction and those that take this long. */
const SHORTEST_KEPT_EVENT = 104;
const FRAME = 16;
const SHORTLY = 300;
const ENTRIES_KEPT = 2000;
/** An interaction is reported once the frame after it has been shown. */
const PRESENTATION_WAIT = 60;
/**
 * An emulated viewport may be larger than its window. A frame that changes nothing inside the window is not shown until
 * a later one is, and its entries wait for that. A frame that seems to take this long to be shown was one of those.
 */
const HELD_FRAME = 250;

export async function measureVitals() {
  const { entries, observer, missedInteractions } = observe();
  // It changes every pixel too little to see, which brings out the entries of held frames.
  document.documentElement?.animate({ opacity: [0.99, 1] }, PRESENTATION_WAIT / 2);
  await drawnOrGiveUp(10 * PRESENTATION_WAIT);
  await pauseFor(PRESENTATION_WAIT);
  keepEntries(entries, observer.takeRecords());
  const [load] = /** @type {any[]} */ (performance.getEntriesByType("navigation"));
  const ttfb = load?.responseStart > 0 ? firstByte(load) : null;
  return {
    lcp: largestPaint(entries, load?.activationStart ?? 0, ttfb?.value ?? 0),
    cls: layoutShift(entries),
    inp: slowestInteraction(entries, missedInteractions),
    ttfb,
    longestScript: longestScript(entries),
  };
}

/** From the first call on, the page is observed, so that short interactions count too. */
function observe() {
  const key = Symbol.for("vitals");
  if (!Reflect.has(globalThis, key)) {
    /** @type {Entries} */
    const entries = Object.fromEntries(TYPES.map((type) => [type, []]));
    const observer = new PerformanceObserver((list) => keepEntries(entries, list.getEntries()));
    for (const type of TYPES.filter((type) => PerformanceObserver.supportedEntryTypes.includes(type))) {
      observer.observe(/** @type {any} */ ({ type, buffered: true, durationThreshold: 16 }));
    }
    Reflect.set(globalThis, key, { entries, observer, missedInteractions: interactionCount() });
  }
  return /** @type {{ entries: Entries, observer: PerformanceObserver, missedInteractions: number }} */ (
    Reflect.get(globalThis, key)
  );
}

/** @param {Entries} entries @param {any[]} added */
function keepEntries(entries, added) {
  for (const entry of added.filter((it) => it.entryType !== "event" || it.interactionId)) {
    if (entries[entry.entryType].push(entry) > ENTRIES_KEPT) entries[entry.entryType].shift();
  }
}

/** @returns {number} */
function interactionCount() {
  return Reflect.get(performance, "interactionCount") ?? 0;
}

/** @param {keyof typeof LIMITS} name @param {number} value */
function rated(name, value) {
  const rating = value <= LIMITS[name][0] ? "good" : value <= LIMITS[name][1] ? "needs-improvement" : "poor";
  return { value: name === "cls" ? Number(value.toFixed(4)) : Math.round(value), rating };
}

/** The time from each mark to the next, under the later one's name. @param {number} start @param {Record<string, number>} marks */
function phasesOf(start, marks) {
  const span = (/** @type {number} */ mark) => Math.round(-start + (start = Math.max(start, mark)));
  return Object.fromEntries(Object.entries(marks).map(([name, mark]) => [name, span(mark)]));
}

/** @template T @param {T[]} items @param {(item: T) => number} size @returns {T | undefined} */
function largestOf(items, size) {
  return items.toSorted((one, other) => size(other) - size(one))[0];
}

/** @param {Node | null | undefined} node */
function elementOf(node) {
  return (node instanceof Element ? node : node?.parentElement) ?? undefined;
}

/** @param {Element | undefined} element */
function described(element) {
  return element ? preview(element) : undefined;
}

/** @param {any} load */
function firstByte(load) {
  const { activationStart: start = 0, domainLookupStart, connectStart, connectEnd, responseStart } = load;
  const phases = phasesOf(start, {
    waiting: domainLookupStart,
    dns: connectStart,
    connect: connectEnd,
    server: responseStart,
  });
  return { ...rated("ttfb", Math.max(0, responseStart - start)), url: load.name, phases };
}

/** @param {Entries} entries @param {number} start @param {number} ttfb */
function largestPaint(entries, start, ttfb) {
  const paint = entries["largest-contentful-paint"].at(-1);
  if (!paint) return null;
  const time = paint.startTime - paint.paintTime > HELD_FRAME ? paint.paintTime : paint.startTime;
  const [file] = /** @type {PerformanceResourceTiming[]} */ (paint.url ? performance.getEntriesByName(paint.url) : []);
  const loading = file && {
    loadDelay: file.requestStart || file.startTime,
    load: Math.min(file.responseEnd, time),
  };
  return {
    ...rated("lcp", Math.max(0, time - start)),
    element: described(paint.element),
    url: paint.url || undefined,
    phases: phasesOf(start, { ttfb: start + ttfb, ...loading, renderDelay: time }),
    mentions: mentionsOf(paint.element),
  };
}

/** The worst burst: shifts under a second apart, for at most five. @param {Entries} entries */
function layoutShift(entries) {
  // An emulated phone resizes a page as it starts to load, which the browser takes for the user's doing.
  const firstPaint = performance.getEntriesByType("paint").at(-1)?.startTime ?? 0;
  const isUnprompted = (/** @type {any} */ shift) => !shift.hadRecentInput || shift.lastInputTime < firstPaint;
  /** @type {any[][]} */
  const bursts = [];
  for (const shift of entries["layout-shift"].filter(isUnprompted)) {
    const last = bursts.at(-1);
    const goesOn = last && shift.startTime - last.at(-1).startTime < 1000 && shift.startTime - last[0].startTime < 5000;
    if (goesOn) last.push(shift);
    else bursts.push([shift]);
  }
  const total = (/** @type {any[]} */ burst) => burst.reduce((sum, shift) => sum + shift.value, 0);
  const worst = largestOf(bursts, total) ?? [];
  const largest = largestOf(worst, (shift) => shift.value);
  const source = largest?.sources.find((/** @type {any} */ it) => it.node);
  const moved = elementOf(source?.node);
  const distance = source && Math.round(source.currentRect.y - source.previousRect.y);
  const pusher = moved && distance > 0 ? pusherOf(moved, distance) : undefined;
  const blame = { element: described(moved), movedDown: distance || undefined, pushedBy: described(pusher) };
  return {
    ...rated("cls", total(worst)),
    ...blame,
    afterRequest: largest && requestBefore(largest.startTime),
    mentions: mentionsOf(pusher),
  };
}

/** The last answer that came shortly before a moment. @param {number} time */
function requestBefore(time) {
  const files = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  const isRecent = (/** @type {PerformanceResourceTiming} */ it) =>
    it.responseStart <= time && Math.abs(time - it.responseEnd) < SHORTLY;
  return largestOf(
    files.filter((it) => it.initiatorType !== "script" && isRecent(it)),
    (it) => it.responseEnd,
  )?.name;
}

/** What stands before an element and is about as high as the element has moved. @param {Element} moved @param {number} distance */
function pusherOf(moved, distance) {
  const before = [];
  for (let /** @type {Element | null} */ level = moved; level; level = level.parentElement) {
    for (let other = level.previousElementSibling; other && before.length < 200; other = other.previousElementSibling) {
      before.push(...other.querySelectorAll("img:not([height]), iframe, video"), other);
    }
  }
  const misfit = (/** @type {Element} */ it) => Math.abs(it.getBoundingClientRect().height - distance);
  return largestOf(
    before.filter((it) => misfit(it) < distance / 3),
    (it) => -Math.floor(misfit(it) / 8),
  );
}

/** One in every fifty interactions is let off as an outlier. @param {Entries} entries @param {number} missed */
function slowestInteraction(entries, missed) {
  const interactions = [
    ...Map.groupBy([...entries.event, ...entries["first-input"]], (it) => it.interactionId).values(),
  ];
  const durations = new Map(interactions.flat().map((event) => [event, durationOf(event, entries)]));
  const length = (/** @type {any[]} */ events) => Math.max(...events.map((event) => durations.get(event) ?? 0));
  interactions.sort((one, other) => length(other) - length(one));
  const all = interactions[Math.min(interactions.length - 1, Math.floor(interactionCount() / 50))];
  if (!all) return null;
  const events = all.filter((event) => length([event]) > length(all) - 16);
  const event = largestOf(events, (it) => it.processingEnd - it.processingStart);
  const [start, end] = [event.startTime, event.startTime + length(all)];
  const isDuring = (/** @type {any} */ script) => script.startTime < end && script.startTime + script.duration > start;
  const target = elementOf(all.find((it) => it.target)?.target);
  return {
    ...rated("inp", length(all)),
    atMost: missed > 1 && length(all) < SHORTEST_KEPT_EVENT ? SHORTEST_KEPT_EVENT : undefined,
    event: event.name,
    element: described(target),
    phases: phasesOf(start, {
      inputDelay: event.processingStart,
      processing: Math.min(event.processingEnd, end),
      presentation: end,
    }),
    script: siteOf(largestOf(scriptsOf(entries).filter(isDuring), (script) => script.duration)),
    mentions: mentionsOf(target),
  };
}

/** Until its frame was shown or, if that was held, drawn. @param {any} event @param {Entries} entries @returns {number} */
function durationOf(event, entries) {
  let drawn = event.processingEnd;
  for (const frame of entries["long-animation-frame"]) {
    if (frame.startTime <= drawn + 2 * FRAME) drawn = Math.max(drawn, frame.startTime + frame.duration);
  }
  const wasHeld = event.startTime + event.duration - drawn > HELD_FRAME;
  return wasHeld ? Math.ceil((drawn - event.startTime) / 8) * 8 : event.duration;
}

/** Those without an address are ours, or an `evaluate` of the script's. @param {Entries} entries @returns {any[]} */
function scriptsOf(entries) {
  return entries["long-animation-frame"].flatMap((frame) => frame.scripts).filter((script) => script.sourceURL);
}

/** @param {any} script */
function siteOf(script) {
  if (!script) return undefined;
  // The start of a whole script says nothing of where its time went.
  const isWhole = script.invokerType.endsWith("-script") || script.sourceCharPosition < 0;
  // Nothing tells which of a document's inline scripts a position is in.
  const isInline = script.sourceURL === performance.getEntriesByType("navigation")[0]?.name.split("#")[0];
  const position = isWhole || isInline ? { lineNumber: -1, columnNumber: -1 } : { offset: script.sourceCharPosition };
  return { url: script.sourceURL, functionName: script.sourceFunctionName, ...position };
}

/** @param {Entries} entries */
function longestScript(entries) {
  const length = (/** @type {any} */ script) => script.duration - script.pauseDuration;
  const script = largestOf(scriptsOf(entries), length);
  if (!script) return undefined;
  const forcedLayout = Math.round(script.forcedStyleAndLayoutDuration) || undefined;
  return {
    ...rated("script", length(script)),
    trigger: script.invokerType,
    url: script.sourceURL,
    forcedLayout,
    script: siteOf(script),
  };
}
