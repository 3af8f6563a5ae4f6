import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { CodeBlock } from "../components/Code";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, TextField } from "../components/Field";
import { DialogError } from "../components/Notice";
import { toastError } from "../components/Toasts";
import { call, type Forward, type ObjectDetails, useAction } from "../ipc";
import { addressOf, openInBrowser, readPort } from "./forward";

export function ForwardDialog({ details, onClose }: { details: ObjectDetails; onClose: () => void }) {
  const { object, ports } = details;
  const [port, setPort] = useState(String(ports[0]?.port ?? ""));
  const [local, setLocal] = useState("");
  const start = useAction(async () => {
    const request = { object, port: readPort(port, "port") };
    const localPort = local.trim() ? readPort(local, "localPort") : null;
    return call("forward_start", { request: { ...request, localPort } });
  });
  if (start.data) return <Started forward={start.data} onClose={onClose} />;

  const error = start.error?.code === "cancelled" ? null : start.error;
  const edit = (set: (text: string) => void) => (text: string) => {
    if (start.isError) start.reset();
    set(text);
  };
  return (
    <Dialog
      title={`Forward a port of ${object.name}`}
      onClose={onClose}
      onSubmit={() => !start.isPending && start.mutate()}
      actions={
        <Button type="submit" variant="primary" busy={start.isPending}>
          Start forwarding
        </Button>
      }
    >
      <TextField
        label="Port"
        inputMode="numeric"
        help={ports.length === 0 && `This ${details.kind} declares no port. Give the one that it listens on.`}
        value={port}
        error={errorAt(error, "port")}
        onChange={edit(setPort)}
      />
      {ports.length > 0 && (
        <div className="row wrap tight">
          <span className="help">Declared:</span>
          {[...new Map(ports.map((each) => [each.port, each.name]))].map(([number, name]) => (
            <Button key={number} small onClick={() => edit(setPort)(String(number))}>
              {name ? `${number} (${name})` : String(number)}
            </Button>
          ))}
        </div>
      )}
      <TextField
        label="Local port"
        inputMode="numeric"
        placeholder="Any free port"
        help="Optional. It listens on 127.0.0.1, so only this computer can connect."
        value={local}
        error={errorAt(error, "localPort")}
        onChange={edit(setLocal)}
      />
      <DialogError error={errorBeyond(error, ["port", "localPort"])} />
    </Dialog>
  );
}

function Started({ forward, onClose }: { forward: Forward; onClose: () => void }) {
  const showAll = () => {
    onClose();
    navigate({ screen: "forwards" });
  };
  return (
    <Dialog
      title={`Forwarding port ${forward.port} of ${forward.object.name}`}
      dismiss="Done"
      onClose={onClose}
      actions={
        <>
          <Button onClick={showAll}>Show all forwards</Button>
          <Button
            variant="primary"
            icon={ExternalLink}
            onClick={() => openInBrowser(forward).catch(toastError)}
          >
            Open in browser
          </Button>
        </>
      }
    >
      <CodeBlock text={addressOf(forward)} />
      <p className="muted">It lasts until you stop it, lock the vault or quit Keelyard.</p>
    </Dialog>
  );
}
