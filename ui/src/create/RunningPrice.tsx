import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronUp } from "lucide-react";
import { Popover } from "radix-ui";
import { useMemo } from "react";
import { describeTotals, PriceItems } from "../cloud/PriceItems";
import { Button } from "../components/Button";
import { ErrorNotice } from "../components/Notice";
import { Price } from "../components/Price";
import { CATALOGUE_FRESH_MS, type ClusterSpec, call } from "../ipc";
import { useDebounced } from "../lib/hooks";

/** What a price can depend on. */
function pricedPart({ provider, account, location, pools = [], settings }: ClusterSpec): string {
  const machines = pools.map(({ labels: _labels, taints: _taints, ...rest }) => rest);
  return JSON.stringify([provider, account, location, machines, settings]);
}

function useEstimate(spec: ClusterSpec) {
  const settled = useDebounced(spec, 500);
  const part = useMemo(() => pricedPart(settled), [settled]);
  const query = useQuery({
    queryKey: ["spec_estimate", part],
    queryFn: () => call("spec_estimate", { spec: settled }),
    // Until the suggested pools have come, it would be the price of nothing.
    enabled: settled.account !== undefined && settled.pools !== undefined,
    placeholderData: keepPreviousData,
    staleTime: CATALOGUE_FRESH_MS,
  });
  return { query, isBehind: query.isPlaceholderData || pricedPart(spec) !== part };
}

/** What the draft takes of a cloud without prices, for the wizard's footer. */
export function RunningSize({ spec }: { spec: ClusterSpec }) {
  const { query, isBehind } = useEstimate(spec);
  if (!spec.account || !query.data) return null;
  return (
    <span className="running-price figure clip" role="status" aria-label="Total size" aria-busy={isBehind}>
      {describeTotals(query.data.items)}
    </span>
  );
}

/** The draft's price, for the wizard's footer. */
export function RunningPrice({ spec, brief }: { spec: ClusterSpec; brief: boolean }) {
  const { query, isBehind } = useEstimate(spec);
  if (!spec.account) return <span className="faint">The price shows once an account is chosen.</span>;
  if (query.isPending && !spec.pools) return null;
  if (query.isPending) return <span className="faint">Asking for prices…</span>;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button variant="ghost" title="What the price is made of">
          <span className="running-price" role="status" aria-label="Price" aria-busy={isBehind}>
            <Price money={query.data?.monthly ?? null} perMonth />
          </span>
          {!brief && query.data?.aside && (
            <span className="muted price-aside clip">· {query.data.aside}</span>
          )}
          <ChevronUp />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover price-popover stack"
          aria-label="What the price is made of"
          side="top"
          align="end"
          sideOffset={8}
        >
          {query.data && (
            <>
              <PriceItems items={query.data.items} />
              <p className="sub">{query.data.note}</p>
            </>
          )}
          {query.data === null && <p className="muted">The provider gives no price for this.</p>}
          <ErrorNotice
            error={query.error}
            actions={
              <Button small busy={query.isFetching} onClick={() => query.refetch()}>
                Try again
              </Button>
            }
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
