// Installing the offline copy.

/** Resolves to whether the app will work in flight mode. */
export async function goOffline() {
  const workers = navigator.serviceWorker;
  if (!workers) return false;
  if (workers.controller) {
    // A new build, perhaps with another model, takes over at once. The work is kept.
    workers.addEventListener("controllerchange", () => location.reload());
    workers.register("service-worker.js").then((found) => found.update()).catch(() => {});
    return true;
  }
  try {
    const { installing } = await workers.register("service-worker.js");
    if (!installing) return true; // a forced reload goes past a worker that is there
    return await new Promise((resolve) => {
      workers.addEventListener("controllerchange", () => resolve(true));
      installing.onstatechange = () => installing.state === "redundant" && resolve(false);
    });
  } catch {
    return false;
  }
}
