import { Tag } from "../components/Badges";
import type { Cluster } from "../ipc";

export function MarkTags({ cluster }: { cluster: Cluster }) {
  const { readOnly, production } = cluster.marks;
  return (
    <>
      {production && (
        <Tag tone="warn" title="Every change asks for the cluster's name.">
          Production
        </Tag>
      )}
      {readOnly && <Tag title="Every change is refused.">Read-only</Tag>}
    </>
  );
}
