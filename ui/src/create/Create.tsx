import { useState } from "react";
import { navigate, type Route } from "../app/navigation";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { type ClusterSpec, type OperationId, useAction, useReply } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { OperationDetail } from "../operations/OperationDetail";
import { DraftNotice } from "./DraftNotice";
import { ProviderStep } from "./ProviderStep";
import { useProviders } from "./providers";
import { Steps } from "./Steps";
import { freeName } from "./tryOut";
import { dropDraft } from "./useDraft";
import { Wizard } from "./Wizard";

type Props = Extract<Route, { screen: "create" }>;

export function Create({ retry, edit, operation, steps }: Props) {
  const given = edit?.spec ?? retry;
  const query = useProviders();
  const stored = useReply("create_draft_list", {}, { enabled: !given && !operation, fresh: true });
  // An earlier visit's answer would choose one provider, and the new answer another.
  const providers = stored.isFetching && !stored.isFetchedAfterMount ? [] : (query.data ?? []);
  const [dropped, setDropped] = useState<string[]>([]);
  const restored = given ? [] : (stored.data ?? []).filter(({ spec }) => !dropped.includes(spec.provider));
  const [chosenId, setChosenId] = useState(given?.provider);
  const [choosing, setChoosing] = useState(!given);
  // One per provider that was looked at, so that a look at another loses nothing.
  const [drafts, setDrafts] = useState<ClusterSpec[]>(given ? [given] : []);
  const chosen =
    providers.find(({ id }) => id === (chosenId ?? restored[0]?.spec.provider)) ??
    providers.find(({ forTryingOut }) => forTryingOut);
  const kept = restored.find(({ spec }) => spec.provider === chosen?.id);

  const begin = useAction(async (provider: string) => {
    if (!drafts.some((draft) => draft.provider === provider)) {
      setDrafts([...drafts, kept?.spec ?? { name: await freeName(provider), provider }]);
    }
    setChoosing(false);
  });

  function startOver(provider: string) {
    dropDraft(provider);
    setDropped([...dropped, provider]);
    setDrafts(drafts.filter((draft) => draft.provider !== provider));
    setChosenId(provider);
    setChoosing(true);
  }
  const notice = kept && <DraftNotice draft={kept} onStartOver={() => startOver(kept.spec.provider)} />;

  function leave() {
    if (edit) navigate({ screen: "cluster", id: edit.id, tab: edit.from ?? "machines" });
    else if (retry) navigate({ screen: "operations" });
    else setChoosing(true);
  }

  if (operation) return <Progress id={operation} steps={steps} />;
  return (
    <>
      {choosing && (
        <ProviderStep
          providers={providers}
          chosen={chosen}
          notice={notice}
          busy={begin.isPending}
          error={query.error ?? begin.error}
          onChoose={setChosenId}
          onNext={() => chosen && begin.mutate(chosen.id)}
        />
      )}
      {providers.flatMap((provider) =>
        drafts
          .filter((draft) => draft.provider === provider.id)
          .map((draft) => (
            <Wizard
              key={provider.id}
              provider={provider}
              initial={draft}
              purpose={edit ? "edit" : retry ? "retry" : "create"}
              startAt={edit?.startAt}
              shown={!choosing && provider === chosen}
              notice={notice}
              onLeave={leave}
            />
          )),
      )}
    </>
  );
}

function Progress({ id, steps }: { id: OperationId; steps: Props["steps"] }) {
  const query = useReply("operation_get", { id });
  const operation = query.data;
  return (
    <Page
      title={operation?.kind === "change" ? "Change a cluster" : "Create a cluster"}
      actions={<Steps {...steps} at="progress" />}
    >
      <div ref={scrollsByKeyboard} className="page-body">
        <div className="medium">
          <Loaded query={query}>{(loaded) => <OperationDetail operation={loaded} />}</Loaded>
        </div>
      </div>
      <footer className="page-footer">
        <span className="grow muted">
          {operation?.state === "running" && "You can leave this page. It goes on under Operations."}
        </span>
        <Button onClick={() => navigate({ screen: "fleet" })}>Go to the fleet</Button>
        {operation?.state === "succeeded" && (
          <Button
            variant="primary"
            autoFocus
            onClick={() => navigate({ screen: "cluster", id: operation.clusterId })}
          >
            Open {operation.clusterName}
          </Button>
        )}
      </footer>
    </Page>
  );
}
