// Caches the site, except for its lazy assets. A new build is activated only when all of it is cached and the user agrees.

import { clientsClaim, setCacheNameDetails } from "workbox-core";
import { precacheAndRoute } from "workbox-precaching";

import { deleteOutdatedAssets, updateCachedAssets } from "./lazy-assets.js";
import { handleShare } from "./share-target.js";

// The page of the previous build sends this message, so its value must never change.
const SKIP_WAITING_MESSAGE = "take over";

setCacheNameDetails({ prefix: "glassbead" });
precacheAndRoute(PRECACHE_MANIFEST, { ignoreURLParametersMatching: [/.*/] });
clientsClaim();

addEventListener("fetch", handleShare);
addEventListener("install", (event) => event.waitUntil(updateCachedAssets(LAZY_ASSETS)));
addEventListener("activate", (event) => event.waitUntil(deleteOutdatedAssets(LAZY_ASSETS)));
addEventListener("message", (event) => {
  if (event.data === SKIP_WAITING_MESSAGE) skipWaiting();
});
