import { useEffect, useState } from "react";
import { Button } from "../components/Button";
import { Select } from "../components/Choices";
import { Field } from "../components/Field";
import { type AppError, type ProviderInfo, useReply } from "../ipc";
import { AccountDialog } from "./AccountDialog";
import { ChosenAccountFacts } from "./AccountFacts";

type Props = {
  provider: ProviderInfo;
  value: string | undefined;
  error: AppError | null;
  /** A cluster cannot move to another account. */
  fixed: boolean;
  onChange: (name: string) => void;
};

export function AccountField({ provider, value, error, fixed, onChange }: Props) {
  const [adding, setAdding] = useState(false);
  const query = useReply("account_list", {});
  const accounts = (query.data ?? []).filter((account) => account.provider === provider.id);
  const only = accounts.length === 1 ? accounts[0]?.name : undefined;
  useEffect(() => {
    if (only && !value) onChange(only);
  }, [only, value, onChange]);

  return (
    <>
      <Field
        label="Account"
        help={fixed ? "A cluster stays in its account." : "How Keelyard signs in. It is kept in the vault."}
        error={error ?? query.error}
      >
        {(control) => (
          <div className="row">
            {accounts.length > 0 && (
              <div className="grow">
                <Select
                  {...control}
                  disabled={fixed}
                  options={accounts.map(({ name }) => ({ value: name, label: name }))}
                  value={value ?? null}
                  onChange={onChange}
                />
              </div>
            )}
            {!fixed && <Button onClick={() => setAdding(true)}>Add an account…</Button>}
          </div>
        )}
      </Field>
      {value && provider.isCloud && <ChosenAccountFacts account={value} />}
      {adding && (
        <AccountDialog
          providers={[provider]}
          onSaved={({ name }) => onChange(name)}
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}
