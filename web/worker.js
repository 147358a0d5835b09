// The worker's entry point. It boots Pyodide, then relays messages between the page and glassbead.host.
// The `text` of each message is JSON that glassbead.host.protocol defines.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { createWorkerPool } from "./worker-pool.js";

const EMPTY_ZIP = Uint8Array.of(80, 75, 5, 6, ...Array(18).fill(0));
const NEWLINE = 10;
const MIN_TIMER_SECONDS = 0.002;

const messageQueue = [];
const assetCallbacks = new Map();
const installedAssets = new Set();
const wakeChannel = new MessageChannel(); // Unlike a timer, a posted message is never throttled.
let port, pool, pyodide, bridge, tickTimer;
let isBusy = true;
let isWakeScheduled = false;

function requestAsset(name) {
  port.postMessage({ type: "fetch_asset", name });
  return new Promise((resolve, reject) =>
    assetCallbacks.set(name, (buffer) => (buffer ? resolve(buffer) : reject(new Error(`${name} could not be fetched`)))),
  );
}

// Returns a bundle's files as [path, bytes] pairs. A bundle is the gzip of one line of JSON,
// [[path, size], ...], followed by the content of those files.
async function loadBundle(name) {
  const stream = new Response(await requestAsset(name)).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let offset = bytes.indexOf(NEWLINE) + 1;
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset)));
  return index.map(([path, size]) => [path, bytes.subarray(offset, (offset += size))]);
}

async function loadAsset(name) {
  if (name.endsWith(".bundle")) return loadBundle(name);
  return [[`${bridge.site_directory}/${name}`, new Uint8Array(await requestAsset(name))]];
}

function writeFiles(fileSystem, files) {
  const directories = new Set(files.map(([path]) => path.slice(0, path.lastIndexOf("/"))));
  for (const directory of directories) fileSystem.mkdirTree(directory);
  for (const [path, bytes] of files) fileSystem.writeFile(path, bytes, { canOwn: true });
}

async function installAssets(names) {
  const missingNames = names.filter((name) => !installedAssets.has(name));
  if (!missingNames.length) return;
  writeFiles(pyodide.FS, (await Promise.all(missingNames.map(loadAsset))).flat());
  for (const name of missingNames) installedAssets.add(name);
  bridge.clear_import_caches();
}

// The first of `bootBundles` is the part of the standard library that Pyodide needs in order to start.
async function bootPython({ sandboxed, bootBundles }) {
  const wasm = requestAsset("pyodide.wasm");
  const [coreFiles, ...packageBundles] = bootBundles.map(loadBundle);
  const packageFiles = Promise.all(packageBundles);
  const allAssets = Promise.all([wasm, coreFiles, packageFiles]);
  // Pyodide fetches its binary and a zip of the standard library. It gets the page's copy and an empty zip.
  const nativeFetch = self.fetch;
  self.fetch = async (url) =>
    String(url).endsWith(".wasm")
      ? new Response(await wasm, { headers: { "Content-Type": "application/wasm" } })
      : new Response(EMPTY_ZIP);
  const runtime = loadPyodide({
    createPyodideModule,
    indexURL: "file:///pyodide/",
    env: { PYTHONPATH: "/lib/python3.14" },
    lockFileContents: { info: PYODIDE_INFO, packages: {} },
    fsInit: async (fileSystem) => writeFiles(fileSystem, await coreFiles),
  });
  [pyodide] = await Promise.all([runtime, allAssets]);
  self.fetch = nativeFetch;
  writeFiles(pyodide.FS, (await packageFiles).flat());
  for (const name of bootBundles) installedAssets.add(name);
  bridge = pyodide.pyimport("glassbead.host.bridge").Bridge(sandboxed);
}

function postToShell(text, ...blobs) {
  port.postMessage({ type: "message", text, blobs }, blobs.map((blob) => blob.buffer));
}

async function handleRequest({ text, blobs }) {
  const buffers = await Promise.all(blobs.map((blob) => blob.arrayBuffer()));
  await installAssets(bridge.enqueue_request(text, buffers));
  const attemptedNames = [];
  let response;
  while (typeof (response = bridge.handle_next_request(...attemptedNames)) === "string") {
    attemptedNames.push(response);
    await installAssets([response]).catch(() => {}); // The asset is optional.
  }
  postToShell(...response);
}

// Handles the queued messages or, if there are none, runs one tick.
async function processMessages() {
  if (isBusy) return;
  isBusy = true;
  clearTimeout(tickTimer);
  try {
    const progress = !messageQueue.length && bridge.run_tick();
    if (progress) postToShell(...progress);
    while (messageQueue.length) {
      const message = messageQueue.shift();
      if (message.type === "acknowledge_frames") bridge.acknowledge_frames();
      else if (message.type === "job_results") bridge.apply_job_results(message.results);
      else await handleRequest(message);
    }
    if (pool) dispatchJobs();
    isBusy = false;
    scheduleTick(bridge.get_tick_delay());
  } catch (error) {
    reportFatalError(error);
  }
}

function dispatchJobs() {
  if (bridge.needs_pool()) pool.requestWorkers();
  const jobs = bridge.take_jobs();
  if (!jobs.length) return;
  pool.runJobs(jobs, [...installedAssets]).then((results) => receiveMessage({ data: { type: "job_results", results } }));
}

// Makes this worker a member of the pool. `booted` resolves when Python has started.
function serveJobs(jobPort, booted) {
  jobPort.onmessage = async ({ data: { assets, job } }) => {
    try {
      await booted;
      await installAssets(assets.filter((name) => name.endsWith(".bundle")));
      const result = job && bridge.run_job(job);
      jobPort.postMessage({ result }, result ? [result.buffer] : []);
    } catch (error) {
      jobPort.postMessage({ error: String(error) });
    }
  };
}

// A negative `delaySeconds` schedules nothing.
function scheduleTick(delaySeconds) {
  if (delaySeconds > MIN_TIMER_SECONDS) {
    tickTimer = setTimeout(processMessages, delaySeconds * 1000);
  } else if (delaySeconds >= 0 && !isWakeScheduled) {
    isWakeScheduled = true;
    wakeChannel.port2.postMessage(0);
  }
}

function reportFatalError(error) {
  const lines = String(error.message ?? error).split("\n"); // A Python error's message is its traceback.
  const reason = lines.findLast((line) => /^\w+Error/.test(line)) ?? lines[0];
  postToShell(JSON.stringify({ type: "terminated", reason }));
}

function receiveMessage({ data, ports }) {
  if (data.type === "asset") {
    assetCallbacks.get(data.name)(data.buffer);
    assetCallbacks.delete(data.name);
  } else if (data.type === "pool_started") {
    pool.addWorkers([...ports], [...installedAssets]);
  } else {
    messageQueue.push(data);
    processMessages();
  }
}

wakeChannel.port1.onmessage = () => {
  isWakeScheduled = false;
  processMessages();
};

onmessage = ({ data: options, ports }) => {
  [port] = ports;
  port.onmessage = receiveMessage;
  const booted = bootPython(options);
  if (ports[1]) serveJobs(ports[1], booted);
  else if (!options.sandboxed && options.poolSize > 1) pool = createWorkerPool(port, (count) => bridge.set_pool_size(count));
  booted.then(() => {
    isBusy = false;
    postToShell(JSON.stringify({ type: "ready" }));
  }, reportFatalError);
};
