// A real editor of each kind, a drag library and a select. `sweep.long.js` has the whole gallery.

import { SMALL_LIBRARIES } from "./gallery.js";
import { testLibraries } from "./sweep.js";

testLibraries(SMALL_LIBRARIES, { codemirror5: ["Source"], sortable: ["Cards"], "tom-select": ["Fruit", "City"] });
