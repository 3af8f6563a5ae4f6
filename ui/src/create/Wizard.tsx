import { type ReactNode, useState } from "react";
import { navigateLater } from "../app/navigation";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { Form } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { StepBody } from "../components/StepBody";
import { toast } from "../components/Toasts";
import {
  type AppError,
  asAppError,
  type ClusterSpec,
  call,
  type ProviderInfo,
  type Review,
  useAction,
} from "../ipc";
import { useDebounced } from "../lib/hooks";
import { CopiesDialog } from "./CopiesDialog";
import { Fields } from "./Fields";
import { ReviewStep } from "./ReviewStep";
import { RunningPrice, RunningSize } from "./RunningPrice";
import { Steps } from "./Steps";
import { pageOfFault, pageOfField } from "./spec";
import { useDraft } from "./useDraft";

const CONFIRM = { create: "Create cluster", retry: "Apply and retry", edit: "Apply changes" };

type Props = {
  provider: ProviderInfo;
  initial: ClusterSpec;
  /** Unless it is to create, the name says which cluster is meant. */
  purpose: keyof typeof CONFIRM;
  /** The key of the field whose page it opens on. */
  startAt?: string;
  shown: boolean;
  /** Stands above every page. */
  notice?: ReactNode;
  onLeave: () => void;
};

/** The pages after the choice of a provider. It keeps its draft while it is not shown. */
export function Wizard({ provider, initial, purpose, startAt, shown, notice, onLeave }: Props) {
  const isNew = purpose === "create";
  const draft = useDraft(initial, isNew);
  const { pages } = draft;
  const [wantedPage, setPage] = useState<number | null>(null);
  const [reviewed, setReviewed] = useState<{ spec: ClusterSpec; review: Review } | null>(null);
  const [copying, setCopying] = useState(false);
  const page = Math.min(wantedPage ?? pageOfField(startAt ?? null, pages) ?? 0, pages.length - 1);
  // The second half of a double click on "Continue" must not agree to a plan that nobody has seen.
  const justReviewed = useDebounced(reviewed, 500) !== reviewed && reviewed !== null;

  function showFaults(faults: AppError[]) {
    draft.showFaults(faults);
    if (faults.length === 0) return;
    setReviewed(null);
    setPage(Math.min(...faults.map((fault) => pageOfFault(fault, pages))));
  }

  /** Shows the first page, up to this one, that has a fault. Gives the spec if there is none. */
  async function checkUpTo(last: number): Promise<ClusterSpec | null> {
    const { checked, found } = await draft.check();
    const due = found.filter((fault) => pageOfFault(fault, pages) <= last);
    showFaults(due);
    return due.length === 0 ? checked : null;
  }

  async function advance() {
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
    if (!operation) {
      toast(`${spec.name} already matches this spec`);
      // The spec may be stored all the same, with other bounds for a pool.
      outdateCloud();
    }
    const steps = { pages: pages.map(({ title }) => ({ title })), isEdit: !isNew };
    go(operation ? { screen: "create", operation, steps } : { screen: "fleet" });
  }

  // Some faults, such as a type that is out of stock, are only found by planning.
  const next = useAction(() =>
    advance().catch((cause) => {
      const error = asAppError(cause);
      if (pageOfField(error.field, pages) === null) throw error;
      showFaults([error]);
    }),
  );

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
      actions={<Steps pages={pages} isEdit={!isNew} at={reviewed ? "review" : page} />}
    >
      <Form className="step" onSubmit={() => next.mutate()}>
        <StepBody key={reviewed ? "review" : page}>
          {notice}
          {reviewed ? (
            <ReviewStep
              provider={provider}
              review={reviewed.review}
              isNew={isNew}
              isChange={purpose === "edit"}
            />
          ) : (
            <Fields
              provider={provider}
              draft={draft}
              page={page}
              isNew={isNew}
              existing={purpose === "edit" ? initial : undefined}
            />
          )}
        </StepBody>
        {next.error && (
          <div className="above-footer">
            <ErrorNotice error={next.error} />
          </div>
        )}
        <footer className="page-footer">
          <Button onClick={back}>Back</Button>
          {reviewed && isNew && provider.isCloud && (
            <Button disabled={next.isPending} onClick={() => setCopying(true)}>
              Create several…
            </Button>
          )}
          <span className="grow" />
          {provider.isCloud &&
            (provider.isUnbilled ? (
              <RunningSize spec={draft.spec} />
            ) : (
              <RunningPrice spec={draft.spec} brief={reviewed !== null} />
            ))}
          <Button
            type="submit"
            variant={reviewed?.review.plan.removes.length ? "danger" : "primary"}
            disabled={!draft.isCurrent || justReviewed}
            busy={next.isPending}
          >
            {!reviewed ? "Continue" : CONFIRM[purpose]}
          </Button>
        </footer>
      </Form>
      {copying && reviewed && (
        <CopiesDialog provider={provider} spec={reviewed.spec} onClose={() => setCopying(false)} />
      )}
    </Page>
  );
}
