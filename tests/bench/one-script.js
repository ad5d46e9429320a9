// A whole script as its users write it, which both `node` and `tabshell run` are given.
import { chromium } from "playwright-core";
import { WORK } from "./batch.js";

const [url, note, executablePath] = process.argv.slice(2);
const browser = await chromium.launch(executablePath ? { executablePath } : {});
console.log(await WORK.form(await browser.newPage(), { url, note }));
await browser.close();
