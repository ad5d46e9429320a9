// Reads and replaces an origin's local storage and IndexedDB, in the format of Playwright's storage state.

import { fromStored, isPlainJson, toStored } from "./stored-values.js";

/** @typedef {{ keyPath?: string, keyPathArray?: string[] }} Keyed */
/** @typedef {Keyed & { name: string, multiEntry: boolean, unique: boolean }} Index */
/** @typedef {{ key?: any, keyEncoded?: any, value?: any, valueEncoded?: any }} StoredRecord */
/** @typedef {Keyed & { name: string, autoIncrement: boolean, indexes: Index[], records: StoredRecord[] }} Store */
/** @typedef {{ name: string, version: number, stores: Store[] }} Database */

/** @param {boolean} withDatabases */
export async function read(withDatabases) {
  const items = Object.keys(localStorage).map((name) => ({ name, value: localStorage.getItem(name) }));
  const databases = withDatabases ? await Promise.all((await databaseNames()).map(readDatabase)) : undefined;
  return { origin: location.origin, localStorage: items, indexedDB: databases };
}

/** @param {{ localStorage: { name: string, value: string }[], indexedDB?: Database[] }} state */
export async function write({ localStorage: items, indexedDB: databases = [] }) {
  for (const name of await databaseNames()) await resultOf(indexedDB.deleteDatabase(name));
  for (const database of databases) await writeDatabase(database);
  localStorage.clear();
  for (const { name, value } of items) localStorage.setItem(name, value);
}

/** Leaves all else as it is. @param {{ name: string }[]} gone @param {{ name: string, value: string }[]} added */
export function changeItems(gone, added) {
  for (const { name } of gone) localStorage.removeItem(name);
  for (const { name, value } of added) localStorage.setItem(name, value);
}

async function databaseNames() {
  return (await indexedDB.databases()).flatMap(({ name }) => name ?? []);
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error(request.error?.message));
    request.addEventListener("blocked", () => reject(new Error("a page holds a database open. Close it first")));
  });
}

/** @param {{ keyPath: string | string[] | null }} source @returns {Keyed} */
function keyPathOf({ keyPath }) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {string} name @returns {Promise<Database>} */
async function readDatabase(name) {
  const database = await resultOf(indexedDB.open(name));
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores = transaction ? await Promise.all(names.map((it) => readStore(transaction.objectStore(it)))) : [];
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @param {IDBObjectStore} store @returns {Promise<Store>} */
async function readStore(store) {
  const indexes = [...store.indexNames]
    .map((name) => store.index(name))
    .map((index) => ({ name: index.name, ...keyPathOf(index), multiEntry: index.multiEntry, unique: index.unique }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const field = async (/** @type {string} */ name, /** @type {unknown} */ value) =>
    isPlainJson(value) ? { [name]: value } : { [`${name}Encoded`]: await toStored(value) };
  const records = await Promise.all(
    values.map(async (value, at) => ({
      ...(store.keyPath === null && (await field("key", keys[at]))),
      ...(await field("value", value)),
    })),
  );
  return { name: store.name, autoIncrement: store.autoIncrement, ...keyPathOf(store), records, indexes };
}

/** @param {Database} database */
async function writeDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  /** @type {unknown} */
  let fault;
  opening.onupgradeneeded = () => {
    try {
      for (const store of stores) writeStore(opening.result, store);
    } catch (error) {
      fault = error;
      opening.transaction?.abort();
    }
  };
  (await resultOf(opening).catch((error) => Promise.reject(fault ?? error))).close();
}

/** @param {IDBDatabase} database @param {Store} store */
function writeStore(database, { name, autoIncrement, keyPath, keyPathArray, indexes, records }) {
  const store = database.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
  for (const { key, keyEncoded, value, valueEncoded } of records) {
    store.add(
      valueEncoded === undefined ? value : fromStored(valueEncoded),
      keyEncoded === undefined ? key : fromStored(keyEncoded),
    );
  }
}
