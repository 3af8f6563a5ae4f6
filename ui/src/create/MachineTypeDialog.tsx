import { ArrowDown, ArrowUp, Ban, Check } from "lucide-react";
import { type KeyboardEvent, useCallback, useRef, useState } from "react";
import { State } from "../components/Badges";
import { SearchInput } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { Price } from "../components/Price";
import type { MachineType } from "../ipc";
import { count } from "../lib/format";
import { NO_PRICE } from "../lib/money";
import { arrangeTypes, formatGb, hasPrices, type TypeOrder } from "./machineTypes";

const COLUMNS: Array<{ by: TypeOrder["by"]; title: string; width?: string; numeric?: boolean }> = [
  { by: "name", title: "Type", width: "19%" },
  { by: "detail", title: "Kind" },
  { by: "cores", title: "Cores", width: "10%", numeric: true },
  { by: "memoryGb", title: "Memory", width: "12%", numeric: true },
  { by: "diskGb", title: "Disk", width: "12%", numeric: true },
  { by: "monthly", title: "A month", width: "19%", numeric: true },
];

type Props = {
  pool: string;
  types: MachineType[];
  chosen: string | undefined;
  onChoose: (name: string) => void;
  onClose: () => void;
};

export function MachineTypeDialog({ pool, types, chosen, onChoose, onClose }: Props) {
  const [text, setText] = useState("");
  const isPriced = hasPrices(types);
  const hasDisks = types.some(({ diskGb }) => diskGb > 0);
  const columns = COLUMNS.filter(({ by }) => (isPriced || by !== "monthly") && (hasDisks || by !== "diskGb"));
  const [order, setOrder] = useState<TypeOrder>({ by: isPriced ? "monthly" : "cores", rising: true });
  const body = useRef<HTMLTableSectionElement>(null);
  const shown = arrangeTypes(types, text, order);
  const bringIntoView = useCallback((row: Element | null) => row?.scrollIntoView({ block: "nearest" }), []);

  function choose(type: MachineType | undefined) {
    if (!type || type.unavailable) return;
    onChoose(type.name);
    onClose();
  }

  function walk(event: KeyboardEvent) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    const buttons = [...(body.current?.querySelectorAll<HTMLElement>("button:enabled") ?? [])];
    buttons[buttons.indexOf(event.target as HTMLElement) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    event.preventDefault();
  }

  const typed = text.trim().toLowerCase();
  return (
    <Dialog
      wide
      title={`Machine type for ${pool}`}
      onClose={onClose}
      onSubmit={() => typed && choose(shown.find(({ name }) => name.toLowerCase() === typed) ?? shown[0])}
    >
      <div className="row">
        <SearchInput label="Filter by name or kind" value={text} onChange={setText} onKeyDown={walk} />
        <span className="muted push" role="status">
          {typed && `${shown.length} of `}
          {count(types.length, "type")}
          {!isPriced && ` · ${NO_PRICE}`}
        </span>
      </div>
      <div className="card table machine-types">
        <table aria-label="Machine types" onKeyDown={walk}>
          <thead>
            <tr>
              {columns.map(({ by, title, width, numeric }) => (
                <th
                  key={by}
                  scope="col"
                  className={numeric ? "numeric" : undefined}
                  style={{ width }}
                  aria-sort={order.by !== by ? undefined : order.rising ? "ascending" : "descending"}
                >
                  <button
                    type="button"
                    onClick={() => setOrder({ by, rising: order.by !== by || !order.rising })}
                  >
                    {title}
                    {order.by === by && (order.rising ? <ArrowUp /> : <ArrowDown />)}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody ref={body}>
            {shown.map((type) => (
              // The name's button is the keyboard's way in; its click rises to the row.
              <tr
                key={type.name}
                ref={type.name === chosen ? bringIntoView : undefined}
                className={type.unavailable ? "faint" : "clickable"}
                aria-current={type.name === chosen}
                onClick={() => choose(type)}
              >
                <TypeCells
                  type={type}
                  isChosen={type.name === chosen}
                  isPriced={isPriced}
                  hasDisks={hasDisks}
                />
              </tr>
            ))}
          </tbody>
        </table>
        {shown.length === 0 && <p className="no-rows muted">No type matches.</p>}
      </div>
    </Dialog>
  );
}

type CellsProps = { type: MachineType; isChosen: boolean; isPriced: boolean; hasDisks: boolean };

function TypeCells({ type, isChosen, isPriced, hasDisks }: CellsProps) {
  const { name, detail, cores, memoryGb, diskGb, monthly, unavailable } = type;
  return (
    <>
      <td>
        <div className="row tight">
          <button type="button" className="strong clip" title={name} disabled={unavailable !== null}>
            {name}
          </button>
          {isChosen && <Check />}
        </div>
      </td>
      <td title={[detail, unavailable].filter(Boolean).join("\n")}>
        {unavailable ? <State look={{ word: unavailable, icon: Ban, tone: "idle" }} /> : detail}
      </td>
      <td className="numeric">{cores}</td>
      <td className="numeric">{formatGb(memoryGb)}</td>
      {hasDisks && <td className="numeric">{formatGb(diskGb)}</td>}
      {isPriced && (
        <td className="numeric">
          <Price money={monthly} />
        </td>
      )}
    </>
  );
}
