import { Button } from "../components/Button";
import { CodeBlock } from "../components/Code";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { Setting } from "../components/Page";
import { type Cluster, call, useAction } from "../ipc";
import { displayName } from "../lib/format";

type Way = "kubeconfig_write" | "kubeconfig_merge" | "kubeconfig_export";

export function KubectlDialog({ cluster, onClose }: { cluster: Cluster; onClose: () => void }) {
  const write = useAction((way: Way) => call(way, { id: cluster.id }));
  const button = (way: Way, title: string) => (
    <Button busy={write.isPending && write.variables === way} onClick={() => write.mutate(way)}>
      {title}
    </Button>
  );
  const written = write.data;
  return (
    <Dialog wide title={`Use ${displayName(cluster)} with kubectl`} dismiss="Done" onClose={onClose}>
      <div className="card divided">
        <Setting title="A kubeconfig of its own" actions={button("kubeconfig_write", "Write file")}>
          It holds no secret: kubectl asks Keelyard's vault each time.
        </Setting>
        <Setting title="A context in ~/.kube/config" actions={button("kubeconfig_merge", "Merge")}>
          Also without a secret. A backup of the file is kept.
        </Setting>
        <Setting title="A file with the secrets in it" actions={button("kubeconfig_export", "Export…")}>
          For another computer or CI. Whoever has the file has your access.
        </Setting>
      </div>
      {written && (
        <>
          <Notice tone="good" title={`Wrote the context ${written.context} to ${written.path}`}>
            {written.backup && `The earlier file is kept as ${written.backup}`}
          </Notice>
          {written.warning && <Notice tone="warn" title={written.warning} />}
          <CodeBlock text={written.command} />
        </>
      )}
      <ErrorNotice error={write.error} />
    </Dialog>
  );
}
