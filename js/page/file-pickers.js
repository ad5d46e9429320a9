// Runs among a page's own scripts, and stands in for the pickers of the File System Access API.

/**
 * While a script listens for file choosers, the browser aborts a File System Access picker and offers no way to answer
 * it. This then asks through an `<input type=file>`. What is written to a handle becomes a download.
 */
export function convertFilePickers() {
  whenIntercepted("showOpenFilePicker", async (options) =>
    (await chooseFiles({ multiple: Boolean(options?.multiple) })).map(fileHandleFor),
  );
  whenIntercepted("showDirectoryPicker", async () => {
    const files = await chooseFiles({ webkitdirectory: true });
    return folderHandleFor(files, 0);
  });
  whenIntercepted("showSaveFilePicker", (options) => fileHandleFor(new File([], options?.suggestedName ?? "download")));
}

/**
 * @param {string} name A function of the window's.
 * @param {(options: any) => unknown} standIn
 */
function whenIntercepted(name, standIn) {
  const [original, mark] = [Reflect.get(window, name), Symbol.for("tabshell.picker")];
  if (!original || mark in original) return;
  const wrapped = new Proxy(original, {
    has: (show, key) => key === mark || key in show,
    apply: (show, receiver, given) =>
      /** @type {Promise<unknown>} */ (Reflect.apply(show, receiver, given)).catch((error) => {
        if (!error.message.includes("setInterceptFileChooserDialog")) throw error;
        return standIn(given[0]);
      }),
  });
  Reflect.set(window, name, wrapped);
}

/** @param {{ multiple?: boolean, webkitdirectory?: boolean }} properties @returns {Promise<File[]>} */
function chooseFiles(properties) {
  const input = Object.assign(document.createElement("input"), { type: "file", ...properties });
  return new Promise((resolve, reject) => {
    input.onchange = input.oncancel = () =>
      input.files?.length ? resolve([...input.files]) : reject(new DOMException("No file was chosen.", "AbortError"));
    input.click();
  });
}

/** @param {{ prototype: object }} kind @param {object} members */
function handleOfKind({ prototype }, members) {
  const granted = async () => "granted";
  const handle = {
    __proto__: prototype,
    ...members,
    queryPermission: granted,
    requestPermission: granted,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
  };
  return handle;
}

/** @param {File} file */
function fileHandleFor(file) {
  const { name } = file;
  /** @param {Blob} content */
  const save = (content) => {
    file = new File([content], name, { type: file.type });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
  };
  return handleOfKind(FileSystemFileHandle, {
    kind: "file",
    name,
    getFile: async () => file,
    createWritable: async ({ keepExistingData = false } = {}) => writableOn(keepExistingData ? file : new Blob(), save),
  });
}

/** @param {Blob} content @param {(content: Blob) => void} save */
function writableOn(content, save) {
  let position = 0;
  const upTo = (/** @type {number} */ size) =>
    new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
  /** @param {any} chunk */
  const write = async (chunk) => {
    const command = chunk instanceof Blob || !chunk.type ? { type: "write", data: chunk } : chunk;
    position = command.position ?? position;
    if (command.type === "truncate") [content, position] = [upTo(command.size), Math.min(position, command.size)];
    if (command.type !== "write") return;
    const data = new Blob([command.data]);
    content = new Blob([upTo(position), data, content.slice(position + data.size)]);
    position += data.size;
  };
  return Object.assign(new WritableStream({ write, close: () => save(content) }), {
    write,
    seek: (/** @type {number} */ position) => write({ type: "seek", position }),
    truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
  });
}

/**
 * @param {File[]} files All that are below the folder.
 * @param {number} depth Of the folder's name in their paths.
 * @returns {object}
 */
function folderHandleFor(files, depth) {
  const partsOf = (/** @type {File} */ file) => file.webkitRelativePath.split("/");
  /** @type {Map<string, any>} */
  const children = new Map();
  for (const [name, below] of Map.groupBy(files, (file) => partsOf(file)[depth + 1])) {
    const isFile = partsOf(below[0]).length === depth + 2;
    children.set(name, isFile ? fileHandleFor(below[0]) : folderHandleFor(below, depth + 1));
  }
  const finder = (/** @type {string} */ kind) => async (/** @type {string} */ name) => {
    if (children.get(name)?.kind === kind) return children.get(name);
    throw new DOMException(`There is no ${kind} of that name, and none can be created.`, "NotFoundError");
  };
  const lister = (/** @type {"entries" | "keys" | "values"} */ method) =>
    async function* () {
      yield* children[method]();
    };
  return handleOfKind(FileSystemDirectoryHandle, {
    kind: "directory",
    name: partsOf(files[0])[depth],
    getFileHandle: finder("file"),
    getDirectoryHandle: finder("directory"),
    entries: lister("entries"),
    keys: lister("keys"),
    values: lister("values"),
    [Symbol.asyncIterator]: lister("entries"),
  });
}
