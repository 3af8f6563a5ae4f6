import type { ReactNode } from "react";
import { CopyButton } from "../components/Code";
import { Price } from "../components/Price";
import type { CloudView } from "../ipc";

/** The cost and the API address. `children` are further facts. */
export function Summary({ view, children }: { view: CloudView; children?: ReactNode }) {
  const { monthly, priceNote, apiAddress, apiNote } = view;
  return (
    <div className="card cloud-summary">
      <dl>
        <div>
          <dt className="sub">Monthly cost</dt>
          <dd className="large-figure">
            <Price money={monthly} />
          </dd>
        </div>
        <div className="grow">
          <dt className="sub">API address</dt>
          <dd className="row tight">
            {apiAddress && (
              <>
                <span className="breaks">{apiAddress}</span>
                <CopyButton text={apiAddress} label="Copy the API address" />
              </>
            )}
            {(apiNote || !apiAddress) && <span className="muted">{apiNote ?? "The cloud lists none."}</span>}
          </dd>
        </div>
        {children}
      </dl>
      {priceNote && <p className="sub">{priceNote}</p>}
    </div>
  );
}
