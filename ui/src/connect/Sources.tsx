import { FileDown, FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../components/Button";
import { type Option, Radios } from "../components/Choices";
import { Field, Form, VERBATIM } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { StepBody } from "../components/StepBody";
import { type AppError, call, type Import, useAction } from "../ipc";
import { FromAccount } from "./FromAccount";
import { FromCluster } from "./FromCluster";
import { discard } from "./session";

type Source = "found" | "file" | "paste" | "cluster" | "account";

const SOURCES: Option<Source>[] = [
  { value: "found", label: "This computer", detail: "What kubectl uses" },
  { value: "file", label: "A file", detail: "Choose or drop it" },
  { value: "paste", label: "Pasted text", detail: "Also as base64" },
  { value: "cluster", label: "Another cluster", detail: "Secrets, or a hub" },
  { value: "account", label: "A cloud account", detail: "Managed clusters" },
];

const NO_CONTEXTS: AppError = {
  code: "not-found",
  message: "No contexts were found there.",
  action: "Choose another source.",
  field: null,
};

/** Reads a source. Null means that the user changed their mind. */
export type Load = () => Promise<Import | null>;
export type Loader = { load: (read: Load) => void; busy: boolean };

type Props = {
  initial?: Source;
  shown: boolean;
  notice?: ReactNode;
  onImport: (imported: Import, pretick: boolean) => void;
  /** Without it, cloud accounts are not offered. */
  onAccount?: (name: string) => void;
};

export function Sources({ initial = "found", shown, notice, onImport, onAccount }: Props) {
  const [source, setSource] = useState(initial);
  const [text, setText] = useState("");
  const reading = useAction(async (read: Load) => {
    const imported = await read();
    if (!imported) return;
    if (imported.contexts.length > 0) return onImport(imported, source !== "found");
    discard(imported.id);
    throw imported.problems[0] ?? NO_CONTEXTS;
  });
  const loader = { load: reading.mutate, busy: reading.isPending };
  function submit() {
    if (loader.busy) return;
    if (source === "found") loader.load(() => call("import_found", {}));
    if (source === "file") loader.load(() => call("import_pick", {}));
    if (source === "paste" && text.trim()) loader.load(() => call("import_text", { text }));
  }

  return (
    <StepBody className="sources" ready={shown}>
      {notice}
      <Form className="stack source-form" onSubmit={submit}>
        <Radios
          label="Source"
          look="cards"
          options={SOURCES.filter(({ value }) => value !== "account" || onAccount)}
          value={source}
          onChange={(next) => {
            reading.reset();
            setSource(next);
          }}
        />
        {source === "found" && (
          <div className="card padded stack">
            <p>
              Lists the contexts in <code>KUBECONFIG</code>, or else in <code>~/.kube/config</code>. Those
              files are only read, and no cluster is contacted until you tick it.
            </p>
            <div>
              <Button type="submit" variant="primary" busy={loader.busy}>
                Find contexts
              </Button>
            </div>
          </div>
        )}
        {source === "file" && (
          <div className="drop-hint">
            <FileDown />
            <p className="muted">Drop a kubeconfig anywhere on this window, or</p>
            <Button type="submit" variant="primary" icon={FolderOpen} busy={loader.busy}>
              Choose a file…
            </Button>
          </div>
        )}
        {source === "paste" && (
          <div className="stack">
            <Field label="Kubeconfig" help="Nothing is saved until you have seen the result of its test.">
              {(control) => (
                <textarea
                  {...control}
                  {...VERBATIM}
                  className="input paste"
                  placeholder={"apiVersion: v1\nkind: Config\nclusters:\n  …"}
                  wrap="off"
                  // biome-ignore lint/a11y/noAutofocus: only where the user came here in order to paste
                  autoFocus={initial === "paste"}
                  value={text}
                  onChange={(event) => setText(event.target.value)}
                />
              )}
            </Field>
            <div>
              <Button type="submit" variant="primary" disabled={!text.trim()} busy={loader.busy}>
                Read contexts
              </Button>
            </div>
          </div>
        )}
      </Form>
      {source === "cluster" && <FromCluster {...loader} />}
      {source === "account" && onAccount && <FromAccount onChoose={onAccount} />}
      <ErrorNotice error={reading.error} />
    </StepBody>
  );
}
