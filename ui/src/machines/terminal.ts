import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { call, type TerminalId, type TerminalSize } from "../ipc";
import { documentWithoutInlineStyles } from "./styleSheets";

type Session = {
  screen: HTMLElement;
  open: (size: TerminalSize) => Promise<TerminalId>;
  onOpen: () => void;
  closed: AbortSignal;
};

/** xterm.js's own colours are too dark to read on this ground. */
const THEME = {
  background: "#111317",
  foreground: "#e6e9ee",
  red: "#f5837f",
  blue: "#6aabf7",
  magenta: "#d59bf0",
  green: "#58c58a",
  cyan: "#5cc8d0",
  brightBlack: "#8a93a1",
  brightRed: "#ffa19d",
  brightBlue: "#93c3fa",
  brightMagenta: "#e3b8f7",
};

/** xterm.js asks the real document for its scrollbar's style element, whatever the override. */
function withStylesBy(override: Document, work: () => void): void {
  const create = document.createElement.bind(document);
  const value = (tag: string) => (tag === "style" ? override.createElement(tag) : create(tag));
  Object.defineProperty(document, "createElement", { configurable: true, value });
  try {
    work();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
}

/** Settles when the session ends. What it printed stays on screen until `closed`. */
export async function runTerminal({ screen, open, onOpen, closed }: Session): Promise<void> {
  if (closed.aborted) return;
  const documentOverride = documentWithoutInlineStyles(closed);
  const terminal = new Terminal({
    documentOverride,
    fontFamily: getComputedStyle(screen).fontFamily,
    fontSize: 13,
    theme: THEME,
    // A link that the other side prints stays text.
    linkHandler: { activate: () => undefined },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  withStylesBy(documentOverride, () => terminal.open(screen));
  fit.fit();
  const resizing = new ResizeObserver(() => fit.fit());
  resizing.observe(screen);
  closed.addEventListener("abort", () => {
    resizing.disconnect();
    terminal.dispose();
  });

  const size = () => ({ columns: terminal.cols, rows: terminal.rows });
  const id = await open(size());
  const end = () => call("terminal_close", { id });
  if (closed.aborted) return void end();
  closed.addEventListener("abort", end);

  // One call at a time, so that keys arrive in the order typed.
  let sending: Promise<unknown> = call("terminal_resize", { id, size: size() });
  terminal.onData((keys) => {
    sending = sending.then(() => call("terminal_write", { id, keys }));
  });
  terminal.onResize(() => call("terminal_resize", { id, size: size() }));
  terminal.focus();
  onOpen();

  for (;;) {
    const bytes = await call("terminal_read", { id });
    if (!bytes || closed.aborted) return;
    await new Promise<void>((drawn) => terminal.write(Uint8Array.from(bytes), drawn));
  }
}
