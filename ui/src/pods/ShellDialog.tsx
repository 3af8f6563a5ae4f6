import { useCallback, useState } from "react";
import { Select } from "../components/Choices";
import { call, type ObjectDetails, type TerminalSize } from "../ipc";
import { SessionDialog } from "../machines/TerminalDialog";

function defaultContainer({ annotations, containers }: ObjectDetails): string | null {
  const named = containers.find(
    ({ name }) => name === annotations["kubectl.kubernetes.io/default-container"],
  );
  return (named ?? containers.find(({ init }) => !init))?.name ?? null;
}

export function ShellDialog({ details, onClose }: { details: ObjectDetails; onClose: () => void }) {
  // The details are read again and again, which must not restart the session.
  const [pod] = useState(details.object);
  const [container, setContainer] = useState(defaultContainer(details));
  const open = useCallback(
    (size: TerminalSize) => call("shell_open", { pod, container, size }),
    [pod, container],
  );
  const options = details.containers.map(({ name, state }) => ({
    value: name,
    label: state && state !== "Running" ? `${name} (${state})` : name,
  }));
  const choice = options.length > 1 && (
    <Select aria-label="Container" options={options} value={container} onChange={setContainer} />
  );
  return <SessionDialog title={pod.name} open={open} controls={choice} onClose={onClose} />;
}
