// What `tab.dev` asks of a page. None of it is there before the first such call.

import { findFaults } from "./dev/faults.js";
import { measureVitals } from "./dev/vitals.js";

export function faults() {
  return findFaults();
}

export function vitals() {
  return measureVitals();
}
