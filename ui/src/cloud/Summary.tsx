import type { ReactNode } from "react";
import { CopyButton } from "../components/Code";
import { Price } from "../components/Price";
import type { CloudView } from "../ipc";

type Props = { view: CloudView; isUnbilled: boolean; children?: ReactNode };

/** The cost and the API address. `children` are further facts. */
export function Summary({ view, isUnbilled, children }: Props) {
  const { monthly, priceNote, apiAddress, apiNote } = view;
  return (
    <div className="card cloud-summary">
      <dl>
        {!isUnbilled && (
          <div>
            <dt className="sub">Monthly cost</dt>
            <dd className="large-figure">
              <Price money={monthly} />
            </dd>
          </div>
        )}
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
      {priceNote && !isUnbilled && <p className="sub">{priceNote}</p>}
    </div>
  );
}
