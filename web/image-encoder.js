// Runs the image encoder's graph with ONNX Runtime Web: on WebAssembly, and on WebGPU once that is verified.

// The byte of the graph's constant `use_float`: see glassbead.site.converters.dinov2.
const USE_FLOAT_OFFSET = 19;
// The graph's two branches round differently, so their embeddings are close but not equal.
const MIN_GPU_COSINE = 0.95;

// Resolves to a function from RGB pixels to a promise of their embedding.
async function createSession(backend, size, model, runtimeScript, runtimeBinary) {
  const runtime = await import(URL.createObjectURL(new Blob([runtimeScript], { type: "text/javascript" })));
  runtime.env.wasm.numThreads = 1; // Threads need headers that static hosts lack.
  runtime.env.wasm.wasmBinary = await runtimeBinary.arrayBuffer();
  runtime.env.wasm.wasmPaths = { wasm: "unused.wasm" }; // The default cannot be resolved against a blob's URL.
  const graph = new Uint8Array(await model.arrayBuffer());
  graph[USE_FLOAT_OFFSET] = Number(backend === "webgpu");
  // ONNX Runtime reports its warnings, such as that the input is cast on the CPU, as console errors.
  const options = { executionProviders: [backend], freeDimensionOverrides: { size }, logSeverityLevel: 3 };
  const session = await runtime.InferenceSession.create(graph, options);
  let lastRun = Promise.resolve();
  return async (pixels) => {
    const input = { pixels: new runtime.Tensor("uint8", pixels, [size, size, 3]) };
    const run = lastRun.then(() => session.run(input)); // A session allows one run at a time.
    lastRun = run.catch(() => {});
    return (await run).embedding.data.slice();
  };
}

function computeDotProduct(left, right) {
  return left.reduce((sum, value, index) => sum + value * right[index], 0);
}

// `model` and the runtimes' files are blobs.
export async function createEncoder(size, model, runtimeScript, runtimeBinary) {
  const embedOnCpu = await createSession("wasm", size, model, runtimeScript, runtimeBinary);
  let embedOnGpu;

  async function enableGpu(gpuScript, gpuBinary) {
    const embed = await createSession("webgpu", size, model, gpuScript, gpuBinary);
    const pixels = Uint8Array.from({ length: size * size * 3 }, (_, index) => (255 * index) / (size * size * 3));
    const cosine = computeDotProduct(await embed(pixels), await embedOnCpu(pixels));
    if (!(cosine >= MIN_GPU_COSINE)) throw new Error(`the GPU's embedding has cosine=${cosine} with the CPU's`);
    embedOnGpu = embed;
  }

  async function embedPixels(pixels) {
    if (embedOnGpu) {
      const embedding = await embedOnGpu(pixels).catch(() => null);
      // A lost device rejects the run, or leaves an output that does not have unit length.
      if (embedding && Math.abs(computeDotProduct(embedding, embedding) - 1) < 0.01) return embedding;
      embedOnGpu = undefined;
    }
    return embedOnCpu(pixels);
  }

  return { enableGpu, embedPixels, getBackend: () => (embedOnGpu ? "webgpu" : "wasm") };
}
