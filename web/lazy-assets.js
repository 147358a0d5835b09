// The lazy assets are large files that are not precached: see glassbead.site.lazy_assets. Each is downloaded
// when first needed, into a cache that outlives the build. `assets` maps names to { title, size, sha256, needs_gpu }.

// The page and the service worker are in the same directory. One origin may serve several copies of the site.
const SITE_URL = new URL(".", location.href);
const CACHE_NAME = `glassbead-lazy ${SITE_URL.pathname}`;

function getUrl(assets, name) {
  return new URL(`${name}?${assets[name].sha256}`, SITE_URL).href;
}

// Resolves to undefined where the Cache API is missing or refused, as on plain HTTP.
async function openCache() {
  return globalThis.caches?.open(CACHE_NAME).catch(() => undefined);
}

async function downloadAsset(assets, name, onProgress) {
  const { size, sha256 } = assets[name];
  const response = await fetch(getUrl(assets, name));
  if (!response.ok) throw new Error(`${name} could not be fetched`);
  const bytes = new Uint8Array(size);
  const reader = response.body.getReader();
  let loadedSize = 0;
  for (let chunk; !(chunk = await reader.read()).done; onProgress?.(loadedSize)) {
    bytes.set(chunk.value, loadedSize);
    loadedSize += chunk.value.length;
  }
  // The `integrity` option of fetch would hide the progress. Plain HTTP has no crypto.subtle.
  const digest = crypto.subtle && new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const actualHash = digest ? Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") : sha256;
  if (loadedSize !== size || actualHash !== sha256) throw new Error(`${name} is damaged, or belongs to another build`);
  return new Blob([bytes]);
}

// For the page. It dispatches "lazyassetprogress" on the window as downloads start, advance and end.
export function createLazyAssetLoader(assets) {
  const downloads = new Map(); // by name: a promise of a blob
  const loadedSizes = new Map(); // by name, for every download since the loader was last idle

  // The GPU build of ONNX Runtime needs JavaScript Promise Integration too.
  const supportsGpuRuntime = Boolean(navigator.gpu && globalThis.WebAssembly?.Suspending);
  const usableNames = Object.keys(assets).filter((name) => supportsGpuRuntime || !assets[name].needs_gpu);

  function reportProgress() {
    const names = [...loadedSizes.keys()];
    const detail = JSON.stringify({
      titles: [...new Set(names.map((name) => assets[name].title))],
      loaded: names.reduce((sum, name) => sum + loadedSizes.get(name), 0),
      total: names.reduce((sum, name) => sum + assets[name].size, 0),
    });
    dispatchEvent(new CustomEvent("lazyassetprogress", { detail }));
  }

  async function downloadAndCache(name, cache) {
    function recordProgress(loadedSize) {
      loadedSizes.set(name, loadedSize);
      reportProgress();
    }
    try {
      recordProgress(0);
      const blob = await downloadAsset(assets, name, recordProgress);
      await cache?.put(getUrl(assets, name), new Response(blob)).catch(() => {}); // The storage may be full.
      return blob;
    } finally {
      downloads.delete(name);
      if (!downloads.size) loadedSizes.clear();
      reportProgress();
    }
  }

  async function loadBlob(name) {
    const cache = await openCache();
    const response = await cache?.match(getUrl(assets, name));
    if (response) return response.blob();
    if (!downloads.has(name)) downloads.set(name, downloadAndCache(name, cache));
    return downloads.get(name);
  }

  // Resolves to the JSON of a list of { title, size, isCached }.
  async function describeGroups() {
    const cachedUrls = new Set((await (await openCache())?.keys())?.map((request) => request.url));
    const groups = Map.groupBy(usableNames, (name) => assets[name].title);
    return JSON.stringify(
      Array.from(groups, ([title, names]) => ({
        title,
        size: names.reduce((sum, name) => sum + assets[name].size, 0),
        isCached: names.every((name) => cachedUrls.has(getUrl(assets, name))),
      })),
    );
  }

  return { loadBlob, describeGroups, supportsGpuRuntime, loadAll: () => Promise.all(usableNames.map(loadBlob)) };
}

// For a service worker that installs: downloads the new files of each group that the device already has.
export async function updateCachedAssets(assets) {
  const cache = await caches.open(CACHE_NAME);
  const cachedNames = (await cache.keys()).map(({ url }) => new URL(url).pathname.slice(SITE_URL.pathname.length));
  const cachedTitles = new Set(cachedNames.map((name) => assets[name]?.title));
  for (const [name, { title }] of Object.entries(assets)) {
    if (cachedTitles.has(title) && !(await cache.match(getUrl(assets, name)))) {
      await cache.put(getUrl(assets, name), new Response(await downloadAsset(assets, name)));
    }
  }
}

// For a service worker that activates.
export async function deleteOutdatedAssets(assets) {
  const cache = await caches.open(CACHE_NAME);
  const currentUrls = new Set(Object.keys(assets).map((name) => getUrl(assets, name)));
  for (const request of await cache.keys()) {
    if (!currentUrls.has(request.url)) await cache.delete(request);
  }
}
