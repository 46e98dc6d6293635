// The browser's own store, for photos that the Pi has yet to save. Without it they last until a reload.

// A Pi that saves nothing may be running this very browser, so then nothing is stored here either.
const isAllowed = Boolean(document.querySelector("main").dataset.saves);

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let opened;
async function using(work) {
  if (!isAllowed) return undefined;
  try {
    opened ??= result(
      Object.assign(indexedDB.open("dermwave"), {
        onupgradeneeded: ({ target }) => target.result.createObjectStore("photos", { keyPath: "label.id" }),
      }),
    );
    return await result(work((await opened).transaction("photos", "readwrite").objectStore("photos")));
  } catch {
    return undefined; // A private window, or a full phone.
  }
}

export const put = ({ label, file, run }) => using((store) => store.put({ label, file, run }));
export const remove = (id) => using((store) => store.delete(id));
export const all = async () => (await using((store) => store.getAll())) ?? [];
