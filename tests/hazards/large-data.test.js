// Long texts leave a page in pieces, and large arguments enter it by a file.
import { after, test } from "node:test";
import { sessionOf, workspaceWith } from "../policy/support.js";
import { testLargeData } from "./large-data.js";

const workspace = await workspaceWith({ after });
await testLargeData({ after, test }, workspace, () => sessionOf(workspace, ["--allow", "cdp=*"]));
