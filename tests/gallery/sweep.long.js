// Every control of every library in the gallery.

import { LIBRARIES } from "./gallery.js";
import { testLibraries } from "./sweep.js";

testLibraries(LIBRARIES);
