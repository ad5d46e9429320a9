// The entry of the kernel's V8 snapshot. The built-in client is in it, so that no kernel has to compile it.

import { offerKernel } from "./kernel/main.js";
import * as client from "./client/browser-client.mjs";

offerKernel(client);
