import { useEffect, useRef } from "react";
import { AccountField } from "../accounts/AccountField";
import { LabelsField, TextField } from "../components/Field";
import { ErrorNotice, Loaded } from "../components/Notice";
import type { ClusterSpec, Field, ProviderInfo } from "../ipc";
import { isFixed } from "./fixed";
import { PoolsField } from "./PoolsField";
import { SpecField } from "./SpecField";
import { isWithin, pageOfFault, valueAt } from "./spec";
import type { useDraft } from "./useDraft";

const isPools = ({ control }: Field) => control.kind === "host-pools" || control.kind === "machine-pools";

type Props = {
  provider: ProviderInfo;
  draft: ReturnType<typeof useDraft>;
  page: number;
  isNew: boolean;
  /** The spec of the cluster that is being changed, if one exists. */
  existing?: ClusterSpec;
};

/** One page of the wizard. */
export function Fields({ provider, draft, page, isNew, existing }: Props) {
  const form = useRef<HTMLDivElement>(null);
  const fields = draft.pages[page]?.fields ?? [];
  const title = draft.pages[page]?.title;
  const isTitled = fields[0] !== undefined && (isPools(fields[0]) || fields[0].label !== title);
  const lacksAccount = provider.accountFields.length > 0 && !draft.spec.account;
  const isAsking = !draft.isCurrent && draft.form.isFetching;
  const whyEmpty = lacksAccount ? "Choose an account first." : isAsking && "Asking the provider…";
  const explained = (field: Field) =>
    whyEmpty && field.control.kind === "choice" && field.control.choices.length === 0
      ? { ...field, help: whyEmpty }
      : field;
  const faultAt = (key: string) => draft.faults.find(({ field }) => isWithin(field, key)) ?? null;
  // One that is at fault stays open until it is mended, or there would be no way on.
  const isLocked = (field: Field) =>
    existing !== undefined &&
    isFixed(field) &&
    !faultAt(field.key) &&
    valueAt(draft.spec, field.key) === valueAt(existing, field.key);
  const keys = ["name", "labels", "account", ...fields.map(({ key }) => key)];
  const unplaced = draft.faults.filter(
    (fault) => pageOfFault(fault, draft.pages) === page && !keys.some((key) => isWithin(fault.field, key)),
  );
  // The page may be longer than the window.
  useEffect(() => {
    if (draft.checks === 0) return;
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus({ preventScroll: true });
    form.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  }, [draft.checks]);
  return (
    <div ref={form} className={`${fields.some(isPools) ? "medium" : "narrow"} stack loose`}>
      {page === 0 && (
        <>
          <TextField
            label="Name"
            help={
              isNew ? "Lower-case letters, digits and hyphens." : "To rename it, use the cluster's Settings."
            }
            autoFocus={isNew}
            disabled={!isNew}
            value={draft.spec.name}
            error={faultAt("name")}
            onChange={(name) => draft.set("name", name)}
          />
          {provider.accountFields.length > 0 && (
            <AccountField
              provider={provider}
              value={draft.spec.account}
              error={faultAt("account")}
              fixed={!isNew}
              onChange={(name) => draft.set("account", name)}
            />
          )}
          <LabelsField
            value={draft.labels}
            error={faultAt("labels")}
            onChange={(text) => draft.set("labels", text)}
          />
        </>
      )}
      {page === 0 && isTitled && <h2 className="form-part">{title}</h2>}
      <Loaded query={draft.form}>
        {() =>
          fields.map((field) =>
            isPools(field) ? (
              <PoolsField
                key={field.key}
                field={field}
                value={draft.spec.pools}
                faults={draft.faults}
                isPlain={provider.hasPlainPools}
                onChange={(pools) => draft.set(field.key, pools)}
              />
            ) : (
              <SpecField
                key={field.key}
                field={explained(field)}
                disabled={isLocked(field)}
                value={valueAt(draft.spec, field.key)}
                error={faultAt(field.key)}
                onChange={(value) => draft.set(field.key, value)}
              />
            ),
          )
        }
      </Loaded>
      {unplaced.map((fault) => (
        <ErrorNotice key={fault.message} error={fault} />
      ))}
    </div>
  );
}
