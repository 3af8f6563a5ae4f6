import { Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Button } from "../components/Button";
import { CopyButton } from "../components/Code";
import { ErrorNotice } from "../components/Notice";
import { type AppError, asAppError } from "../ipc";
import type { Editor } from "./editor";

type Props = {
  text: string;
  /** Makes it editable. It is given for the component's whole life, or never. */
  onChange?: (text: string) => void;
  /** Out of sight, but with its cursor and what can be undone. */
  hidden?: boolean;
  /** The start of its toolbar. */
  children?: ReactNode;
};

export function YamlText({ text, onChange, hidden, children }: Props) {
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const [editor, setEditor] = useState<Editor | null>(null);
  const [error, setError] = useState<AppError | null>(null);
  const isEditable = onChange !== undefined;
  const latestText = useEffectEvent(() => text);
  const changed = useEffectEvent((next: string) => onChange?.(next));

  useEffect(() => {
    if (!frame) return;
    let opened: Editor | undefined;
    let isClosed = false;
    // Loaded on demand: it is a large part of the bundle.
    import("./editor")
      .then(({ openEditor }) => {
        if (isClosed) return;
        opened = openEditor(frame, latestText(), isEditable ? (next) => changed(next) : undefined);
        setEditor(opened);
      })
      .catch((cause) => setError(asAppError(cause)));
    return () => {
      isClosed = true;
      opened?.close();
    };
  }, [frame, isEditable]);

  useEffect(() => editor?.show(text), [editor, text]);
  useEffect(() => {
    // Arrow keys that pass through the tabs or the table's rows must not end in the text.
    const isBrowsing = document.activeElement?.closest("[role='tablist'], [role='grid']");
    if (isEditable && !hidden && !isBrowsing) editor?.focus();
  }, [editor, isEditable, hidden]);

  return (
    <div className="step" hidden={hidden}>
      <div className="object-bar row tight">
        {children}
        <div className="row tight push">
          <Button variant="ghost" small icon={Search} aria-label="Find in the YAML" onClick={editor?.find} />
          <CopyButton text={text} label="Copy the YAML" />
        </div>
      </div>
      <ErrorNotice error={error} />
      <div ref={setFrame} className="object-yaml" data-editing={isEditable} />
    </div>
  );
}
