const FIELDS = ":is(input, select, textarea):enabled:not([type=radio]:not(:checked))";
const TAB_STOPS =
  ":is(button, input, select, textarea):enabled:not([tabindex='-1']), summary, [tabindex='0']";

const firstShown = (box: Element, selector: string) =>
  [...box.querySelectorAll<HTMLElement>(selector)].find((element) => !element.closest("[hidden]"));

/** Says whether there was one. */
export function focusFirstField(box: Element | null): boolean {
  const field = box && firstShown(box, FIELDS);
  field?.focus();
  return Boolean(field);
}

/** Until it is stopped, gives the focus to the form's first refused field, whenever that is a new one. */
export function followRefusals(form: HTMLFormElement): () => void {
  let last: HTMLElement | undefined;
  const observer = new MutationObserver(() => {
    const first = firstShown(form, "[aria-invalid=true]");
    if (first !== last) first?.focus();
    last = first;
  });
  observer.observe(form, { subtree: true, childList: true, attributeFilter: ["aria-invalid", "hidden"] });
  return () => observer.disconnect();
}

/**
 * A `ref` for a box that may scroll. WebKit scrolls by keyboard only around the focus,
 * so the box is a tab stop while it overflows and holds no other.
 */
export function scrollsByKeyboard(box: HTMLElement | null): (() => void) | undefined {
  if (!box || typeof ResizeObserver === "undefined") return;
  const size = new ResizeObserver(() => {
    const overflows = box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
    if (overflows && !firstShown(box, TAB_STOPS)) box.tabIndex = 0;
    else if (box !== document.activeElement) box.removeAttribute("tabindex");
  });
  // Observing anew measures after the next layout, and so forces none.
  const content = new MutationObserver(() => {
    size.unobserve(box);
    size.observe(box);
  });
  size.observe(box);
  content.observe(box, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["disabled"],
  });
  return () => {
    size.disconnect();
    content.disconnect();
  };
}
