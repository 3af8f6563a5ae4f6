import { useEffect, useState, useSyncExternalStore } from "react";
import { Button } from "../components/Button";
import { Output, withLine } from "../components/Code";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Waiting } from "../components/Notice";
import { toast, toastError } from "../components/Toasts";
import { ConsentDetails, RUNS_A_PROGRAM } from "../connect/Consent";
import { type Cluster, call, type ExecCommand, useAction, useAppEvent } from "../ipc";
import { displayName } from "../lib/format";
import { Signal } from "../lib/signal";

// The dialog is not a child of the button that opens it: that button goes as soon as the health changes.
const changed = new Signal();
let subject: Cluster | null = null;

function show(cluster: Cluster | null) {
  subject = cluster;
  changed.emit();
}

export const signIn = (cluster: Cluster): void => show(cluster);

export function SignInHost() {
  const cluster = useSyncExternalStore(changed.subscribe, () => subject);
  useEffect(() => () => show(null), []);
  return cluster && <SignInDialog key={cluster.id} cluster={cluster} />;
}

function SignInDialog({ cluster }: { cluster: Cluster }) {
  const { id } = cluster;
  const [lines, setLines] = useState<string[]>([]);
  const [unapproved, setUnapproved] = useState<ExecCommand | null>(null);
  useAppEvent((event) => {
    if (event.kind === "plugin-output" && event.subject === id)
      setLines((last) => withLine(last, event.line));
  });

  const { mutate, isPending, error } = useAction(async (allow: boolean) => {
    setLines([]);
    const exec = allow ? null : await call("cluster_unapproved_exec", { id });
    setUnapproved(exec);
    if (exec || subject !== cluster) return;
    const { user } = await call("cluster_sign_in", { id, allow_exec: allow });
    toast(`Signed in to ${displayName(cluster)}${user ? ` as ${user}` : ""}`);
    if (subject === cluster) show(null);
  });
  useEffect(() => mutate(false), [mutate]);

  function close() {
    if (isPending) call("cluster_sign_in_cancel", { id }).catch(toastError);
    show(null);
  }

  const next = !isPending && (
    <Button variant="primary" onClick={() => mutate(unapproved !== null)}>
      {unapproved ? "Allow and sign in" : "Try again"}
    </Button>
  );
  return (
    <Dialog wide title={`Sign in to ${displayName(cluster)}`} onClose={close} actions={next}>
      {unapproved && (
        <>
          <p>{RUNS_A_PROGRAM} Allow this only if you trust where the kubeconfig came from.</p>
          <ConsentDetails exec={unapproved} />
        </>
      )}
      {isPending && <Waiting>Signing in. If a browser opens, finish there.</Waiting>}
      <Output lines={lines} />
      <ErrorNotice error={error} />
    </Dialog>
  );
}
