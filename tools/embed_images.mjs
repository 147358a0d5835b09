// node tools/embed_images.mjs MODEL SIZE PIXELS OUTPUT: embeds raw RGB images, and writes raw float32 values.
// The build uses it, so that it needs no native ONNX Runtime.

import { readFileSync, writeFileSync } from "node:fs";
import { InferenceSession, Tensor, env } from "onnxruntime-web";

const [modelPath, sizeText, pixelsPath, outputPath] = process.argv.slice(2);
const size = Number(sizeText);
const imageLength = size * size * 3;
const allPixels = new Uint8Array(readFileSync(pixelsPath));

env.wasm.numThreads = 1;
const session = await InferenceSession.create(readFileSync(modelPath), { freeDimensionOverrides: { size } });
const values = [];
for (let offset = 0; offset < allPixels.length; offset += imageLength) {
  const pixels = new Tensor("uint8", allPixels.subarray(offset, offset + imageLength), [size, size, 3]);
  values.push(...(await session.run({ pixels })).embedding.data);
}
writeFileSync(outputPath, Float32Array.from(values));
