// The shell's client of web/image-worker.js. It is imported when the user first gives an image.

const pendingCalls = new Map();
let worker, workerReady, gpuReady;
let lastCallId = 0;

function callWorker(method, args, onProgress) {
  const id = ++lastCallId;
  worker.postMessage({ id, method, args }, args.filter((argument) => argument instanceof ImageBitmap));
  return new Promise((resolve, reject) => pendingCalls.set(id, { resolve, reject, onProgress }));
}

function receiveMessage({ data: { id, progress, result, error } }) {
  const { resolve, reject, onProgress } = pendingCalls.get(id);
  if (progress) return onProgress(...progress);
  pendingCalls.delete(id);
  return error === undefined ? resolve(result) : reject(new Error(error));
}

// Rejects, and leaves the worker on the CPU, if the runtime cannot be downloaded or does not work on this GPU.
async function enableGpu(assetNames) {
  const adapter = glassbead.lazyAssets.supportsGpuRuntime && (await navigator.gpu.requestAdapter());
  if (!adapter || adapter.info.isFallbackAdapter) return; // An emulated GPU is slower than WebAssembly.
  await callWorker("enableGpu", await Promise.all(assetNames.map(glassbead.lazyAssets.loadBlob)));
}

async function startWorker(size, assetNames) {
  const [script, ...encoderFiles] = await Promise.all(assetNames.slice(0, -2).map(glassbead.lazyAssets.loadBlob)).catch(() => {
    throw new Error("The image encoder is not on this device, and could not be downloaded. Connect once, and try again.");
  });
  // Only a worker that is created from a blob inherits the page's content security policy.
  worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  worker.onmessage = receiveMessage;
  await callWorker("loadEncoder", [size, ...encoderFiles]);
  gpuReady = enableGpu(assetNames.slice(-2)).catch((error) => console.info(`Images stays on the CPU: ${error.message}`));
}

// Resolves to "webgpu" or "wasm", once any attempt to use the GPU has ended.
export async function getBackend() {
  await gpuReady;
  return callWorker("getBackend", []);
}

// `assetNames` are the worker's script, the runtime's script and binary, the encoder's graph, and the GPU
// runtime's script and binary. Embedding starts on the CPU, and moves to the GPU when that is ready.
export function loadEncoder(size, ...assetNames) {
  workerReady ??= startWorker(size, assetNames).catch((error) => {
    worker?.terminate();
    worker = workerReady = undefined;
    throw error;
  });
  return workerReady;
}

// Resolves to a sample, { embedding, thumbnail }, of a canvas, a video or a file.
export async function embedImage(source) {
  return callWorker("embedBitmap", [await createImageBitmap(source)]);
}

async function listEntry(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const children = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) children.push(...batch);
  return (await Promise.all(children.map(listEntry))).flat();
}

// `sources` are files, and the entries of dropped directories. Resolves to a batch.
export async function embedFiles(sources, maxCount, onProgress) {
  const listSource = (file) => (file.isDirectory ? listEntry(file) : { path: file.webkitRelativePath || file.name, file });
  const files = (await Promise.all(sources.map(listSource))).flat();
  const { samples, unreadablePaths } = await callWorker("embedFiles", [files, maxCount], onProgress);
  return packBatch(samples, unreadablePaths);
}

export function cancelFiles() {
  if (worker) callWorker("cancel", []);
}

// Returns a batch: the blobs that `unpack_batch` in glassbead.tasks.images.edits reads.
export function packBatch(samples, unreadablePaths = []) {
  const manifest = {
    paths: samples.map(({ path }) => path ?? ""),
    thumbnail_sizes: samples.map(({ thumbnail }) => thumbnail.size),
    unreadable_paths: unreadablePaths,
  };
  const parts = [[JSON.stringify(manifest)], samples.map((sample) => sample.embedding), samples.map((sample) => sample.thumbnail)];
  return parts.map((part) => new Blob(part));
}

// Returns a sample's embedding as base 64 of float32 values.
export function encodeEmbedding({ embedding }) {
  return btoa(String.fromCharCode(...new Uint8Array(embedding.buffer)));
}
