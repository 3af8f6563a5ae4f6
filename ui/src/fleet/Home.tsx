import { Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { ALL_CLUSTERS, useReply } from "../ipc";
import { FirstStart } from "../start/FirstStart";
import { Fleet } from "./Fleet";

/** The fleet, or the first-start screen while there is nothing to list. */
export function Home() {
  const any = useReply("cluster_list", { query: { ...ALL_CLUSTERS, limit: 1 } }, { fresh: true });
  if (any.isPending) return null;
  if (any.isSuccess) return any.data.total > 0 ? <Fleet total={any.data.total} /> : <FirstStart />;
  return (
    <Page title="Fleet">
      {" "}
      <div className="page-body">
        <Loaded query={any}>{() => null}</Loaded>
      </div>
    </Page>
  );
}
