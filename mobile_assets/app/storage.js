// The work in progress, kept in this browser so that a reload loses nothing.

const FORMAT_VERSION = 1;
const KEY = new URL(".", location).pathname;

const opening = new Promise((resolve, reject) => {
  const request = indexedDB.open("tfs2f");
  request.onupgradeneeded = () => request.result.createObjectStore("work");
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function inStore(act) {
  const transaction = (await opening).transaction("work", "readwrite");
  const request = act(transaction.objectStore("work"));
  transaction.commit?.();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const keep = (work) => inStore((store) => store.put({ format_version: FORMAT_VERSION, ...work }, KEY));
export const recall = () => inStore((store) => store.get(KEY));
export const forget = () => inStore((store) => store.delete(KEY));
