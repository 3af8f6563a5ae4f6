import { Dialog } from "../components/Dialog";
import { Loaded } from "../components/Notice";
import { type Shortcut, useReply } from "../ipc";

const IN_TABLES: Shortcut[] = [
  { title: "Choose the kind", keys: ":" },
  { title: "Filter", keys: "/" },
  { title: "Move the selection", keys: "↑ ↓" },
  { title: "Open the details", keys: "Enter" },
  { title: "Close them, or clear the filter", keys: "Escape" },
];

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  const menu = useReply("menu_shortcuts", {});
  return (
    <Dialog title="Keyboard shortcuts" wide dismiss="Done" onClose={onClose}>
      <div className="shortcuts">
        <Loaded query={menu}>{(shortcuts) => <Group title="Anywhere" shortcuts={shortcuts} />}</Loaded>
        <div className="stack loose">
          <Group title="In a table of resources" shortcuts={IN_TABLES} />
          <p className="muted">A terminal and the YAML editor keep the keys that they use.</p>
        </div>
      </div>
    </Dialog>
  );
}

function Group({ title, shortcuts }: { title: string; shortcuts: Shortcut[] }) {
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {shortcuts.map(({ title: action, keys }) => (
          <div key={keys}>
            <dt>{action}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
