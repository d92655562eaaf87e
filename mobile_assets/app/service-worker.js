// Keeps the app for flight mode. The build puts BUILD, with its version and files, above this line.
const PREFIX = `tfs2f ${self.registration.scope} `;
const CACHE = PREFIX + BUILD.version;

async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll(["./", ...BUILD.files].map((file) => new Request(file, { cache: "reload" })));
  await self.skipWaiting();
}

async function dropOlderBuilds() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(request, { ignoreSearch: true });
  if (kept) return kept;
  const response = await fetch(request);
  // LiteRT.js picks one of its builds, so that one is kept when it is first asked for.
  if (response.ok && request.url.includes("litert_wasm")) await cache.put(request, response.clone());
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
