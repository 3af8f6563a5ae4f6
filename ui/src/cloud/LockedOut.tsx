import { type ClusterTab, navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import { useProvider } from "../create/providers";
import { valueAt } from "../create/spec";
import { type Cluster, useReply, useStatus } from "../ipc";
import { useOpenOperation } from "../operations/states";

/** What cloud providers call the addresses that may connect. Without that field, the wizard opens at its start. */
const ALLOWED_RANGES = "settings.allowedRanges";

/** The way back into a created cluster whose firewall no longer admits this computer. */
export function LockedOut({ cluster, from }: { cluster: Cluster; from: ClusterTab }) {
  const { id, cloud, provider } = cluster;
  const isSilent = useStatus(cluster)?.health === "unreachable" && cloud !== null && provider !== null;
  const spec = useReply("cluster_spec", { id }, { enabled: isSilent }).data;
  const isBusy = useOpenOperation(id)?.state === "running";
  const isManaged = useProvider(cluster)?.isManaged;
  if (!isSilent || !spec || isBusy) return null;
  // A managed service has no firewall unless one was asked for.
  if (isManaged && valueAt(spec, ALLOWED_RANGES) === undefined) return null;
  const edit = () => navigate({ screen: "create", edit: { id, spec, from, startAt: ALLOWED_RANGES } });
  return (
    <Notice
      tone="info"
      title="Has this computer's address changed?"
      actions={
        <Button small onClick={edit}>
          Edit allowed addresses
        </Button>
      }
    >
      The firewall may keep it out. Its rules can be changed even now.
    </Notice>
  );
}
