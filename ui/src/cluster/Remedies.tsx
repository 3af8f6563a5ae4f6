import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { toastError } from "../components/Toasts";
import { useProvider } from "../create/providers";
import { type Cluster, type CredentialUser, type Health, useCommand } from "../ipc";
import { signIn } from "./SignInDialog";

export function replaceKubeconfig({ id, name }: CredentialUser): void {
  navigate({ screen: "connect", source: "paste", replace: { id, name } });
}

export function OpenAccount({ cluster, small }: { cluster: Cluster; small?: boolean }) {
  return (
    <Button small={small} onClick={() => navigate({ screen: "accounts", name: cluster.cloud?.account })}>
      Open the account
    </Button>
  );
}

/** The button that is most likely to mend a cluster in this health. */
export function Remedy({ cluster, health }: { cluster: Cluster; health: Health | undefined }) {
  const refresh = useCommand("cluster_refresh", { onError: toastError });
  const isManaged = useProvider(cluster)?.isManaged;
  const kind = cluster.endpoint?.credential.kind;
  if (health === "unreachable") {
    return (
      <Button small busy={refresh.isPending} onClick={() => refresh.mutate({ id: cluster.id })}>
        Try again
      </Button>
    );
  }
  if (health !== "needs-sign-in") return null;
  if (isManaged) return <OpenAccount small cluster={cluster} />;
  if (kind === "exec-plugin" || kind === "oidc")
    return (
      <Button small onClick={() => signIn(cluster)}>
        Sign in
      </Button>
    );
  return (
    <Button small onClick={() => replaceKubeconfig(cluster)}>
      Replace kubeconfig…
    </Button>
  );
}

export function UpdateFromSource({ cluster: { id, name } }: { cluster: Cluster }) {
  const read = useCommand("import_source", {
    onSuccess: (imported) => navigate({ screen: "connect", imported, replace: { id, name } }),
    onError: toastError,
  });
  return (
    <Button small busy={read.isPending} onClick={() => read.mutate({ id })}>
      Review update…
    </Button>
  );
}
