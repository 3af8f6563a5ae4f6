import { Check } from "lucide-react";
import { useState } from "react";
import { type Pick, PickList } from "../components/PickList";
import type { ClusterId } from "../ipc";
import { useNamespaces } from "./catalogue";

const SHOWN = 200;

export const ALL_NAMESPACES = "All namespaces";

type Props = {
  clusters: ClusterId[];
  chosen: string | null;
  /** The context's namespace, which is offered even where none can be listed. */
  home: string | undefined;
  onPick: (namespace: string | null) => void;
};

export function NamespaceList({ clusters, chosen, home, onPick }: Props) {
  const [text, setText] = useState("");
  const { names, pending, error } = useNamespaces(clusters);
  const typed = text.trim().toLowerCase();
  const known = names.length === 0 && home ? [home] : names;
  const isKnown = known.includes(typed);
  const pick = (namespace: string | null, title: string): Pick => ({
    key: `${namespace === null} ${title}`,
    run: () => onPick(namespace),
    content: (
      <>
        <span className="grow clip" title={title}>
          {title}
        </span>
        {namespace === chosen && <Check />}
      </>
    ),
  });
  const others = known.filter((name) => name !== typed && name.includes(typed));
  const picks = [
    ...(isKnown ? [pick(typed, typed)] : []),
    ...(ALL_NAMESPACES.toLowerCase().startsWith(typed) ? [pick(null, ALL_NAMESPACES)] : []),
    ...others.slice(0, SHOWN).map((name) => pick(name, name)),
    ...(typed && !isKnown ? [pick(typed, `Use “${typed}”`)] : []),
  ];
  return (
    <>
      <PickList
        label="Find or type a namespace"
        text={text}
        onText={setText}
        picks={picks}
        pending={pending && typed !== "" && !isKnown}
        empty={null}
      />
      {others.length > SHOWN && <p className="picker-note">Type to find the others.</p>}
      {pending && names.length === 0 && (
        <p className="picker-note" role="status">
          Reading the namespaces…
        </p>
      )}
      {error && (
        <p className="picker-note" role="status">
          {error.code === "forbidden" ? "This user may not list namespaces." : error.message} Type the name of
          one.
        </p>
      )}
    </>
  );
}
