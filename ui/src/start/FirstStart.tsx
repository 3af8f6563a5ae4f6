import { ClipboardPaste, FlaskConical, FolderOpen, type LucideIcon, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "../app/navigation";
import { Button, Spinner } from "../components/Button";
import { Logo } from "../components/Logo";
import { ErrorNotice, Waiting } from "../components/Notice";
import { PageTitle, Section } from "../components/Page";
import { toastError } from "../components/Toasts";
import { ContextList, Problems, Readiness } from "../connect/ContextList";
import { announceSaved } from "../connect/save";
import type { ImportSession } from "../connect/session";
import { useFound, useSessionUpdates } from "../connect/useSession";
import { tryOut, useTryOutProvider } from "../create/tryOut";
import { Forgotten } from "../fleet/Forgotten";
import { useAction, useCommand } from "../ipc";
import { count } from "../lib/format";
import "./start.css";

export function FirstStart() {
  const found = useFound();
  const provider = useTryOutProvider();
  const trial = useAction(tryOut, { onError: toastError });
  const pick = useCommand("import_pick", {
    onSuccess: (imported) => imported && navigate({ screen: "connect", imported }),
    onError: toastError,
  });

  return (
    <div className="page-body fill first-start">
      <header className="row">
        <Logo size={48} />
        <div>
          <PageTitle>Welcome to Keelyard</PageTitle>
          <p className="muted">
            Connect the clusters you have, or make one. Credentials stay in an encrypted vault.
          </p>
        </div>
      </header>
      <div className="ways">
        {provider && (
          <Way
            icon={FlaskConical}
            title="Try a local cluster"
            busy={trial.isPending}
            onClick={() => trial.mutate(provider)}
          >
            One click, no account, no cost. {provider.caveats[0]}
          </Way>
        )}
        <Way icon={Plus} title="Create a cluster" onClick={() => navigate({ screen: "create" })}>
          Choose a provider, and see the plan before anything is made.
        </Way>
      </div>
      <Section
        title="Found on this computer"
        actions={
          <>
            <Button small icon={FolderOpen} busy={pick.isPending} onClick={() => pick.mutate({})}>
              Open a file…
            </Button>
            <Button
              small
              icon={ClipboardPaste}
              onClick={() => navigate({ screen: "connect", source: "paste" })}
            >
              Paste
            </Button>
          </>
        }
      >
        <ErrorNotice error={found.error} />
        {found.session ? (
          <Found session={found.session} />
        ) : (
          !found.error && <Waiting>Looking for kubeconfigs…</Waiting>
        )}
      </Section>
      <Forgotten />
    </div>
  );
}

type WayProps = { icon: LucideIcon; title: string; busy?: boolean; onClick: () => void; children: ReactNode };

function Way({ icon: Icon, title, busy, onClick, children }: WayProps) {
  return (
    <button type="button" className="card way" disabled={busy} onClick={onClick}>
      <span className="way-icon">{busy ? <Spinner /> : <Icon />}</span>
      <span>
        <span className="strong">{title}</span>
        <span className="muted">{children}</span>
      </span>
    </button>
  );
}

function Found({ session }: { session: ImportSession }) {
  useSessionUpdates(session);
  const ready = session.ready();
  const save = useAction(() => session.save(ready.map((row) => ({ row, target: session.targetOf(row) }))), {
    onSuccess: (outcomes) => {
      announceSaved(outcomes);
      // The first saved cluster turns this screen into the fleet, so no row is left to show a failure.
      for (const { error } of outcomes) if (error) toastError(error);
    },
    onError: toastError,
  });

  if (session.rows.length === 0) {
    return (
      <>
        <Problems problems={session.problems.filter(({ code }) => code !== "not-found")} />
        <p className="card nothing-found muted">
          No contexts in <code>KUBECONFIG</code> or <code>~/.kube/config</code>.<br />
          Open a kubeconfig, paste one, or drop it on this window.
        </p>
      </>
    );
  }
  return (
    <>
      <ContextList session={session} />
      <div className="row found-actions">
        <Readiness session={session} />
        <Button
          variant="primary"
          disabled={!session.canSave()}
          busy={save.isPending}
          onClick={() => save.mutate()}
        >
          {ready.length > 0 ? `Connect ${count(ready.length, "cluster")}` : "Connect"}
        </Button>
      </div>
    </>
  );
}
