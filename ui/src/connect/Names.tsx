import { useState } from "react";
import { navigateLater } from "../app/navigation";
import { Name } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { errorAt, errorBeyond, FieldError, Form, LabelsField, TextInput } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { StepBody } from "../components/StepBody";
import { VirtualList } from "../components/VirtualList";
import { useConnectDraft } from "../desktop/connectDraft";
import { type AppError, asAppError, useAction } from "../ipc";
import { count } from "../lib/format";
import { parseLabels } from "../lib/labels";
import { type Draft, draftOf, targetOfDraft } from "./drafts";
import { announceSaved } from "./save";
import { type ImportSession, keyOfRow, type Row } from "./session";
import { useSessionUpdates } from "./useSession";

type Props = { session: ImportSession; shown: boolean; onBack: () => void };

export function Names({ session, shown, onBack }: Props) {
  useSessionUpdates(session);
  const { drafts, setDrafts, shared, setShared } = useConnectDraft(session);
  const [errors, setErrors] = useState(new Map<number, AppError>());
  const [firstRefused, setFirstRefused] = useState<{ index: number }>();
  const [savedAny, setSavedAny] = useState(false);
  const draftFor = (row: Row) => drafts.get(keyOfRow(row)) ?? draftOf(row.candidate);

  const save = useAction(async () => {
    const go = navigateLater();
    const sharedLabels = parseLabels(shared);
    const faults = new Map<number, AppError>();
    const items = session.ready().flatMap((row) => {
      try {
        return { row, target: targetOfDraft(row.candidate, draftFor(row), sharedLabels) };
      } catch (cause) {
        faults.set(keyOfRow(row), asAppError(cause));
        return [];
      }
    });
    const outcomes = faults.size === 0 ? await session.save(items) : [];
    for (const { key, error } of outcomes) if (error) faults.set(key, error);
    announceSaved(outcomes);
    if (outcomes.some(({ error }) => !error)) setSavedAny(true);
    setErrors(faults);
    if (faults.size === 0) go({ screen: "fleet" });
    else setFirstRefused({ index: session.ready().findIndex((row) => faults.has(keyOfRow(row))) });
  });

  if (!shown) return null;
  const rows = session.ready();
  return (
    <Form className="step" onSubmit={() => save.mutate()}>
      <StepBody className="fill">
        {(rows.length > 1 || shared) && (
          <div className="narrow">
            <LabelsField
              label="Labels for all of them"
              value={shared}
              onChange={setShared}
              error={errorAt(save.error, "labels")}
            />
          </div>
        )}
        <div className="card list">
          <header className="names muted">
            <span>Name</span>
            <span>Alias</span>
            <span>Labels</span>
          </header>
          <VirtualList
            label="Names and labels"
            items={rows}
            keyOf={keyOfRow}
            usualHeight={70}
            reveal={firstRefused}
          >
            {(row) => (
              <NameRow
                row={row}
                draft={draftFor(row)}
                error={errors.get(keyOfRow(row))}
                onChange={(part) =>
                  setDrafts(new Map(drafts).set(keyOfRow(row), { ...draftFor(row), ...part }))
                }
              />
            )}
          </VirtualList>
        </div>
        <ErrorNotice error={errorBeyond(save.error, ["labels"])} />
      </StepBody>
      <footer className="page-footer">
        <Button onClick={onBack}>Back</Button>
        <span className="grow field-error" role="status">
          {errors.size > 0 &&
            (savedAny
              ? `${count(errors.size, "context")} could not be saved.`
              : `Nothing was saved: ${count(errors.size, "context")} to correct.`)}
        </span>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save {count(rows.length, "cluster")}
        </Button>
      </footer>
    </Form>
  );
}

type RowProps = { row: Row; draft: Draft; error?: AppError; onChange: (part: Partial<Draft>) => void };

function NameRow({ row: { candidate }, draft, error, onChange }: RowProps) {
  const { existing, context } = candidate;
  const input = (field: "name" | "alias" | "labels", title: string, placeholder?: string) => (
    <TextInput
      aria-label={`${title} for ${context}`}
      aria-invalid={error?.field === field}
      placeholder={placeholder}
      value={draft[field]}
      onChange={(value) => onChange({ [field]: value })}
    />
  );
  return (
    <div className="list-row names">
      {existing && !draft.separate ? (
        <p className="names-whole">
          Updates <span className="strong">{existing.name}</span>, which keeps its name and labels.
        </p>
      ) : (
        <>
          {input("name", "Name")}
          {input("alias", "Alias", "Shown instead of the name")}
          {input("labels", "Labels", "env=prod, team=web")}
        </>
      )}
      <div className="names-whole row sub">
        <Name text={context} />
        <span className="clip names-server">{candidate.endpoint?.server}</span>
        {existing && (
          <LinkButton onClick={() => onChange({ separate: !draft.separate })}>
            {draft.separate ? `Update ${existing.name} instead` : "Add as a separate cluster instead"}
          </LinkButton>
        )}
      </div>
      {error && (
        <div className="names-whole">
          <FieldError error={error} />
        </div>
      )}
    </div>
  );
}
