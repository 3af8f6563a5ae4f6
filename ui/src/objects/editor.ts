import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { documentWithoutHead } from "../machines/styleSheets";
import { difference } from "./difference";
import "./editor.css";

export type Editor = { show: (text: string) => void; find: () => void; focus: () => void; close: () => void };

// The colours are the page's variables, so they follow light and dark.
const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.comment, tags.meta], color: "var(--faint)" },
  { tag: [tags.punctuation, tags.separator], color: "var(--muted)" },
]);

const PHRASES = { next: "Next", previous: "Previous", replace: "Replace", "replace all": "Replace all" };

/** Without `onChange`, the text can be read, searched and copied, but not changed. */
export function openEditor(parent: HTMLElement, doc: string, onChange?: (text: string) => void): Editor {
  const editing = [
    history(),
    indentOnInput(),
    highlightActiveLine(),
    keymap.of([...historyKeymap, indentWithTab]),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange?.(state.doc.toString())),
  ];
  const view = new EditorView({
    parent,
    root: documentWithoutHead,
    doc,
    extensions: [
      yaml(),
      syntaxHighlighting(COLOURS),
      lineNumbers(),
      highlightSpecialChars(),
      search({ top: true }),
      keymap.of([...searchKeymap, ...defaultKeymap]),
      EditorState.phrases.of(PHRASES),
      EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
      onChange ? editing : EditorState.readOnly.of(true),
    ],
  });
  return {
    show(text) {
      const changes = difference(view.state.doc.toString(), text);
      if (changes.length > 0) view.dispatch({ changes });
    },
    find: () => openSearchPanel(view),
    focus: () => view.focus(),
    close: () => view.destroy(),
  };
}
