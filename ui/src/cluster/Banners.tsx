import { FileDiff, History, Lock } from "lucide-react";
import { navigate } from "../app/navigation";
import { LockedOut } from "../cloud/LockedOut";
import { Ago, healthLook } from "../components/Badges";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import type { Cluster, ClusterStatus } from "../ipc";
import { useNow } from "../lib/hooks";
import { staleSince } from "../lib/status";
import { needsUser, operationLook, useOpenOperation } from "../operations/states";
import { ActionButton, useProviderActions } from "./ProviderActions";
import { Remedy, UpdateFromSource } from "./Remedies";

/** What stands between this cluster and a plain "healthy". */
export function Banners({ cluster, status }: { cluster: Cluster; status: ClusterStatus | null }) {
  const now = useNow();
  const stale = status && staleSince(status, now);
  return (
    <>
      {cluster.marks.readOnly && (
        <Notice
          tone="info"
          icon={Lock}
          title="This cluster is marked read-only, so Keelyard changes nothing in it."
          actions={
            <Button small onClick={() => navigate({ screen: "cluster", id: cluster.id, tab: "settings" })}>
              Show marks
            </Button>
          }
        />
      )}
      <OpenOperation cluster={cluster} />
      {status && status.health !== "healthy" && <Unhealthy cluster={cluster} status={status} />}
      <LockedOut cluster={cluster} from="overview" />
      {cluster.source?.changed && (
        <Notice
          tone="warn"
          icon={FileDiff}
          title="Its source file has changed."
          actions={<UpdateFromSource cluster={cluster} />}
        >
          {cluster.source.path} now describes the context {cluster.source.context} differently.
        </Notice>
      )}
      {stale && (
        <p className="row tight muted">
          <History />
          <span>
            The figures below are not live. They are from the last answer, <Ago at={stale} />.
          </span>
        </p>
      )}
    </>
  );
}

function Unhealthy({ cluster, status }: { cluster: Cluster; status: ClusterStatus }) {
  const { icon, tone, word } = healthLook(cluster, status.health);
  const actions =
    status.health === "stopped" ? (
      <Wake cluster={cluster} />
    ) : (
      <Remedy cluster={cluster} health={status.health} />
    );
  return (
    <Notice
      tone={tone === "bad" || tone === "warn" ? tone : "info"}
      icon={icon}
      title={status.reason ?? word}
      actions={actions}
    >
      {status.action}
    </Notice>
  );
}

function Wake({ cluster }: { cluster: Cluster }) {
  return useProviderActions(cluster).actions.map((action) => (
    <ActionButton key={action.id} small cluster={cluster} action={action} />
  ));
}

export function OpenOperation({ cluster }: { cluster: Cluster }) {
  const open = useOpenOperation(cluster.id);
  if (!open) return null;
  return (
    <Notice
      tone={needsUser(open) ? "warn" : "info"}
      title={`${open.title}: ${operationLook(open).word.toLowerCase()}`}
      actions={
        <Button small onClick={() => navigate({ screen: "operations", id: open.id })}>
          Show steps
        </Button>
      }
    >
      {open.error && `${open.error.message} ${open.error.action}`}
    </Notice>
  );
}
