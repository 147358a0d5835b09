// CodeMirror, for editing and highlighting Python and JavaScript. The stylesheets in styles/ define the colours.

import { indentWithTab } from "@codemirror/commands";
import { indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { python } from "@codemirror/legacy-modes/mode/python";
import { Compartment, EditorState } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";

// Both stream modes together are smaller than the Lezer grammar of either language.
const pythonLanguage = StreamLanguage.define(python);
const PYTHON_EXTENSIONS = [pythonLanguage, indentUnit.of("    ")];
const JAVASCRIPT_EXTENSIONS = [StreamLanguage.define(javascript), indentUnit.of("  ")];
const languageCompartment = new Compartment();

// This affects only highlighting and indentation. The worker decides which language runs.
function detectLanguage(source) {
  const isPython = /^\s*def \w+\(|^from \S+ import /m.test(source);
  const isJavaScript = /^\s*(export|const|let|var|(async )?function) |^module\.exports|^class \w.*\{\s*$/m.test(source);
  return isJavaScript && !isPython ? JAVASCRIPT_EXTENSIONS : PYTHON_EXTENSIONS;
}

const languageSwitcher = EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
  if (!docChanged) return null;
  const language = detectLanguage(newDoc.toString());
  return language === languageCompartment.get(startState) ? null : { effects: languageCompartment.reconfigure(language) };
});

// Adds an editor to `parent`. `onInput` receives the text after each edit by the user.
export function createEditor(parent, initialText, label, onInput) {
  let isSettingText = false;
  const handleUpdate = (update) => {
    if (update.docChanged && !isSettingText) onInput(update.state.doc.toString());
  };
  const view = new EditorView({
    doc: initialText,
    parent,
    extensions: [
      basicSetup,
      languageCompartment.of(detectLanguage(initialText)),
      languageSwitcher,
      keymap.of([indentWithTab]),
      syntaxHighlighting(classHighlighter),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(handleUpdate),
    ],
  });
  return {
    destroy: () => view.destroy(),
    setText(text) {
      if (text === view.state.doc.toString()) return;
      isSettingText = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
      isSettingText = false;
    },
  };
}

// Replaces the Python source in `element` with highlighted tokens.
export function highlightElement(element) {
  const source = element.textContent;
  const fragment = new DocumentFragment();
  const appendToken = (textContent, className) =>
    fragment.append(className ? Object.assign(document.createElement("span"), { textContent, className }) : textContent);
  highlightCode(source, pythonLanguage.parser.parse(source), classHighlighter, appendToken, () => fragment.append("\n"));
  element.replaceChildren(fragment);
}
