// What the browser keeps for this class. Each tab has its own record, and holds a lock on it for as long as it is open.
export const CLASS = document.querySelector("meta[name=class-id]").content;
const TAB_PREFIX = `${CLASS} tab `;
const RELOAD_TIMEOUT = 2000; // ms for the previous page of this tab to release the lock

export const storage = { hasFailed: false };

function write(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false; // It is full.
  }
}

const read = (key) => JSON.parse(localStorage.getItem(key));

export const readShared = (name) => read(`${CLASS} ${name}`);
export const writeShared = (name, value) => write(`${CLASS} ${name}`, value);

function holdLock(key) {
  return new Promise((resolve) => {
    const keep = () => new Promise(() => resolve(true));
    navigator.locks.request(key, { signal: AbortSignal.timeout(RELOAD_TIMEOUT) }, keep).catch(() => resolve(false));
  });
}

/** Return this tab's storage key, and lock it. A reload gets the same one. A duplicated tab inherits the key but not the lock, and so takes a new one. */
async function claimTabKey() {
  let key = sessionStorage.getItem(CLASS);
  while (!key || !(await holdLock(key))) key = TAB_PREFIX + crypto.randomUUID();
  sessionStorage.setItem(CLASS, key);
  return key;
}

const tabKey = await claimTabKey();

export const readOwn = () => read(tabKey);

export function writeOwn(record) {
  storage.hasFailed = !write(tabKey, record);
}

/** Pass `adopt` the record of each tab that has been closed. It must keep what it wants with `writeOwn`. */
export async function adoptClosedTabs(adopt) {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(TAB_PREFIX))) {
    await navigator.locks.request(key, { ifAvailable: true }, (lock) => {
      const record = lock && read(key);
      if (!record) return;
      adopt(record);
      if (!storage.hasFailed) write(key, null);
    });
  }
}
