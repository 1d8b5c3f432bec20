// Saves and restores one origin's storage state: localStorage and IndexedDB.

import { decode, encode, type Encoded } from './values.js';

interface Keyed {
  name: string;
  keyPath?: string;
  keyPathArray?: string[];
}

interface Store extends Keyed {
  autoIncrement: boolean;
  indexes: (Keyed & { unique: boolean; multiEntry: boolean })[];
  records: { key?: IDBValidKey; keyEncoded?: Encoded; value?: unknown; valueEncoded?: Encoded }[];
}

interface Database {
  name: string;
  version: number;
  stores: Store[];
}

export interface OriginStorage {
  localStorage: { name: string; value: string }[];
  indexedDB?: Database[];
}

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
  });
}

function createStore(database: IDBDatabase, saved: Store): void {
  const keyPath = saved.keyPathArray ?? saved.keyPath ?? null;
  const store = database.createObjectStore(saved.name, { keyPath, autoIncrement: saved.autoIncrement });
  for (const index of saved.indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
  for (const { key, keyEncoded, value, valueEncoded } of saved.records) {
    const ownKey = keyEncoded === undefined ? key : (decode(keyEncoded) as IDBValidKey);
    store.put(valueEncoded === undefined ? value : decode(valueEncoded), keyPath === null ? ownKey : undefined);
  }
}

export async function restoreStorage(saved: OriginStorage): Promise<void> {
  for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
  const opened = (saved.indexedDB ?? []).map(async ({ name, version, stores }) => {
    const opening = indexedDB.open(name, version);
    opening.addEventListener('upgradeneeded', () => stores.forEach(store => createStore(opening.result, store)));
    (await result(opening)).close();
  });
  await Promise.all(opened);
}

/** The maximum records saved from a store. One with more is a cache, and not a sign-in. */
const RECORD_LIMIT = 2000;

const keyed = ({ name, keyPath }: IDBObjectStore | IDBIndex): Keyed => ({
  name,
  ...(keyPath === null ? {} : typeof keyPath === 'string' ? { keyPath } : { keyPathArray: keyPath }),
});

async function saveStore(store: IDBObjectStore): Promise<Store> {
  const indexes = [...store.indexNames].map(name => store.index(name));
  const [keys, values] = await Promise.all([
    result(store.getAllKeys(null, RECORD_LIMIT)),
    result(store.getAll(null, RECORD_LIMIT)),
  ]);
  return {
    ...keyed(store),
    autoIncrement: store.autoIncrement,
    indexes: indexes.map(index => ({ ...keyed(index), unique: index.unique, multiEntry: index.multiEntry })),
    records: values.map((value, at) => ({
      ...(store.keyPath === null && { keyEncoded: encode(keys[at]) }),
      valueEncoded: encode(value),
    })),
  };
}

async function saveDatabase(name: string): Promise<Database> {
  const database = await result(indexedDB.open(name));
  const stores = [...database.objectStoreNames].map(store => saveStore(database.transaction(store).objectStore(store)));
  // An open connection would block the page's next upgrade.
  database.close();
  return { name, version: database.version, stores: await Promise.all(stores) };
}

const items = (storage: Storage): OriginStorage['localStorage'] =>
  Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '').map(name => ({
    name,
    value: storage.getItem(name) ?? '',
  }));

/** Reads this origin's storage. Null for a document that has none, such as an error page. */
export async function saveStorage(): Promise<
  (OriginStorage & { origin: string; sessionStorage: OriginStorage['localStorage'] }) | null
> {
  if (!/^https?:/.test(origin)) return null;
  const databases = await Promise.all((await indexedDB.databases()).map(({ name = '' }) => saveDatabase(name)));
  return { origin, localStorage: items(localStorage), sessionStorage: items(sessionStorage), indexedDB: databases };
}
