import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useRef } from "react";
import { scrollsByKeyboard } from "../lib/focus";

type Props<Item> = {
  label: string;
  items: Item[];
  /** Must be the same function at every render. */
  keyOf: (item: Item) => string | number;
  usualHeight: number;
  /** Brought into view whenever it is a new object. */
  reveal?: { index: number };
  children: (item: Item) => ReactNode;
};

/** A long list whose rows differ in height. */
export function VirtualList<Item>({ label, items, keyOf, usualHeight, reveal, children }: Props<Item>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => keyOf(items[index] as Item), [items, keyOf]),
    estimateSize: () => usualHeight,
    overscan: 8,
  });
  useEffect(() => scrollsByKeyboard(scroller.current), []);
  useEffect(() => {
    if (reveal) virtualizer.scrollToIndex(reveal.index, { align: "center" });
  }, [reveal, virtualizer]);
  const drawn = virtualizer.getVirtualItems();
  const paddingTop = drawn[0]?.start ?? 0;
  const paddingBottom = virtualizer.getTotalSize() - (drawn.at(-1)?.end ?? 0);
  return (
    <div className="scroller" ref={scroller}>
      <ul className="divided" aria-label={label} style={{ paddingTop, paddingBottom }}>
        {drawn.map(({ key, index }) => (
          <li key={key} data-index={index} ref={virtualizer.measureElement}>
            {children(items[index] as Item)}
          </li>
        ))}
      </ul>
    </div>
  );
}
