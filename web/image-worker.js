// Decodes images with the browser's decoders, and embeds them with ONNX Runtime Web, off the main thread.
// web/image-input.js sends it { id, method, args }, and gets { id } with `progress`, `result` or `error`.

import { BlobReader, BlobWriter, ZipReader, configure } from "@zip.js/zip.js/lib/zip-core-custom.js";

import { readRgbPixels, resizeImage } from "../pysrc/glassbead/export/templates/images_pixels.js";
import { createEncoder } from "./image-encoder.js";

const THUMBNAIL_SIZE = 64;
const MAX_FILE_BYTES = 200e6;
const HIDDEN_PATH = /(^|\/)(\.[^/.]|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;

let encoder, imageSize;
let isCancelled = false;

configure({ useWebWorkers: false });

async function loadEncoder(size, runtimeScript, runtimeBinary, model) {
  imageSize = size;
  encoder = await createEncoder(size, model, runtimeScript, runtimeBinary);
}

async function embedBitmap(bitmap) {
  const context = resizeImage(bitmap, imageSize);
  bitmap.close();
  const { canvas } = resizeImage(context.canvas, THUMBNAIL_SIZE);
  const [thumbnail, embedding] = await Promise.all([
    canvas.convertToBlob({ type: "image/jpeg", quality: 0.75 }),
    encoder.embedPixels(readRgbPixels(context)),
  ]);
  return { embedding, thumbnail };
}

// Returns { path, size, read } for each file, and for each member of a zip file.
async function listMembers({ path, file }) {
  if (!/\.zip$/i.test(path)) return [{ path, size: file.size, read: () => file }];
  const entries = await new ZipReader(new BlobReader(file)).getEntries().catch(() => null);
  if (!entries) return [{ path, size: 0, read: () => file }];
  return entries
    .filter((entry) => !entry.directory)
    .map((entry) => ({
      path: `${path.slice(0, -4)}/${entry.filename.replaceAll("\\", "/")}`,
      size: entry.uncompressedSize,
      read: () => entry.getData(new BlobWriter()),
    }));
}

// Resolves to { samples, unreadablePaths }. After `cancel`, it resolves to those so far.
async function embedFiles(files, maxCount, reportProgress) {
  isCancelled = false;
  const members = (await Promise.all(files.map(listMembers))).flat().filter(({ path }) => !HIDDEN_PATH.test(path));
  if (members.length > maxCount) {
    const [count, limit] = [members.length, maxCount].map((number) => number.toLocaleString("en"));
    throw new Error(`That is ${count} files, over the page's limit of ${limit}. Use fewer, or the glassbead command.`);
  }
  members.sort((left, right) => (left.path < right.path ? -1 : 1));
  const result = { samples: [], unreadablePaths: [] };
  for (const [index, { path, size, read }] of members.entries()) {
    if (isCancelled) break;
    reportProgress([index, members.length]);
    const bitmap = size <= MAX_FILE_BYTES && (await Promise.try(read).then(createImageBitmap).catch(() => null));
    if (bitmap) result.samples.push({ path, ...(await embedBitmap(bitmap)) });
    else result.unreadablePaths.push(path);
  }
  return result;
}

const METHODS = {
  loadEncoder,
  embedBitmap,
  embedFiles,
  enableGpu: (runtimeScript, runtimeBinary) => encoder.enableGpu(runtimeScript, runtimeBinary),
  getBackend: () => encoder.getBackend(),
  cancel: () => (isCancelled = true),
};

onmessage = async ({ data: { id, method, args } }) => {
  try {
    postMessage({ id, result: await METHODS[method](...args, (progress) => postMessage({ id, progress })) });
  } catch (error) {
    postMessage({ id, error: String(error.message ?? error) });
  }
};
