import { ALL_CLUSTERS, type ClusterId, useReply } from "../ipc";
import { displayName } from "../lib/format";
import { Select } from "./Choices";
import { Field, type FieldProps } from "./Field";

type Props = FieldProps & { value: ClusterId | null; onChange: (id: ClusterId) => void };

/** One of the clusters that Keelyard can talk to. None is asked or chosen unbidden. */
export function ClusterField({ label, help, error, value, onChange }: Props) {
  const query = useReply("cluster_list", { query: { ...ALL_CLUSTERS, order: "name" } });
  const options = (query.data?.items ?? [])
    .filter(({ endpoint }) => endpoint)
    .map((cluster) => ({ value: cluster.id, label: displayName(cluster) }));
  const isEmpty = query.isSuccess && options.length === 0;
  return (
    <Field label={label} help={isEmpty ? "No cluster is connected yet." : help} error={query.error ?? error}>
      {(control) => (
        <Select
          {...control}
          disabled={options.length === 0}
          options={options}
          value={value}
          onChange={onChange}
        />
      )}
    </Field>
  );
}
