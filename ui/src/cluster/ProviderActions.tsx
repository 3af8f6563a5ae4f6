import { useQuery } from "@tanstack/react-query";
import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { toast, toastError } from "../components/Toasts";
import { type Cluster, type ClusterAction, replyOptions, useCommand } from "../ipc";

export function useProviderActions({ id, provider }: Cluster) {
  return useQuery({
    ...replyOptions("cluster_actions", { id }),
    enabled: provider !== null,
    // These buttons act at once, so they are only for what is harmless and about the whole cluster.
    select: (actions) => actions.filter(({ needsReview, target }) => !needsReview && !target),
  });
}

export function ActionButton({
  cluster,
  action,
  small,
}: {
  cluster: Cluster;
  action: ClusterAction;
  small?: boolean;
}) {
  const act = useCommand("cluster_act", {
    onSuccess: (id) => (id ? navigate({ screen: "operations", id }) : toast("There was nothing to do")),
    onError: toastError,
  });
  return (
    <Button
      small={small}
      title={action.description}
      busy={act.isPending}
      onClick={() => act.mutate({ id: cluster.id, action: action.id })}
    >
      {action.title}
    </Button>
  );
}
