import { Cloud, Plus } from "lucide-react";
import { useState } from "react";
import { AccountDialog } from "../accounts/AccountDialog";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Notice";
import { Setting } from "../components/Page";
import { useProviders } from "../create/providers";
import { useReply } from "../ipc";

const EITHER = new Intl.ListFormat("en", { type: "disjunction" });

/** The accounts of managed services, which hand out their clusters' kubeconfigs. */
export function FromAccount({ onChoose }: { onChoose: (name: string) => void }) {
  const query = useReply("account_list", {});
  const providers = (useProviders().data ?? []).filter(({ isManaged }) => isManaged);
  const [adding, setAdding] = useState(false);
  const accounts = (query.data ?? []).flatMap(({ name, provider }) =>
    providers.filter(({ id }) => id === provider).map(({ title }) => ({ name, title })),
  );
  const add = (
    <Button
      variant={accounts.length > 0 ? "plain" : "primary"}
      icon={Plus}
      disabled={providers.length === 0}
      onClick={() => setAdding(true)}
    >
      Add an account…
    </Button>
  );
  return (
    <>
      <Loaded query={query}>
        {() =>
          accounts.length === 0 ? (
            <div className="card">
              <Empty icon={Cloud} title="No account of a managed service yet" actions={add}>
                Add one for {EITHER.format(providers.map(({ title }) => title))}.
              </Empty>
            </div>
          ) : (
            <div className="stack">
              <div className="card divided">
                {accounts.map(({ name, title }) => (
                  <Setting
                    key={name}
                    title={name}
                    actions={
                      <Button aria-label={`List clusters of ${name}`} onClick={() => onChoose(name)}>
                        List clusters
                      </Button>
                    }
                  >
                    {title}
                  </Setting>
                ))}
              </div>
              <div>{add}</div>
            </div>
          )
        }
      </Loaded>
      {adding && (
        <AccountDialog
          providers={providers}
          onSaved={({ name }) => onChoose(name)}
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}
