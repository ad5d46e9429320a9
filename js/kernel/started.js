// Work that has to wait for a running kernel. While the snapshot is made, no op can be called, and V8 lacks its newest
// built-ins, such as `Symbol.asyncDispose`.

/** @type {(() => void)[] | undefined} */
let waiting = [];

/** @param {() => void} work */
export function whenStarted(work) {
  if (waiting) waiting.push(work);
  else work();
}

export function noteStart() {
  waiting?.forEach((work) => work());
  waiting = undefined;
}
