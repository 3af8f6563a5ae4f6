import { useEffect, useState } from "react";
import { navigate, navigateLater, type Route } from "../app/navigation";
import { Button } from "../components/Button";
import { Form } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { Page, Stepper } from "../components/Page";
import { StepBody } from "../components/StepBody";
import { toast } from "../components/Toasts";
import { ConnectDraftOffer } from "../desktop/ConnectDraftOffer";
import { type CredentialUser, useAction } from "../ipc";
import { CloudSteps } from "./CloudSteps";
import { ContextList, Problems, Readiness } from "./ContextList";
import { Names } from "./Names";
import { Sources } from "./Sources";
import type { ImportSession } from "./session";
import { useSession, useSessionUpdates } from "./useSession";

const STEPS = ["Source", "Contexts", "Names and labels"];
const CLOUD_STEPS = ["Source", "Clusters", "Names"];

export function Connect({ imported, source, replace, cloud }: Extract<Route, { screen: "connect" }>) {
  const { session, open, close } = useSession();
  const [account, setAccount] = useState(cloud?.account);
  const [naming, setNaming] = useState(cloud !== undefined);
  const hasSource = session !== null || account !== undefined;
  const steps = account ? CLOUD_STEPS : STEPS;
  useEffect(() => {
    if (imported) open(imported, { replace: replace?.id, pretick: true });
  }, [imported, replace, open]);

  return (
    <Page
      title={replace ? `Replace the kubeconfig of ${replace.name}` : "Connect a cluster"}
      actions={
        <Stepper steps={replace ? steps.slice(0, 2) : steps} current={!hasSource ? 0 : naming ? 2 : 1} />
      }
    >
      {/* Steps with input stay mounted while hidden, so that Back loses nothing. */}
      <div className="step" hidden={hasSource}>
        <Sources
          shown={!hasSource}
          notice={!replace && !hasSource && <ConnectDraftOffer onResume={open} />}
          initial={cloud ? "account" : source}
          onAccount={replace ? undefined : setAccount}
          onImport={(read, pretick) => open(read, { replace: replace?.id, pretick })}
        />
      </div>
      {session && !naming && (
        <Contexts session={session} replace={replace} onBack={close} onNext={() => setNaming(true)} />
      )}
      {session && <Names session={session} shown={naming} onBack={() => setNaming(false)} />}
      {account && (
        <CloudSteps
          account={account}
          initial={account === cloud?.account ? cloud.found : undefined}
          naming={naming}
          onNaming={setNaming}
          onBack={() => setAccount(undefined)}
        />
      )}
    </Page>
  );
}

type ContextsProps = {
  session: ImportSession;
  replace?: CredentialUser;
  onBack: () => void;
  onNext: () => void;
};

function Contexts({ session, replace, onBack, onNext }: ContextsProps) {
  useSessionUpdates(session);
  const swap = useAction(async ({ id, name }: CredentialUser) => {
    const go = navigateLater();
    const [outcome] = await session.save(
      session.ready().map((row) => ({ row, target: session.targetOf(row) })),
    );
    if (outcome?.error) throw outcome.error;
    toast(`Replaced the kubeconfig of ${name}`);
    go({ screen: "cluster", id });
  });

  return (
    <Form className="step" onSubmit={() => (replace ? swap.mutate(replace) : onNext())}>
      <StepBody className="fill">
        {session.rows.length > 0 ? (
          <ContextList session={session} />
        ) : (
          <Problems problems={session.problems} />
        )}
        <ErrorNotice error={swap.error} />
      </StepBody>
      <footer className="page-footer">
        <Button onClick={onBack}>Back</Button>
        <Readiness session={session} />
        {replace ? (
          <>
            <Button onClick={() => navigate({ screen: "cluster", id: replace.id })}>Keep the old one</Button>
            <Button type="submit" variant="primary" disabled={!session.canSave()} busy={swap.isPending}>
              Replace kubeconfig
            </Button>
          </>
        ) : (
          <Button type="submit" variant="primary" disabled={!session.canSave()}>
            Continue
          </Button>
        )}
      </footer>
    </Form>
  );
}
