import { Ago } from "../components/Badges";
import { Price } from "../components/Price";
import { type Column, TableHead } from "../components/Table";
import type { CloudResource } from "../ipc";
import { capitalised, formatNumber, plural } from "../lib/format";
import { formatTotal } from "../lib/money";
import "./cloud.css";

const COLUMNS: Column[] = [
  { title: "Resource", width: "36%" },
  { title: "Details" },
  { title: "Created", width: "104px" },
  { title: "A month", width: "134px", numeric: true },
];

/** Kind by kind, with the kinds that cost something first. */
export function ResourceTable({ label, resources }: { label: string; resources: CloudResource[] }) {
  const kinds = [
    ...new Set([...resources.filter(({ billed }) => billed), ...resources].map(({ kind }) => kind)),
  ];
  return (
    <div className="card table resources">
      <table aria-label={label}>
        <TableHead columns={COLUMNS} />
        {kinds.map((kind) => (
          <Kind key={kind} kind={kind} resources={resources.filter((resource) => resource.kind === kind)} />
        ))}
      </table>
    </div>
  );
}

function Kind({ kind, resources }: { kind: string; resources: CloudResource[] }) {
  const billed = resources.filter((resource) => resource.billed);
  return (
    <tbody>
      <tr className="kind">
        <td colSpan={3}>
          {capitalised(plural(kind))} <span className="faint">{formatNumber(resources.length)}</span>
        </td>
        <td className="numeric">{billed.length > 1 && formatTotal(billed.map(({ monthly }) => monthly))}</td>
      </tr>
      {resources.map(({ id, name, detail, createdAt, billed, monthly }) => (
        <tr key={id} className="selectable">
          <td title={`${name}\n${kind} ${id}`}>{name}</td>
          <td className="muted" title={detail}>
            {detail}
          </td>
          <td className="muted">{createdAt && <Ago at={createdAt} />}</td>
          <td className="numeric">
            {billed ? <Price money={monthly} /> : <span className="faint">Free</span>}
          </td>
        </tr>
      ))}
    </tbody>
  );
}
