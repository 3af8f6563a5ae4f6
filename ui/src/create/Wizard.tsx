import { useState } from "react";
import { navigateLater } from "../app/navigation";
import { Button } from "../components/Button";
import { Form } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { toast } from "../components/Toasts";
import { type ClusterSpec, call, type ProviderInfo, type Review, useAction } from "../ipc";
import { useDebounced } from "../lib/hooks";
import { Fields } from "./Fields";
import { ReviewStep } from "./ReviewStep";
import { Steps } from "./Steps";
import { pageOfFault } from "./spec";
import { useDraft } from "./useDraft";

const CONFIRM = { create: "Create cluster", retry: "Apply and retry", edit: "Apply changes" };

type Props = {
  provider: ProviderInfo;
  initial: ClusterSpec;
  /** Unless it is to create, the name says which cluster is meant. */
  purpose: keyof typeof CONFIRM;
  shown: boolean;
  onLeave: () => void;
};

/** The pages after the choice of a provider. It keeps its draft while it is not shown. */
export function Wizard({ provider, initial, purpose, shown, onLeave }: Props) {
  const isNew = purpose === "create";
  const draft = useDraft(initial, isNew);
  const { pages } = draft;
  const [wantedPage, setPage] = useState(0);
  const [reviewed, setReviewed] = useState<{ spec: ClusterSpec; review: Review } | null>(null);
  const page = Math.min(wantedPage, pages.length - 1);
  // The second half of a double click on "Continue" must not agree to a plan that nobody has seen.
  const justReviewed = useDebounced(reviewed, 500) !== reviewed && reviewed !== null;

  /** Shows the first page, up to this one, that has a fault. Gives the spec if there is none. */
  async function checkUpTo(last: number): Promise<ClusterSpec | null> {
    const { checked, found } = await draft.check();
    const due = found.filter((fault) => pageOfFault(fault, pages) <= last);
    draft.showFaults(due);
    if (due.length === 0) return checked;
    setReviewed(null);
    setPage(Math.min(...due.map((fault) => pageOfFault(fault, pages))));
    return null;
  }

  const next = useAction(async () => {
    const go = navigateLater();
    // Checked once more before applying: a cluster of this name, made meanwhile, would be changed.
    const spec = await checkUpTo(page);
    if (!spec) return;
    if (page < pages.length - 1) return setPage(page + 1);
    if (!reviewed) return setReviewed({ spec, review: await call("spec_review", { spec }) });
    const operation = await call("spec_apply", {
      spec: reviewed.spec,
      removes: reviewed.review.plan.removes,
    });
    if (!operation) toast(`${spec.name} already matches this spec`);
    go(operation ? { screen: "create", operation } : { screen: "fleet" });
  });

  function back() {
    next.reset();
    if (reviewed) setReviewed(null);
    else if (page > 0) setPage(page - 1);
    else onLeave();
  }

  if (!shown) return null;

  return (
    <Page
      title={isNew ? "Create a cluster" : `Edit ${initial.name}${purpose === "retry" ? " and retry" : ""}`}
      actions={<Steps pages={pages} at={reviewed ? "review" : page} />}
    >
      <Form className="step" onSubmit={() => next.mutate()}>
        <div className="page-body">
          {reviewed ? (
            <ReviewStep provider={provider} review={reviewed.review} isNew={isNew} />
          ) : (
            <Fields provider={provider} draft={draft} page={page} isNew={isNew} />
          )}
          <ErrorNotice error={next.error} />
        </div>
        <footer className="page-footer">
          <Button onClick={back}>Back</Button>
          <span className="grow" />
          <Button
            type="submit"
            variant={reviewed?.review.plan.removes.length ? "danger" : "primary"}
            disabled={!draft.form.data || justReviewed}
            busy={next.isPending}
          >
            {!reviewed ? "Continue" : CONFIRM[purpose]}
          </Button>
        </footer>
      </Form>
    </Page>
  );
}
