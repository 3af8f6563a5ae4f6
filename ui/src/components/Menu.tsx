import { Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Button } from "./Button";

export type MenuItem = { title: string; run: () => void };

/** What else can be done to a row. */
export function Menu({ label, items }: { label: string; items: MenuItem[] }) {
  if (items.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button small icon={Ellipsis} aria-label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popover menu short" align="end" sideOffset={4}>
          {items.map(({ title, run }) => (
            // Run once the menu has given the focus back, so that a dialog returns it to the row.
            <DropdownMenu.Item key={title} onSelect={() => setTimeout(run)}>
              {title}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
