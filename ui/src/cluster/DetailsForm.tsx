import { useState } from "react";
import { Button } from "../components/Button";
import { errorAt, errorBeyond, Field, Form, LabelsField, TextField } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { type Cluster, call, queryClient, replyOptions, useAction } from "../ipc";
import { editedLabels, formatLabels } from "../lib/labels";

function textsOf(cluster: Cluster) {
  return {
    name: cluster.name,
    alias: cluster.alias ?? "",
    icon: cluster.icon ?? "",
    labels: formatLabels(cluster.labels),
    dashboardUrl: cluster.dashboardUrl ?? "",
    description: cluster.description ?? "",
  };
}

type Texts = ReturnType<typeof textsOf>;

export function DetailsForm({ cluster }: { cluster: Cluster }) {
  // Only the edits are held, so a change made elsewhere to another field is neither hidden nor undone.
  const [edits, setEdits] = useState<Partial<Texts>>({});
  const stored = textsOf(cluster);
  const texts = { ...stored, ...edits };
  const edited = JSON.stringify(texts) !== JSON.stringify(stored);

  const save = useAction(async () => {
    const { id } = cluster;
    const details = { ...texts, labels: editedLabels(cluster.labels, texts.labels) };
    queryClient.setQueryData(
      replyOptions("cluster_get", { id }).queryKey,
      await call("cluster_edit", { id, details }),
    );
    setEdits({});
    toast("Saved the changes");
  });

  function revert() {
    setEdits({});
    save.reset();
  }

  const bound = (field: keyof Texts) => ({
    value: texts[field],
    error: errorAt(save.error, field),
    onChange: (value: string) => setEdits({ ...edits, [field]: value }),
  });
  const description = bound("description");
  return (
    <Form className="card padded stack loose" onSubmit={() => save.mutate()}>
      <div className="details-fields">
        <TextField label="Name" help="How the command line refers to it." {...bound("name")} />
        <TextField label="Alias" help="Shown in place of the name." {...bound("alias")} />
        <TextField label="Icon" help="Emoji or letters." {...bound("icon")} />
      </div>
      <div className="columns">
        <LabelsField help={null} {...bound("labels")} />
        <TextField label="Dashboard URL" placeholder="https://" {...bound("dashboardUrl")} />
      </div>
      <Field label="Description" error={description.error}>
        {(control) => (
          <textarea
            {...control}
            className="input"
            rows={2}
            value={description.value}
            onChange={(event) => description.onChange(event.target.value)}
          />
        )}
      </Field>
      <ErrorNotice error={errorBeyond(save.error, Object.keys(texts))} />
      <div className="row">
        <Button type="submit" variant="primary" disabled={!edited} busy={save.isPending}>
          Save changes
        </Button>
        {edited && <Button onClick={revert}>Revert</Button>}
      </div>
    </Form>
  );
}
