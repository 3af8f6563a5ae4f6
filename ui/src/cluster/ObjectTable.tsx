import { Inbox, Lock, SearchX } from "lucide-react";
import { showObject } from "../app/navigation";
import { State } from "../components/Badges";
import { LinkButton } from "../components/Button";
import { Empty, Loaded, Notice } from "../components/Notice";
import { type Column, Table } from "../components/Table";
import { type ClusterId, type Table as Objects, useReply } from "../ipc";
import { lookOf, stateColumn } from "../resources/looks";

const POLL_MS = 5000;

/** `kind` is a plural of the core API. */
export function useObjects(id: ClusterId, kind: string, namespace: string | null) {
  const query = useReply("cluster_table", { id, kind, namespace }, { pollMs: POLL_MS });
  const show = (name: string) =>
    showObject({ cluster: id, apiVersion: "v1", plural: kind, namespace, name, uid: null });
  return { ...query, show };
}

type Props = { label: string; query: ReturnType<typeof useObjects>; filter?: string };

/** Objects in the columns that the server gives kubectl. */
export function ObjectTable({ label, query, filter = "" }: Props) {
  if (query.error?.code === "forbidden") {
    return (
      <Notice tone="info" icon={Lock} title={query.error.message}>
        {query.error.action}
      </Notice>
    );
  }
  return (
    <Loaded query={query}>
      {(objects) => {
        const rows = objects.rows.filter(([name]) => name?.includes(filter.trim().toLowerCase()));
        if (rows.length === 0) {
          return (
            <div className="card">
              <Empty
                icon={filter ? SearchX : Inbox}
                title={filter ? "Nothing matches" : `No ${label.toLowerCase()}`}
              />
            </div>
          );
        }
        const row = (index: number) => (
          <Row columns={objects.columns} cells={rows[index] ?? []} onShow={query.show} />
        );
        return (
          <Table label={label} columns={columnsOf(objects)} count={rows.length} rowHeight={34} row={row} />
        );
      }}
    </Loaded>
  );
}

type RowProps = { columns: string[]; cells: string[]; onShow: (name: string) => void };

function Row({ columns, cells, onShow }: RowProps) {
  const [name = ""] = cells;
  const look = lookOf(columns, cells);
  const state = stateColumn(columns);
  return (
    <tr className="selectable">
      <td className="strong" title={name}>
        <LinkButton onClick={() => onShow(name)}>{name}</LinkButton>
      </td>
      {[...columns.entries()].slice(1).map(([column, title]) => (
        <td key={title} title={cells[column]}>
          {look && column === state ? <State look={look} /> : cells[column]}
        </td>
      ))}
    </tr>
  );
}

/** Shares the width by the longest text in each column. */
function columnsOf({ columns, rows }: Objects): Column[] {
  const lengths = columns.map((title, column) =>
    Math.min(60, 4 + rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), title.length)),
  );
  const whole = lengths.reduce((sum, length) => sum + length, 0);
  return columns.map((title, column) => ({
    title: title.charAt(0) + title.slice(1).toLowerCase(),
    width: `${((lengths[column] ?? 0) / whole) * 100}%`,
  }));
}
