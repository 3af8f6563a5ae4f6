import { Boxes } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Checkbox, Select, toggled } from "../components/Choices";
import { Field, Form, TextInput } from "../components/Field";
import { Empty, ErrorNotice, Loaded } from "../components/Notice";
import { Setting } from "../components/Page";
import { VirtualList } from "../components/VirtualList";
import { ALL_CLUSTERS, type ClusterId, call, type SecretRef, useCommand, useReply } from "../ipc";
import { count, displayName } from "../lib/format";
import type { Loader } from "./Sources";

export function FromCluster(loader: Loader) {
  const clusters = useReply("cluster_list", { query: { ...ALL_CLUSTERS, order: "name" } });
  const [chosen, setChosen] = useState<ClusterId | null>(null);
  return (
    <Loaded query={clusters}>
      {({ items }) => {
        const options = items
          .filter(({ endpoint }) => endpoint)
          .map((cluster) => ({ value: cluster.id, label: displayName(cluster) }));
        const id = chosen ?? options[0]?.value;
        if (!id) {
          return (
            <div className="card">
              <Empty icon={Boxes} title="No cluster to read from">
                Connect the cluster that holds the kubeconfigs first.
              </Empty>
            </div>
          );
        }
        return (
          <>
            <Field label="Read from">
              {(control) => <Select {...control} options={options} value={id} onChange={setChosen} />}
            </Field>
            <Ways key={id} id={id} {...loader} />
          </>
        );
      }}
    </Loaded>
  );
}

function Ways({ id, load, busy }: Loader & { id: ClusterId }) {
  const [namespace, setNamespace] = useState("");
  const search = useCommand("import_secret_list");
  return (
    <>
      <div className="card divided">
        <Setting
          title="Members of a KubeVela hub"
          actions={
            <Button busy={busy} onClick={() => load(() => call("import_hub", { id }))}>
              Read members
            </Button>
          }
        >
          Every cluster that has joined this one, with its alias and labels.
        </Setting>
        <Form onSubmit={() => search.mutate({ id, namespace: namespace.trim() || null })}>
          <Setting
            title="Secrets that hold a kubeconfig"
            actions={
              <>
                <TextInput
                  aria-label="Namespace"
                  placeholder="All namespaces"
                  value={namespace}
                  onChange={setNamespace}
                />
                <Button type="submit" busy={search.isPending}>
                  Find Secrets
                </Button>
              </>
            }
          >
            As Cluster API, vcluster and Rancher make them.
          </Setting>
        </Form>
      </div>
      <ErrorNotice error={search.error} />
      {search.data?.length === 0 && (
        <p className="muted" role="status">
          No Secret there holds a kubeconfig.
        </p>
      )}
      {search.data && search.data.length > 0 && (
        <Secrets
          found={search.data}
          busy={busy}
          onRead={(secrets) => load(() => call("import_secrets", { id, secrets }))}
        />
      )}
    </>
  );
}

const pathOf = ({ namespace, name }: SecretRef) => `${namespace}/${name}`;

function Secrets({
  found,
  busy,
  onRead,
}: {
  found: SecretRef[];
  busy: boolean;
  onRead: (secrets: SecretRef[]) => void;
}) {
  const [ticked, setTicked] = useState(new Set(found));
  return (
    <div className="card list secrets">
      <header className="row">
        <Checkbox
          checked={ticked.size === found.length}
          mixed={ticked.size > 0 && ticked.size < found.length}
          onChange={(all) => setTicked(new Set(all ? found : []))}
        >
          <span className="strong">{count(found.length, "Secret")}</span>
        </Checkbox>
        <div className="push">
          <Button
            variant="primary"
            small
            disabled={ticked.size === 0}
            busy={busy}
            onClick={() => onRead([...ticked])}
          >
            Read contexts
          </Button>
        </div>
      </header>
      <VirtualList label="Secrets" items={found} keyOf={pathOf} usualHeight={36}>
        {(secret) => (
          <div className="list-row">
            <Checkbox
              checked={ticked.has(secret)}
              onChange={(next) => setTicked(toggled(ticked, secret, next))}
            >
              <span className="clip">{pathOf(secret)}</span>
            </Checkbox>
          </div>
        )}
      </VirtualList>
    </div>
  );
}
