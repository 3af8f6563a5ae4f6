import { Button } from "../components/Button";
import { Setting } from "../components/Page";
import { toast, toastError } from "../components/Toasts";
import { type Cluster, useCommand, useReply } from "../ipc";

/** A line for each file that a created cluster can give, such as a tunnel's configuration. */
export function Files({ cluster: { id, provider } }: { cluster: Cluster }) {
  const files = useReply("cluster_files", { id }, { enabled: provider !== null }).data;
  const save = useCommand("cluster_file_export", {
    onSuccess: (path) => path && toast(`Saved ${path}`),
    onError: toastError,
  });
  return files?.map((file) => (
    <Setting
      key={file.id}
      title={file.title}
      actions={
        <Button
          aria-label={`Save ${file.title}`}
          busy={save.isPending}
          onClick={() => save.mutate({ id, file: file.id })}
        >
          Save…
        </Button>
      }
    >
      {file.description}
    </Setting>
  ));
}
