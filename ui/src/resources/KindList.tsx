import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Tag } from "../components/Badges";
import { type Pick, PickList } from "../components/PickList";
import type { ClusterId } from "../ipc";
import { useKinds } from "./catalogue";
import { groupOf, kindNamed, searchKinds } from "./kinds";

const SHOWN = 200;

export function KindList({ clusters, onPick }: { clusters: ClusterId[]; onPick: (kind: string) => void }) {
  const [text, setText] = useState("");
  const { choices, broken, pending, error } = useKinds(clusters, true);
  const typed = text.trim();
  const found = searchKinds(choices, typed);
  const picks = found.slice(0, SHOWN).map(
    ({ name, title, shortNames }): Pick => ({
      key: name,
      run: () => onPick(name),
      content: (
        <>
          <span className="grow clip" title={name}>
            {title} <span className="faint">{groupOf(name)}</span>
          </span>
          {shortNames.length > 0 && <Tag>{shortNames.slice(0, 2).join(", ")}</Tag>}
        </>
      ),
    }),
  );
  if (found.length === 0 && !pending) {
    const content = <span className="clip">Look for “{typed}”</span>;
    picks.push({ key: "typed", run: () => onPick(typed), content });
  }
  return (
    <>
      <PickList
        label="Kind or short name"
        text={text}
        onText={setText}
        picks={picks}
        pending={pending && typed !== "" && !kindNamed(choices, typed)}
        empty="Reading the kinds…"
      />
      {found.length > SHOWN && <p className="picker-note">Type to find the others.</p>}
      {(broken.length > 0 || error) && (
        <p className="picker-note warn" role="status">
          <TriangleAlert />
          {broken.length > 0
            ? `Not answering, and skipped: ${broken.join(", ")}`
            : `Some kinds may be missing. ${error?.message}`}
        </p>
      )}
    </>
  );
}
