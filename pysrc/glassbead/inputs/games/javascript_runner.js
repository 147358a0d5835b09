// The adapter that javascript_runner.py passes to JavaScriptModule. It holds the instances of a game.
// The outer function runs before the game's module, which therefore never sees the native Math.random.
(createCanvasRecorder) => {
  const instances = [];
  let generator = { state: 0 };
  let definition;

  // Mulberry32, on the state of the instance that is being called.
  function generateRandom() {
    let bits = (generator.state = (generator.state + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  // The page's tabs share one global object, so each call installs its own function again.
  function installGenerator(newGenerator) {
    generator = newGenerator;
    Math.random = generateRandom;
  }

  function rejectPromise(value) {
    if (!(value instanceof Promise)) return value;
    value.catch(() => {});
    throw new TypeError("It returned a promise. Remove async");
  }

  function parseStepResult(result) {
    if (Array.isArray(result)) return result.length >= 3 ? result : [];
    const { observation, obs, state, reward, done, terminated, truncated } = result ?? {};
    return [observation ?? obs ?? state, reward, done ?? terminated, truncated];
  }

  const methods = {
    receiveCopy({ module, ...exports }) {
      const candidates = [...Object.values(exports), module.exports];
      definition = candidates.find((candidate) => typeof candidate === "function" || candidate?.step);
    },

    seedRandom: (seed) => installGenerator({ state: seed }),

    createGame(index) {
      if (!definition) return null;
      let game = definition;
      if (typeof game === "function") game = rejectPromise(game.prototype ? new definition() : definition());
      instances[index] = { game, state: 0 };
      const [actions, width, height, fps] = ["actions", "width", "height", "fps"].map(
        (name) => game?.[name] ?? definition[name],
      );
      const missingMethods = ["reset", "step"].filter((name) => typeof game?.[name] !== "function");
      return { actions, width, height, fps, missingMethods, hasDraw: typeof game?.draw === "function" };
    },

    resetGame(index, seed) {
      const instance = instances[index];
      instance.state = seed;
      installGenerator(instance);
      return rejectPromise(instance.game.reset());
    },

    stepGame(index, action, repeatCount) {
      const instance = instances[index];
      installGenerator(instance);
      for (let stepCount = 1, totalReward = 0; ; stepCount++) {
        const result = rejectPromise(instance.game.step(action));
        const [observation, reward, done, truncated] = parseStepResult(result);
        if (typeof reward !== "number" && typeof reward !== "boolean") return [result];
        totalReward += reward;
        if (done || truncated === true || stepCount === repeatCount) {
          return [observation, totalReward, Boolean(done), truncated === true, stepCount];
        }
      }
    },

    drawGame(index) {
      const { game, state } = instances[index];
      installGenerator({ state });
      const { context, shapes } = createCanvasRecorder(game.width, game.height);
      const result = rejectPromise(game.draw(context));
      return shapes.length ? shapes : (result ?? []);
    },
  };

  console.warn = console.error = console.log; // In Node, they would bypass the limit on output.
  installGenerator(generator);
  return (exports) => {
    methods.receiveCopy(exports);
    return methods;
  };
}
