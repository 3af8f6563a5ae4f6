import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { TextInput } from "./Field";

export type Pick = { key: string; content: ReactNode; run: () => void };

type Props = {
  label: string;
  text: string;
  onText: (text: string) => void;
  picks: Pick[];
  /** The picks are still those for an earlier text, so Enter waits for the right ones. */
  pending?: boolean;
  empty: ReactNode;
};

/** A search box over a list that is walked with the arrow keys. */
export function PickList({ label, text, onText, picks, pending = false, empty }: Props) {
  const id = useId();
  const [wanted, setWanted] = useState(0);
  const [entered, setEntered] = useState(false);
  const active = Math.min(wanted, picks.length - 1);

  useEffect(() => {
    if (!entered || pending) return;
    setEntered(false);
    picks[active]?.run();
  });

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter") {
      setEntered(true);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = (active + (event.key === "ArrowDown" ? 1 : picks.length - 1)) % picks.length || 0;
      setWanted(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div className="pick-list">
      <div className="pick-search">
        <Search />
        <TextInput
          role="combobox"
          aria-label={label}
          aria-expanded={picks.length > 0}
          aria-controls={id}
          aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
          placeholder={label}
          value={text}
          onKeyDown={onKeyDown}
          onChange={(value) => {
            setWanted(0);
            onText(value);
          }}
        />
      </div>
      <div id={id} role="listbox" aria-label={label} hidden={picks.length === 0}>
        {picks.map((pick, index) => (
          <button
            key={pick.key}
            id={`${id}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onPointerMove={() => setWanted(index)}
            onClick={pick.run}
          >
            {pick.content}
          </button>
        ))}
      </div>
      {picks.length === 0 && (
        <p className="muted" role="status">
          {empty}
        </p>
      )}
    </div>
  );
}
