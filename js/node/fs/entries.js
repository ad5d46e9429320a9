// What `stat` and `readdir` return.

class Entry {
  #kind;

  /** @param {string} kind */
  constructor(kind) {
    this.#kind = kind;
  }

  isFile() {
    return this.#kind === "File";
  }

  isDirectory() {
    return this.#kind === "Directory";
  }

  isSymbolicLink() {
    return this.#kind === "SymbolicLink";
  }

  isFIFO() {
    return this.#kind === "FIFO";
  }

  isSocket() {
    return this.#kind === "Socket";
  }

  isBlockDevice() {
    return this.#kind === "BlockDevice";
  }

  isCharacterDevice() {
    return this.#kind === "CharacterDevice";
  }
}

export class Stats extends Entry {
  /** @param {{ kind: string } & Record<`${string}Ms`, number>} found */
  constructor({ kind, ...numbers }, asBigInts = false) {
    super(kind);
    const dates = ["atime", "mtime", "ctime", "birthtime"].map((time) => [
      time,
      new Date(Math.round(numbers[`${time}Ms`])),
    ]);
    Object.assign(this, numbers, Object.fromEntries(dates));
    for (const [name, number] of asBigInts ? Object.entries(numbers) : []) {
      Reflect.set(this, name, BigInt(Math.trunc(number)));
      if (name.endsWith("Ms")) Reflect.set(this, name.replace("Ms", "Ns"), BigInt(Math.round(number * 1000)) * 1000n);
    }
  }
}

export class Dirent extends Entry {
  /** @param {string} name @param {string} kind @param {string} parentPath */
  constructor(name, kind, parentPath) {
    super(kind);
    this.name = name;
    this.parentPath = parentPath;
  }

  get path() {
    return this.parentPath;
  }
}
