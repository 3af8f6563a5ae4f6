import type { UseQueryResult } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { Ago } from "../components/Badges";
import { Button } from "../components/Button";

/** What a cloud said is not kept live, so its age is shown. The first query gives that. */
export function AskAgain({ queries }: { queries: UseQueryResult[] }) {
  const [first] = queries;
  return (
    <>
      {first?.isSuccess && (
        <span className="sub">
          Read <Ago at={new Date(first.dataUpdatedAt).toISOString()} />
        </span>
      )}
      <Button
        small
        icon={RefreshCw}
        busy={first?.isFetching}
        onClick={() => {
          for (const query of queries) if (query.isEnabled) query.refetch({ cancelRefetch: false });
        }}
      >
        Ask again
      </Button>
    </>
  );
}
