// The checks of a recording. `tabshell record` copies this file beside the steps. It runs under Playwright too.

/** How sites usually say that they refused a form. */
export const ERROR_MESSAGES = [
  "[aria-invalid=true], .errorlist, [class*=messages] li.error",
  ":is([role=alert], [class*=message], [class*=alert], [class*=flash], [class*=toast], [class*=notif])" +
    ":is([class*=error], [class*=danger], [class*=negative]):not(:has(form, main))",
].join(", ");

/** How they usually say that all went well. */
const SUCCESS_MESSAGES =
  ":is([role=alert], [role=status], [class*=message], [class*=alert], [class*=flash], [class*=toast], [class*=notif])" +
  ":is([class*=success], [class*=positive]), [class*=messages] li.success";

const SEND_TIMEOUT_MS = 8000;
const ANSWER_TIMEOUT_MS = 30_000;
const SIGN_IN_TIMEOUT_MS = 4000;

/**
 * Call it before the step that makes the page write, and `confirm()` after. That fails unless the server answers as it
 * did in the recording: with a success where that was one, and with a redirect where that was one.
 * @param {any} page
 * @param {string} method
 * @param {string} path See `isAt`.
 * @param {{ status?: number, count?: number, isForm?: boolean, loads?: boolean }} recorded `count`: how many such
 *   requests the step sent. `loads`: a page was loaded afterwards.
 */
export function watchWrite(page, method, path, { status, count = 1, isForm = false, loads = false } = {}) {
  // A step sends one form at most, and a page that saves drafts changes where that goes.
  const matches = (/** @type {any} */ request) =>
    request.method() === method && request.isNavigationRequest() === isForm && (isForm || isAt(request.url(), path));
  const [own, sent, answered, loaded] = [new Set(), signal(), signal(), signal()];
  const isAsRecorded = (/** @type {number} */ answer) =>
    status ? Math.floor(answer / 100) === Math.floor(status / 100) : answer < 400;
  let successes = 0;
  /** The last success settles it, or the first failure. @param {number} answer */
  const hear = (answer) => (answer >= 400 || ++successes === count) && answered.resolve(answer);
  const listeners = Object.entries({
    request: (/** @type {any} */ request) => matches(request) && own.add(request) && sent.resolve(true),
    response: (/** @type {any} */ response) => own.delete(response.request()) && hear(response.status()),
    requestfailed: (/** @type {any} */ request) => own.has(request) && answered.resolve(request.failure()?.errorText),
    load: () => answered.isResolved && loaded.resolve(true),
  });
  for (const [event, listener] of listeners) page.on(event, listener);

  async function fault() {
    if (!(await sent.within(SEND_TIMEOUT_MS))) return "was not sent";
    const answer = await answered.within(ANSWER_TIMEOUT_MS);
    if (typeof answer !== "number") return `got no answer${answer ? ` (${answer})` : ""}`;
    if (isAsRecorded(answer))
      return loads && !(await loaded.within(isForm ? ANSWER_TIMEOUT_MS : SEND_TIMEOUT_MS)) && "led to no new page";
    if (isForm) await loaded.within(SEND_TIMEOUT_MS);
    return `was answered with status ${answer}${status ? `, where the recording had ${status}` : ""}`;
  }

  async function confirm() {
    const failure = failureAtCallerOf(confirm);
    const found = await fault();
    for (const [event, listener] of listeners) page.off(event, listener);
    if (found) throw await failure(page, `${method} ${path} ${found}`);
  }
  return { confirm };
}

/**
 * Waits until the page has loaded at a path.
 * @param {any} page
 * @param {string} path See `isAt`.
 * @param {{ not?: string }} exception
 */
export async function expectPath(page, path, { not } = {}) {
  const hasArrived = (/** @type {unknown} */ url) => isAt(String(url), path) && !(not && isAt(String(url), not));
  const failure = failureAtCallerOf(expectPath);
  try {
    await page.waitForURL(hasArrived, { timeout: ANSWER_TIMEOUT_MS / 2 });
  } catch {
    if (hasArrived(page.url())) return;
    throw await failure(page, `the page is at ${new URL(page.url()).pathname}, and has not gone on to ${path}`);
  }
}

/**
 * Other words will do, if they are marked as a success and name the same things.
 * @param {any} page
 * @param {string} text
 * @param {string[]} inputs Those that are in `text`.
 */
export async function expectMessage(page, text, ...inputs) {
  const failure = failureAtCallerOf(expectMessage);
  const wholeWords = (/** @type {string} */ words) =>
    new RegExp(
      words.trim() ? `(?<!\\w|\\b[Nn]ot )${escaped(words.trim()).replace(/\s+/g, "\\s+")}(?![a-z\\d])` : "(?!)",
    );
  const naming = (/** @type {any} */ messages, /** @type {string} */ input) =>
    messages.filter({ hasText: wholeWords(input) });
  try {
    const messages = page.getByText(wholeWords(text)).or(inputs.reduce(naming, page.locator(SUCCESS_MESSAGES)));
    await messages.filter({ visible: true }).first().waitFor({ timeout: SEND_TIMEOUT_MS });
  } catch {
    throw await failure(page, `the page does not say ${JSON.stringify(text)}`);
  }
}

/** @param {any} page */
export async function expectNoError(page) {
  const failure = failureAtCallerOf(expectNoError);
  if ((await errorsIn(page)).length > 0) throw await failure(page, "the site showed no error in the recording");
}

/**
 * Whether the page asks for a sign-in. A browser that holds a login is let through, or sent on.
 * @param {any} page
 * @param {any} first What the sign-in begins with.
 * @param {string} [path] Where it leads, if that is another page.
 */
export async function isSignedOut(page, first, path) {
  const isAsking = async () => {
    for (const locator of [first, page.locator("input[type=password]")]) {
      if ((await locator.filter({ visible: true }).count()) > 0) return true;
    }
    return false;
  };
  for (const end = Date.now() + SIGN_IN_TIMEOUT_MS; Date.now() < end; await page.waitForTimeout(50)) {
    if (await isAsking()) return true;
    if (path && isAt(page.url(), path)) break;
  }
  // The page may still be asking its server.
  await page.waitForLoadState("networkidle", { timeout: SIGN_IN_TIMEOUT_MS }).catch(() => {});
  return isAsking();
}

/** Saves it in a new folder, so that no run replaces another's. Returns its path. @param {any} download */
export async function save(download) {
  const folder = `${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}-${Math.random().toString(36).slice(2, 8)}`;
  const file = `downloads/${folder}/${download.suggestedFilename().replaceAll("/", "_")}`;
  await download.saveAs(file);
  return file;
}

/** Text as part of a regular expression. @param {string} text */
export function escaped(text) {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/**
 * In `path`, `:number` stands for a segment of digits and `*` for any segment. The query is not compared.
 * @param {string} address
 * @param {string} path
 */
function isAt(address, path) {
  const { pathname, hash } = new URL(address);
  const [found, wanted] = [pathname + (path.includes("#") ? hash.split("?")[0] : ""), path].map((it) => it.split("/"));
  const fits = (/** @type {string} */ segment, /** @type {number} */ index) =>
    segment === found[index] || (segment === ":number" ? /^\d+$/.test(found[index]) : segment === "*" && found[index]);
  return found.length === wanted.length && wanted.every(fits);
}

/** @param {any} page @returns {Promise<string[]>} */
async function errorsIn(page) {
  const texts = await page.locator(ERROR_MESSAGES).filter({ visible: true }).allInnerTexts();
  return texts.map((/** @type {string} */ text) => text.replace(/\s+/g, " ").trim().slice(0, 200)).filter(Boolean);
}

/** The error is made now, so that its line is the step's. @param {Function} check */
function failureAtCallerOf(check) {
  const error = new Error("the task may not have been done");
  Reflect.get(Error, "captureStackTrace")(error, check);
  return async (/** @type {any} */ page, /** @type {string} */ reason) => {
    const shown = [...new Set(await errorsIn(page).catch(() => []))].slice(0, 3).map((text) => JSON.stringify(text));
    const message = `${error.message}: ${reason}${shown.length > 0 ? `. The page says ${shown.join(", ")}` : ""}`;
    return Object.assign(error, { stack: error.stack?.replace(error.message, () => message), message });
  };
}

/** A value that is to come. The first counts. */
function signal() {
  const { promise, resolve } = Promise.withResolvers();
  return {
    isResolved: false,
    /** @param {unknown} value */
    resolve(value) {
      this.isResolved = true;
      resolve(value);
    },
    /** `undefined` if it has not come in time. @param {number} milliseconds */
    within(milliseconds) {
      const late = Promise.withResolvers();
      const timer = setTimeout(late.resolve, milliseconds);
      return Promise.race([promise, late.promise]).finally(() => clearTimeout(timer));
    },
  };
}
