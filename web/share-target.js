// The service worker's handler of the manifest's `share_target`. It stores the shared files in a cache and
// redirects to the page, where shell.system_files takes them, so the request never reaches the network.

import manifest from "../manifest.json";

const SHARE_URL = new URL(manifest.share_target.action, location.href);
const CACHE_NAME = `glassbead-share ${SHARE_URL.pathname}`;
const EXTENSIONS_BY_TYPE = manifest.file_handlers[0].accept;
const EXTENSIONS = Object.values(EXTENSIONS_BY_TYPE).flat();

// The page routes a file by its extension, which Android may omit. Returns undefined for an unsupported file.
// Code is unsupported: any site can post to this URL, and opening a source file runs it.
function resolveFileName({ name, type }) {
  if (EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension))) return name;
  return Object.hasOwn(EXTENSIONS_BY_TYPE, type) ? name + EXTENSIONS_BY_TYPE[type][0] : undefined;
}

async function storeSharedFiles(request) {
  await caches.delete(CACHE_NAME);
  const form = await request.formData();
  const files = form.getAll("files").filter((file) => file instanceof File && file.name);
  if (!files.length && form.get("text")) files.push(new File([form.get("text")], "shared.txt"));
  const supportedFiles = new FormData();
  for (const file of files) {
    const name = resolveFileName(file);
    if (name) supportedFiles.append("files", file, name);
  }
  await (await caches.open(CACHE_NAME)).put(SHARE_URL, new Response(supportedFiles));
}

export function handleShare(event) {
  const { request } = event;
  if (request.method !== "POST" || request.url.split("?")[0] !== SHARE_URL.href) return;
  const redirect = () => Response.redirect(new URL("./#/shared", SHARE_URL), 303);
  event.respondWith(storeSharedFiles(request).then(redirect, redirect)); // The page reports a failure.
}
