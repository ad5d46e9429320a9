// Tells the driver of what no event of the browser's does. `Report` in ops/src/tab/reports.rs reads it.

/** @param {unknown} report */
export function tellDriver(report) {
  Reflect.get(globalThis, "tabshellTell")?.(JSON.stringify(report));
}
