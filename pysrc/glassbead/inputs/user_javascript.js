// Loads a user's module and calls it, for user_javascript.py. Requests and replies are JSON text.
// This file is one expression: Node runs `serveRequests`, and the page's sandbox calls `createHandler`.
(() => {
  const REPLY_MARKER = "\x1eglassbead:";
  const SANDBOX_URL = "user-code.js";
  const EXPORT_KEYWORDS = /^([ \t]*)export\s+(?:default\s+)?(?=async|function|class|const|let|var)/gm;
  const EXPORT_STATEMENT = /^[ \t]*export\s*(?:\{[^}]*\}|default\s+\w+[ \t]*;?$)/gm;
  const IMPORT_STATEMENT = /^[ \t]*import\b[^"'(]*["'][^"']*["']/gm;
  const evaluateGlobally = eval;

  const keepLineBreaks = (text) => text.replace(/[^\n]/g, "");
  const convertToScript = (source) =>
    source
      .replace(/^#!.*/, "")
      .replace(EXPORT_KEYWORDS, (text) => keepLineBreaks(text))
      .replace(EXPORT_STATEMENT, keepLineBreaks);

  // Returns an expression for the values of `names`: top-level declarations, or CommonJS exports.
  const buildExportsExpression = (names) =>
    `({${names.map((name) => `${name}: typeof ${name} === "undefined" ? globalThis.module.exports.${name} : ${name}`)}})`;

  // A SyntaxError has no position, so this finds the shortest prefix that raises the same one.
  function findSyntaxErrorLine(source, message) {
    const lines = convertToScript(source).replace(IMPORT_STATEMENT, keepLineBreaks).split("\n");
    const hasError = (lineCount) => {
      try {
        evaluateGlobally(`"use strict";throw 0;${lines.slice(0, lineCount).join("\n")}`);
      } catch (error) {
        return error.message === message;
      }
    };
    let [low, high] = [0, lines.length];
    if (!hasError(high) || /end of/.test(message)) return 0;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (hasError(middle)) high = middle;
      else low = middle;
    }
    return high;
  }

  function describeError(error, url, source) {
    const stackLine = Number(String(error?.stack).split(`${url}:`)[1]?.match(/^\d+/));
    const line = stackLine || (source && error instanceof SyntaxError ? findSyntaxErrorLine(source, error.message) : 0);
    return { error: error instanceof Error ? `${error.name}: ${error.message}` : `It threw ${String(error)}`, line };
  }

  // Python's JSON parser takes the non-finite numbers that JSON.stringify would replace with null.
  function serialiseReply(reply) {
    const replaceValue = (_, value) => {
      if (typeof value === "bigint") return Number(value);
      if (typeof value === "number" && !Number.isFinite(value)) return `\0${value}`;
      return ArrayBuffer.isView(value) ? Array.from(value) : value;
    };
    return JSON.stringify(reply, replaceValue).replace(/"\\u0000(NaN|-?Infinity)"/g, "$1");
  }

  function createHandler(print) {
    let methods;
    const log = (...values) =>
      print(`${values.map((value) => (typeof value === "object" ? serialiseReply(value) : String(value))).join(" ")}\n`);
    const sandboxConsole = { ...console, log, info: log, warn: log, error: log, debug: log };

    function loadModule({ source, names, adapter, copyNumber }) {
      if (source.search(IMPORT_STATEMENT) >= 0) {
        return { error: "The page cannot import modules. Paste their code in, or use the command", line: 0 };
      }
      globalThis.module = { exports: {} };
      globalThis.exports = module.exports;
      try {
        const script = `"use strict";${convertToScript(source)}\n;${buildExportsExpression(names)}`;
        const receiveExports = copyNumber ? methods.receiveCopy : evaluateGlobally(adapter);
        methods = receiveExports(evaluateGlobally(`${script}\n//# sourceURL=${SANDBOX_URL}`)) ?? methods;
        return {};
      } catch (error) {
        return describeError(error, SANDBOX_URL, source);
      }
    }

    function callMethod(name, values) {
      try {
        const value = methods[name](...values);
        if (value instanceof Promise) throw new TypeError("The page cannot wait for a promise. Remove async");
        return serialiseReply({ value });
      } catch (error) {
        return serialiseReply(describeError(error, SANDBOX_URL));
      }
    }

    // Pyodide writes its own streams to the console without holding the GIL, so `print` must not receive them.
    return (text) => {
      const request = JSON.parse(text);
      const nativeConsole = globalThis.console;
      globalThis.console = sandboxConsole;
      try {
        if (!request.calls) return serialiseReply([loadModule(request)]);
        return `[${request.calls.map((values) => callMethod(request.name, values))}]`;
      } finally {
        globalThis.console = nativeConsole;
      }
    };
  }

  async function serveRequests() {
    const { createRequire, registerHooks } = process.getBuiltinModule("node:module");
    const { pathToFileURL, fileURLToPath } = process.getBuiltinModule("node:url");
    const write = process.stdout.write.bind(process.stdout);
    let methods, moduleUrl;

    async function loadModule({ source, names, adapter, path, copyNumber }) {
      moduleUrl = pathToFileURL(path).href;
      const importUrl = copyNumber ? `${moduleUrl}?copy=${copyNumber}` : moduleUrl;
      const exportStatement = `export const glassbeadExports = ${buildExportsExpression(names)};`;
      const moduleSource = `${source}\n;${exportStatement}\n//# sourceURL=${moduleUrl}`;
      registerHooks({
        resolve: (specifier, context, next) =>
          specifier === importUrl ? { url: importUrl, shortCircuit: true } : next(specifier, context),
        load: (url, context, next) =>
          url === importUrl ? { format: "module", source: moduleSource, shortCircuit: true } : next(url, context),
      });
      const exports = {};
      const __dirname = fileURLToPath(new URL(".", moduleUrl));
      Object.assign(globalThis, { require: createRequire(moduleUrl), module: { exports }, exports, __dirname });
      try {
        const receiveExports = copyNumber ? methods.receiveCopy : evaluateGlobally(adapter);
        methods = receiveExports((await import(importUrl)).glassbeadExports) ?? methods;
        return {};
      } catch (error) {
        return describeError(error, moduleUrl, source);
      }
    }

    for await (const text of process.getBuiltinModule("node:readline").createInterface(process.stdin)) {
      const request = JSON.parse(text);
      const replies = request.calls ? [] : [serialiseReply(await loadModule(request))];
      for (const values of request.calls ?? []) {
        try {
          replies.push(serialiseReply({ value: await methods[request.name](...values) }));
        } catch (error) {
          replies.push(serialiseReply(describeError(error, moduleUrl)));
        }
      }
      write(`${REPLY_MARKER}[${replies}]\n`);
    }
  }

  return { createHandler, serveRequests };
})()
