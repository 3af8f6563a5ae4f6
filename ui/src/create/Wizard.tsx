import { useState } from "react";
import { navigateLater } from "../app/navigation";
import { Button } from "../components/Button";
import { Form, LabelsField, TextField } from "../components/Field";
import { ErrorNotice, Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { toast } from "../components/Toasts";
import { type ClusterSpec, call, type ProviderInfo, type Review, useAction } from "../ipc";
import { useDebounced } from "../lib/hooks";
import { ReviewStep } from "./ReviewStep";
import { SpecField } from "./SpecField";
import { Steps } from "./Steps";
import { pageOfFault, valueAt } from "./spec";
import { useDraft } from "./useDraft";

type Props = {
  provider: ProviderInfo;
  initial: ClusterSpec;
  /** False for "Edit and retry", where the name says which cluster is meant. */
  isNew: boolean;
  shown: boolean;
  onLeave: () => void;
};

/** The pages after the choice of a provider. It keeps its draft while it is not shown. */
export function Wizard({ provider, initial, isNew, shown, onLeave }: Props) {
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
    draft.setFaults(due);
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
    const operation = await call("spec_apply", { spec: reviewed.spec });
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
      title={isNew ? "Create a cluster" : `Edit ${initial.name} and retry`}
      actions={<Steps pages={pages} at={reviewed ? "review" : page} />}
    >
      <Form className="step" onSubmit={() => next.mutate()}>
        <div className="page-body">
          {reviewed ? (
            <ReviewStep provider={provider} review={reviewed.review} />
          ) : (
            <Fields draft={draft} page={page} isNew={isNew} />
          )}
          <ErrorNotice error={next.error} />
        </div>
        <footer className="page-footer">
          <Button onClick={back}>Back</Button>
          <span className="grow" />
          <Button
            type="submit"
            variant="primary"
            disabled={!draft.form.data || justReviewed}
            busy={next.isPending}
          >
            {!reviewed ? "Continue" : isNew ? "Create cluster" : "Apply and retry"}
          </Button>
        </footer>
      </Form>
    </Page>
  );
}

function Fields({
  draft,
  page,
  isNew,
}: {
  draft: ReturnType<typeof useDraft>;
  page: number;
  isNew: boolean;
}) {
  const fields = draft.pages[page]?.fields ?? [];
  const faultAt = (key: string) => draft.faults.find(({ field }) => field === key) ?? null;
  const keys = ["name", "labels", ...fields.map(({ key }) => key)];
  const unplaced = draft.faults.filter(
    (fault) => pageOfFault(fault, draft.pages) === page && !keys.includes(fault.field ?? ""),
  );
  return (
    <div className="narrow stack loose">
      {page === 0 && (
        <>
          <TextField
            label="Name"
            help="Lower-case letters, digits and hyphens."
            autoFocus={isNew}
            disabled={!isNew}
            value={draft.spec.name}
            error={faultAt("name")}
            onChange={(name) => draft.set("name", name)}
          />
          <LabelsField
            value={draft.labels}
            error={faultAt("labels")}
            onChange={(text) => draft.set("labels", text)}
          />
        </>
      )}
      {page === 0 && fields.length > 0 && <h2 className="form-part">{draft.pages[0]?.title}</h2>}
      <Loaded query={draft.form}>
        {() =>
          fields.map((field) => (
            <SpecField
              key={field.key}
              field={field}
              value={valueAt(draft.spec, field.key)}
              error={faultAt(field.key)}
              onChange={(value) => draft.set(field.key, value)}
            />
          ))
        }
      </Loaded>
      {unplaced.map((fault) => (
        <ErrorNotice key={fault.message} error={fault} />
      ))}
    </div>
  );
}
