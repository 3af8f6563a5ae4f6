import { type ReactNode, useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { CountField, TextField } from "../components/Field";
import { DialogError, Notice } from "../components/Notice";
import { toast, toastError } from "../components/Toasts";
import { confirmOnce, type ObjectChange, refresh, useAction } from "../ipc";
import { count } from "../lib/format";
import { nameOf, resourceOf, unlessCancelled } from "./subject";
import { type ActionProps, Target } from "./Target";
import { useClosing } from "./useClosing";
import { readAgain } from "./useLive";

type Props = ActionProps & {
  verb: string;
  /** Missing while the form is incomplete. */
  change: ObjectChange | undefined;
  done: string;
  danger?: boolean;
  children: ReactNode;
};

function ChangeDialog({ verb, change, done, danger, children, ...target }: Props) {
  const { object } = target.details;
  const signal = useClosing();
  const work = { what: `${verb} ${nameOf(object)}`, signal };
  const send = useAction((change: ObjectChange) => confirmOnce(work)("object_change", { object, change }), {
    // Closing the dialog does not call the request back, so its failure needs another place.
    onError: (error) => signal.aborted && unlessCancelled(error) && toastError(error),
    onSuccess: () => {
      toast(done);
      readAgain();
      refresh(["object_controls"]);
    },
  });
  return (
    <Dialog
      title={`${verb} ${object.name}?`}
      onClose={target.onClose}
      onSubmit={() => change && !send.isPending && send.mutate(change, { onSuccess: target.onClose })}
      actions={
        <Button
          type="submit"
          variant={danger ? "danger" : "primary"}
          disabled={!change}
          busy={send.isPending}
        >
          {verb}
        </Button>
      }
    >
      <Target {...target} />
      {children}
      <DialogError error={unlessCancelled(send.error)} />
    </Dialog>
  );
}

export function ScaleDialog(props: ActionProps) {
  const { replicas: now, object } = props.details;
  const [replicas, setReplicas] = useState(now ?? undefined);
  return (
    <ChangeDialog
      {...props}
      verb="Scale"
      change={replicas === undefined || replicas === now ? undefined : { verb: "scale", replicas }}
      done={`Scaled ${object.name} to ${count(replicas ?? 0, "replica")}`}
    >
      <CountField
        label="Replicas"
        help={`${now === null ? "" : `Now ${now}. `}An autoscaler, if it has one, may change the number again.`}
        value={replicas}
        onChange={setReplicas}
      />
      {replicas === 0 && now !== 0 && <Notice tone="warn" title="All of its pods stop." />}
    </ChangeDialog>
  );
}

export function RestartDialog(props: ActionProps) {
  const done = `Restarting ${props.details.object.name}`;
  return (
    <ChangeDialog {...props} verb="Restart" change={{ verb: "restart" }} done={done}>
      <p>Its pods are replaced by new ones, as its update strategy says.</p>
    </ChangeDialog>
  );
}

export function CordonDialog(props: ActionProps) {
  const done = `Cordoned ${props.details.object.name}`;
  return (
    <ChangeDialog {...props} verb="Cordon" change={{ verb: "cordon" }} done={done}>
      <p>No new pods are scheduled on it. Those that are there keep running.</p>
    </ChangeDialog>
  );
}

export function UncordonDialog(props: ActionProps) {
  const done = `Uncordoned ${props.details.object.name}`;
  return (
    <ChangeDialog {...props} verb="Uncordon" change={{ verb: "uncordon" }} done={done}>
      <p>New pods can be scheduled on it again.</p>
    </ChangeDialog>
  );
}

/** What takes more with it than its name says. */
const LOSSES = new Map([
  ["namespaces", "Everything in this namespace is deleted with it: workloads, Secrets and volume claims."],
  [
    "customresourcedefinitions.apiextensions.k8s.io",
    "Every object of the kind that it defines is deleted with it, in all namespaces.",
  ],
  [
    "nodes",
    "Its pods are deleted without being drained. The machine itself keeps running, and any bill with it.",
  ],
  [
    "persistentvolumeclaims",
    "Its volume and all data on it are deleted with it, unless the volume's reclaim policy is Retain.",
  ],
]);

export function DeleteDialog(props: ActionProps) {
  const { object, kind, owners } = props.details;
  const [typed, setTyped] = useState("");
  const loss = LOSSES.get(resourceOf(object));
  const [owner] = owners;
  return (
    <ChangeDialog
      {...props}
      danger
      verb="Delete"
      change={!loss || typed.trim() === object.name ? { verb: "delete" } : undefined}
      done={`Deleting ${object.name}`}
    >
      {loss ? (
        <>
          <Notice tone="warn" title={loss} />
          <TextField
            label={`Type the ${kind}'s name to confirm`}
            help="This cannot be undone."
            value={typed}
            onChange={setTyped}
          />
        </>
      ) : (
        <p className="breaks">
          This cannot be undone. Whatever it owns is deleted with it.
          {owner && ` Its owner, the ${owner.kind} ${owner.name}, may make a new one.`}
        </p>
      )}
    </ChangeDialog>
  );
}
