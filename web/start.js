// The page's first script. It starts the worker while MicroPython is still loading the shell, and
// exposes the operations that MicroPython cannot perform as `globalThis.glassbead`.

import { createLazyAssetLoader } from "./lazy-assets.js";

const config = JSON.parse(document.getElementById("site").textContent);
const MAX_POOL_SIZE = 4;
const poolSize = Math.min(MAX_POOL_SIZE, navigator.hardwareConcurrency ?? 1);
const lazyAssets = createLazyAssetLoader(config.lazyAssets);

function getAssetUrl(name) {
  return new URL(config.assetPaths[name], document.baseURI).href;
}

async function fetchAsset(name, priority = "auto") {
  if (Object.hasOwn(config.lazyAssets, name)) return (await lazyAssets.loadBlob(name)).arrayBuffer();
  const response = Object.hasOwn(config.assetPaths, name) && (await fetch(getAssetUrl(name), { priority }));
  if (!response?.ok) throw new Error(`${name} could not be fetched`);
  return response.arrayBuffer();
}

const prefetchedTexts = new Map();

async function fetchText(name) {
  const prefetchedText = prefetchedTexts.get(name);
  prefetchedTexts.delete(name);
  return prefetchedText ?? new TextDecoder().decode(await fetchAsset(name));
}

// Starts to fetch the description of the lab in the URL, which the shell requests only once it has started.
function prefetchLabDescription() {
  const { route } = document.body.dataset;
  if (!Object.hasOwn(config.labBundles, route)) return;
  const promise = fetchText(`${route}.json`);
  promise.catch(() => {}); // A failure is reported on request.
  prefetchedTexts.set(`${route}.json`, promise);
}

// Starts to fetch the assets that a new worker will request, in the order of use. Returns their promises by name.
function prefetchAssets(bootBundles) {
  const { route } = document.body.dataset;
  const labBundles = Object.hasOwn(config.labBundles, route) ? config.labBundles[route] : [];
  const names = ["pyodide.wasm", ...bootBundles, ...labBundles];
  // Low priority leaves connections and bandwidth for the shell, which shows the controls.
  const promises = new Map(names.map((name) => [name, fetchAsset(name, "low")]));
  for (const promise of promises.values()) promise.catch(() => {}); // A failure is reported on request.
  return promises;
}

// Starts a Python worker, and returns a connection to it. A worker fetches nothing itself: it requests the
// site's assets by name. A sandboxed one runs in an iframe with an opaque origin, so it has no storage,
// cache or network access. With `jobPort`, it is a member of another worker's pool.
function startWorker(sandboxed, jobPort) {
  const { port1: port, port2: workerPort } = new MessageChannel();
  const bootBundles = sandboxed ? config.sandboxBootBundles : config.bootBundles;
  // The script is requested first, so that it is evaluated while the larger assets download.
  const workerSource = fetchAsset("worker.js");
  const prefetchedAssets = prefetchAssets(bootBundles);
  const bufferedMessages = [];
  let listener = (...message) => bufferedMessages.push(message);
  let worker, iframe;
  const poolWorkers = [];
  let isTerminated = false;
  // The choice of assets is visible to the host, so user code must not be able to use it freely as a channel:
  // a sandboxed worker gets each asset once, and only while it boots or handles a request.
  const requestedAssets = new Set();
  let isAwaitingReply = true;

  function reportFailure(error) {
    listener(JSON.stringify({ type: "terminated", reason: String(error.message ?? error) }), []);
  }

  async function sendAsset(name) {
    const isAllowed = !sandboxed || (isAwaitingReply && typeof name === "string" && !requestedAssets.has(name));
    requestedAssets.add(name);
    const buffer = isAllowed ? await (prefetchedAssets.get(name) ?? fetchAsset(name)).catch(() => null) : null;
    prefetchedAssets.delete(name);
    port.postMessage({ type: "asset", name, buffer }, buffer ? [buffer] : []);
  }

  function launchWorker(source) {
    if (isTerminated) return;
    const options = { sandboxed, bootBundles, poolSize };
    if (sandboxed) {
      iframe = Object.assign(document.createElement("iframe"), { hidden: true, title: "Sandbox" });
      iframe.setAttribute("sandbox", "allow-scripts");
      iframe.srcdoc = config.sandboxHtml;
      iframe.onload = () => iframe.contentWindow.postMessage({ source, options }, "*", [workerPort]);
      document.body.append(iframe);
    } else {
      // Only a worker that is created from a blob inherits the page's content security policy.
      worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
      worker.onerror = reportFailure;
      worker.postMessage(options, jobPort ? [workerPort, jobPort] : [workerPort]);
    }
  }

  function startPool() {
    const channels = Array.from({ length: poolSize }, () => new MessageChannel());
    poolWorkers.push(...channels.map((channel) => startWorker(false, channel.port1)));
    port.postMessage({ type: "pool_started" }, channels.map((channel) => channel.port2));
  }

  function stopPool() {
    for (const poolWorker of poolWorkers.splice(0)) poolWorker.terminate();
  }

  port.onmessage = ({ data }) => {
    if (data.type === "fetch_asset") sendAsset(data.name);
    else if (data.type === "start_pool" && !sandboxed) startPool();
    else if (data.type === "stop_pool") stopPool();
    else if (typeof data.text === "string") {
      if (!data.text.startsWith('{"type":"progress"')) isAwaitingReply = false;
      listener(data.text, Array.from(data.blobs ?? []));
    }
  };
  workerSource.then(launchWorker).catch(reportFailure);

  return {
    sendRequest(text, blobs) {
      isAwaitingReply = true;
      port.postMessage({ type: "request", text, blobs });
    },
    acknowledgeFrames: () => port.postMessage({ type: "acknowledge_frames" }),
    setListener(callback) {
      listener = callback;
      for (const message of bufferedMessages.splice(0)) callback(...message);
    },
    terminate() {
      isTerminated = true;
      stopPool();
      port.close();
      worker?.terminate();
      iframe?.remove();
    },
  };
}

// Calls the method at the dotted `path`, and returns [error message, result].
// MicroPython cannot catch JavaScript exceptions, so calls that may throw go through this function.
function tryCall(target, path, ...args) {
  try {
    const names = path.split(".");
    const methodName = names.pop();
    const receiver = names.reduce((object, name) => object[name], target);
    return [null, receiver[methodName](...args) ?? null];
  } catch (error) {
    return [`${error.name}: ${error.message}`, null];
  }
}

function showStartupError(reason) {
  if (document.body.dataset.started) return;
  const banner = document.getElementById("no-start");
  banner.textContent = `glassbead cannot start: ${reason}. It needs a recent browser with WebAssembly turned on, and one complete visit online. Reload to try again.`;
  banner.hidden = false;
}

if (typeof WebAssembly === "object") {
  addEventListener("error", (event) => showStartupError(event.message ?? "a part of it did not load"), true);
  addEventListener("unhandledrejection", (event) => showStartupError(event.reason?.message ?? event.reason));
  document.body.dataset.route = location.hash.slice(2).split("?")[0];
  prefetchLabDescription();
  globalThis.glassbead = {
    tryCall,
    startWorker,
    fetchText,
    lazyAssets,
    importEditor: () => import(getAssetUrl("editor.js")),
    importImageInput: () => import(getAssetUrl("image-input.js")),
    shellSources: fetchText("shell.json"),
    initialConnection: startWorker(false),
  };
} else {
  showStartupError("this browser has no WebAssembly");
}
