import { Boxes, FolderOpen, Shapes, Tags } from "lucide-react";
import { type KeyboardEvent, type RefObject, useId } from "react";
import { Checkbox, SearchInput } from "../components/Choices";
import { TextInput } from "../components/Field";
import type { AppError, ClusterId } from "../ipc";
import { ClusterList } from "./ClusterList";
import { KindList } from "./KindList";
import { ALL_NAMESPACES, NamespaceList } from "./NamespaceList";
import { type Opening, Picker } from "./Picker";
import { usualOrder, type View } from "./useView";

export type PickerName = "clusters" | "kind" | "namespace";
export type ClusterChoice = { title: string; onChange: (chosen: ClusterId[]) => void };

type Props = {
  clusters: ClusterId[];
  choice: ClusterChoice | undefined;
  home: string | undefined;
  view: View;
  kind: { title: string; namespaced: boolean };
  /** The namespace that is shown, whether or not it was chosen. */
  namespace: string | null;
  selectorError: AppError | null;
  filter: RefObject<HTMLInputElement | null>;
  picking: PickerName | null;
  onPicking: (picker: PickerName | null) => void;
  onChange: (changes: Partial<View>) => void;
  /** Gives the focus to the table, and selects its first row if told to. */
  onLeave: (select: boolean) => void;
};

export function Toolbar(props: Props) {
  const { clusters, choice, view, kind, namespace, selectorError, onPicking, onChange, onLeave } = props;
  const errorId = useId();
  const opening = (name: PickerName): Opening => ({
    open: props.picking === name,
    onOpen: (open) => onPicking(open ? name : null),
    onDone: () => onLeave(false),
  });

  function pick(changes: Partial<View>) {
    onPicking(null);
    onChange(changes);
  }

  const keysOf = (field: "text" | "labels") => (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape" && view[field]) onChange({ [field]: "" });
    onLeave(event.key !== "Escape");
  };

  return (
    <div className="row resource-tools">
      {choice && (
        <Picker label="Clusters" icon={Boxes} value={choice.title} {...opening("clusters")}>
          <ClusterList chosen={clusters} onChange={choice.onChange} />
        </Picker>
      )}
      <Picker label="Kind" icon={Shapes} value={kind.title} {...opening("kind")}>
        <KindList
          clusters={clusters}
          onPick={(name) => pick({ kind: name, text: "", labels: "", sort: usualOrder(name) })}
        />
      </Picker>
      <Picker
        label="Namespace"
        icon={FolderOpen}
        value={kind.namespaced ? (namespace ?? ALL_NAMESPACES) : "No namespace"}
        disabled={!kind.namespaced}
        {...opening("namespace")}
      >
        <NamespaceList
          clusters={clusters}
          chosen={namespace}
          home={props.home}
          onPick={(name) => pick({ namespace: name })}
        />
      </Picker>
      <SearchInput
        ref={props.filter}
        label="Filter rows"
        value={view.text}
        onChange={(text) => onChange({ text })}
        onKeyDown={keysOf("text")}
      />
      <span className="search">
        <Tags />
        <TextInput
          aria-label="Label selector"
          placeholder="Labels: app=web"
          aria-invalid={selectorError !== null}
          aria-describedby={selectorError ? errorId : undefined}
          value={view.labels}
          onChange={(labels) => onChange({ labels })}
          onKeyDown={keysOf("labels")}
        />
        {selectorError && (
          <span id={errorId} className="field-error selector-error" role="alert">
            {selectorError.message} {selectorError.action}
          </span>
        )}
      </span>
      <Checkbox checked={view.wide} onChange={(wide) => onChange({ wide })}>
        Wide
      </Checkbox>
    </div>
  );
}
