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

  function createElement(tag: string): HTMLElement {
    if (tag === "style") return sheetElement();
    const element = document.createElement(tag);
    element.setAttribute = (name, value) => {
      if (name === "style") element.style.cssText = value;
      else Element.prototype.setAttribute.call(element, name, value);
    };
    return element;
  }

  return new Proxy(document, {
    get(target, key) {
      const value: unknown = key === "createElement" ? createElement : Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
