// The main worker's side of the pool of workers that share a long run. See glassbead.host.job_scheduler.

const IDLE_TIMEOUT_MILLISECONDS = 30_000;

// `pagePort` asks the page to start and stop the workers. `onResize` gets the number that are ready.
export function createWorkerPool(pagePort, onResize) {
  let workerPorts = [];
  let isStarted = false;
  let hasFailed = false;
  let idleTimer;

  function callWorker(port, message) {
    return new Promise((resolve, reject) => {
      port.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.result));
      port.postMessage(message, message.job ? [message.job.buffer] : []);
    });
  }

  function stopWorkers() {
    workerPorts = [];
    isStarted = false;
    onResize(0);
    pagePort.postMessage({ type: "stop_pool" });
  }

  // The run continues in the main worker, which also reports any error that a job raised.
  function handleFailure() {
    hasFailed = true;
    stopWorkers();
    return [];
  }

  function restartIdleTimer() {
    clearTimeout(idleTimer);
    idleTimer = setTimeout(stopWorkers, IDLE_TIMEOUT_MILLISECONDS);
  }

  return {
    requestWorkers() {
      if (isStarted || hasFailed) return;
      isStarted = true;
      pagePort.postMessage({ type: "start_pool" });
    },

    async addWorkers(ports, assets) {
      try {
        await Promise.all(ports.map((port) => callWorker(port, { assets })));
      } catch {
        handleFailure();
        return;
      }
      workerPorts = ports;
      restartIdleTimer();
      onResize(ports.length);
    },

    // Resolves to the results in the order of `jobs`, or to no results on failure.
    async runJobs(jobs, assets) {
      clearTimeout(idleTimer);
      const results = [];
      const queue = jobs.entries();
      async function drainQueue(port) {
        for (const [index, job] of queue) results[index] = await callWorker(port, { assets, job });
      }
      try {
        await Promise.all(workerPorts.map(drainQueue));
      } catch {
        return handleFailure();
      }
      restartIdleTimer();
      return results;
    },
  };
}
