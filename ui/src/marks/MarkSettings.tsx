import { Section, Setting } from "../components/Page";
import { toastError } from "../components/Toasts";
import { type Cluster, call, type Marks, queryClient, useAction } from "../ipc";
import "./marks.css";

export function MarkSettings({ cluster: { id, marks } }: { cluster: Cluster }) {
  const save = useAction(
    async (wanted: Marks) => {
      await call("cluster_set_marks", { id, marks: wanted });
      // The next switch starts from these marks, so they must be on screen first.
      await queryClient.invalidateQueries({ queryKey: ["cluster_get", { id }] });
    },
    { onError: toastError },
  );
  const toggle = (mark: keyof Marks, label: string) => (
    <>
      <span className="muted" aria-hidden>
        {marks[mark] ? "On" : "Off"}
      </span>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label={label}
        aria-checked={marks[mark]}
        aria-disabled={save.isPending || undefined}
        onClick={() => !save.isPending && save.mutate({ ...marks, [mark]: !marks[mark] })}
      />
    </>
  );
  return (
    <Section title="Marks" note="They hold in Keelyard, not in kubectl or an exported kubeconfig.">
      <div className="card divided">
        <Setting title="Read-only" actions={toggle("readOnly", "Read-only")}>
          Every change is refused, shells and operations included.
        </Setting>
        <Setting title="Production" actions={toggle("production", "Production")}>
          Every change asks for the cluster's name.
        </Setting>
      </div>
    </Section>
  );
}
