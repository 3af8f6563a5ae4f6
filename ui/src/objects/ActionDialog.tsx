import type { ObjectVerb } from "../ipc";
import { ForwardDialog } from "../pods/ForwardDialog";
import { ShellDialog } from "../pods/ShellDialog";
import { CordonDialog, DeleteDialog, RestartDialog, ScaleDialog, UncordonDialog } from "./ChangeDialogs";
import { DrainDialog } from "./DrainDialog";
import type { ActionProps } from "./Target";

export function ActionDialog({ verb, ...props }: ActionProps & { verb: ObjectVerb }) {
  switch (verb) {
    case "scale":
      return <ScaleDialog {...props} />;
    case "restart":
      return <RestartDialog {...props} />;
    case "delete":
      return <DeleteDialog {...props} />;
    case "cordon":
      return <CordonDialog {...props} />;
    case "uncordon":
      return <UncordonDialog {...props} />;
    case "drain":
      return <DrainDialog {...props} />;
    case "shell":
      return <ShellDialog details={props.details} onClose={props.onClose} />;
    case "forward":
      return <ForwardDialog details={props.details} onClose={props.onClose} />;
    case "edit":
    case "logs":
      return null;
  }
}
