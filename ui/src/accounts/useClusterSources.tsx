import { useState } from "react";
import { Radios } from "../components/Choices";
import { ClusterField } from "../components/ClusterField";
import { Loaded, Notice } from "../components/Notice";
import { type ClusterId, useReply } from "../ipc";

/** The choice of an account that a connected cluster is, or holds. A lone one needs no choosing. */
export function useClusterSources(provider: string, isAsked: boolean) {
  const [cluster, setCluster] = useState<ClusterId | null>(null);
  const [source, setSource] = useState<string | null>(null);
  const query = useReply(
    "account_found_in",
    { provider, cluster: cluster ?? "" },
    { enabled: isAsked && cluster !== null, fresh: true },
  );
  const sources = (isAsked && query.data) || [];
  const found = sources.length === 1 ? sources[0] : sources.find((each) => each.source === source);

  function changeCluster(id: ClusterId) {
    setCluster(id);
    setSource(null);
  }

  const fields = (help: string) => (
    <>
      <ClusterField label="Cluster" help={help} value={cluster} onChange={changeCluster} />
      {cluster && (
        <Loaded query={query} waiting="Asking the cluster…">
          {() =>
            sources.length === 0 ? (
              <Notice tone="warn" title="No account was found in this cluster.">
                Choose another cluster, or give the credential yourself.
              </Notice>
            ) : (
              <div className="credential-sources">
                <Radios
                  label="Found in the cluster"
                  look="cards"
                  options={sources.map((each) => ({
                    value: each.source,
                    label: each.name,
                    detail: each.source,
                  }))}
                  value={found?.source ?? null}
                  onChange={setSource}
                />
              </div>
            )
          }
        </Loaded>
      )}
    </>
  );
  return {
    chosen: cluster && found ? { cluster, ...found } : null,
    fields,
  };
}
