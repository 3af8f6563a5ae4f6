/**
 * xterm.js writes style elements and attributes, which the content security policy forbids. Through
 * this document they go by the CSS object model instead, which it allows.
 */
export function documentWithoutInlineStyles(until: AbortSignal): Document {
  function sheetElement(): HTMLElement {
    const sheet = new CSSStyleSheet();
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    until.addEventListener("abort", () => {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
    });
    const element = document.createElement("template");
    return Object.defineProperty(element, "textContent", {
      set: (rules: string) => sheet.replaceSync(rules),
    });
  }

  const createElement = (tag: string) => (tag === "style" ? sheetElement() : document.createElement(tag));

  // Its cells are made by the real document, and 24-bit colours are set on them as attributes.
  HTMLSpanElement.prototype.setAttribute = function (this: HTMLSpanElement, name, value) {
    if (name === "style") this.style.cssText = value;
    else Element.prototype.setAttribute.call(this, name, value);
  };
  until.addEventListener("abort", () => Reflect.deleteProperty(HTMLSpanElement.prototype, "setAttribute"));

  return new Proxy(document, {
    get(target, key) {
      const value: unknown = key === "createElement" ? createElement : Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

/** CodeMirror puts a style element into a root that has a head, and adopts a style sheet in any other. */
export const documentWithoutHead: Document = new Proxy(document, {
  get(target, key) {
    const value: unknown = key === "head" ? null : Reflect.get(target, key);
    return typeof value === "function" ? value.bind(target) : value;
  },
  set: (target, key, value) => Reflect.set(target, key, value),
});
