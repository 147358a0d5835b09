// Runs in the sandboxed iframe, which exists only to give a worker an opaque origin and a stricter policy.
onmessage = ({ data, ports }) => {
  onmessage = null;
  const worker = new Worker(URL.createObjectURL(new Blob([data.source], { type: "text/javascript" })));
  worker.postMessage(data.options, ports);
};
