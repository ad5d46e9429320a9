// The engine's only source of frames and delays. It also notices when the page asks for either: the ids of timers
// and of animation frames count up across all worlds, so a gap between two of ours is a request of the page's.

const frames = { lastOwnId: 0, pageSeenAt: -Infinity, timesSeen: 0 };
const timers = { ...frames };
let ownTimers = 0;

/** @param {typeof frames} series @param {number} id */
function noteOwnRequest(series, id) {
  if (id > series.lastOwnId + 1) [series.pageSeenAt, series.timesSeen] = [performance.now(), series.timesSeen + 1];
  series.lastOwnId = id;
  return id;
}

/**
 * Unlike `setTimeout`, this also runs in a frame whose sandbox forbids scripts.
 * @param {number} milliseconds
 * @param {() => void} callback
 */
export function runAfter(milliseconds, callback) {
  void scheduler.postTask(callback, { delay: Math.max(0, Math.ceil(milliseconds)) });
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function pauseFor(milliseconds) {
  return new Promise((resolve) => runAfter(milliseconds, resolve));
}

/** @param {() => void} callback */
export function runInNextFrame(callback) {
  return noteOwnRequest(frames, requestAnimationFrame(callback));
}

/** How long to wait for a frame. None comes to a hidden tab, or to a cross-site frame that is off screen. */
export function framePatience() {
  return window === window.top && !document.hidden ? 500 : 80;
}

/** @param {number} milliseconds @returns {Promise<boolean>} */
function frameComesWithin(milliseconds) {
  return new Promise((resolve) => {
    runInNextFrame(() => resolve(true));
    runAfter(milliseconds, () => resolve(false));
  });
}

/** Says whether a frame came. */
export function nextFrameOrGiveUp() {
  return frameComesWithin(framePatience());
}

/**
 * Waits two animation frames, since the second begins only after the first has gone to the compositor.
 * @param {number} timeout For each, since a frame that is out of sight is never drawn.
 */
export async function drawnOrGiveUp(timeout = framePatience()) {
  if (await frameComesWithin(timeout)) await frameComesWithin(timeout);
}

/** When the page was last found to have asked for a frame, and for a timer; `-Infinity` if it never has. */
export function pageScheduling() {
  cancelAnimationFrame(runInNextFrame(() => {}));
  countPageTimers();
  return { frameAt: frames.pageSeenAt, timerAt: timers.pageSeenAt };
}

/** A number that grows whenever the page has set a timer since the last call. */
export function countPageTimers() {
  clearTimeout(queueOwnTimer(() => {}));
  return timers.timesSeen;
}

/** Exactly how many timers others have set in this document. */
export function othersTimers() {
  countPageTimers();
  return timers.lastOwnId - ownTimers;
}

/**
 * Runs `cause`. If the page's handlers scheduled a timer or a frame, returns a promise that resolves after those.
 * @param {() => void} cause
 */
export function afterEffectsOf(cause) {
  pageScheduling();
  const [seenBefore, start] = [frames.timesSeen + timers.timesSeen, performance.now()];
  cause();
  const { frameAt } = pageScheduling();
  if (frames.timesSeen + timers.timesSeen === seenBefore) return undefined;
  return Promise.all([dueTimersRun(), frameAt >= start && nextFrameOrGiveUp()]);
}

/**
 * After a stall, frames and our own delays can overtake the page's timers that are due. A timer of ours cannot.
 * @returns {Promise<void>}
 */
export function dueTimersRun() {
  return new Promise((resolve) => {
    if (timers.pageSeenAt === -Infinity) return resolve();
    queueOwnTimer(resolve);
    runAfter(framePatience(), resolve);
  });
}

/** @param {() => void} callback */
function queueOwnTimer(callback) {
  ownTimers++;
  // With no delay at all, it would go ahead of the timers that have one.
  return noteOwnRequest(timers, setTimeout(callback, 1));
}

/** Resolves once the page has run the tasks, the frame and the timers that it has asked for by now. */
export async function tasksRun() {
  const framesBefore = frames.timesSeen;
  await pauseFor(0);
  pageScheduling();
  if (frames.timesSeen !== framesBefore) await nextFrameOrGiveUp();
  await dueTimersRun();
}

/** Whether an animation runs whose end the page may be waiting for. */
export function isAnimating() {
  return document.getAnimations().some((it) => it.playState === "running" && it.effect?.getTiming().iterations === 1);
}
