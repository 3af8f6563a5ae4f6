// Generated from the keelyard-ipc crate by `cargo xtask ipc`. Do not edit.

export type Account = { id: AccountId, name: string, provider: string, createdAt: string, };

/**
 * One thing that a cloud says about an account, such as its balance.
 */
export type AccountFact = { title: string, text: string, 
/**
 * Set where it stands in the way of using the account: what to do, in full sentences.
 */
problem: string | null, };

export type AccountId = string;

/**
 * An account that was saved, and the names of the clusters that held a copy of its old credential.
 */
export type AccountSaved = { account: Account, updated: Array<string>, 
/**
 * These may still hold the old one. Their next apply mends that.
 */
failed: Array<[string, AppError]>, 
/**
 * Forgotten or still being created, and so left alone. These too may hold it until their next apply.
 */
skipped: Array<string>, };

/**
 * A credential that a cloud's own tools have left on this computer, without its secrets.
 */
export type AccountSource = { 
/**
 * Where it is from, such as the name of a variable.
 */
source: string, 
/**
 * A suggestion for the account's name.
 */
name: string, };

export type ActionTarget = { "kind": "machine", "name": string } | { "kind": "pool", "name": string } | { "kind": "snapshot", "name": string };

/**
 * A failure with its cause and the next step. Its text never holds a secret.
 */
export type AppError = { code: ErrorCode, 
/**
 * What went wrong, in full sentences.
 */
message: string, 
/**
 * What the user can do about it, in full sentences.
 */
action: string, 
/**
 * The form field or spec key at fault, such as `name`, `settings.port` or `pools.0.hosts`.
 */
field: string | null, };

export type AppEvent = { "kind": "statuses", statuses: Array<[ClusterId, ClusterStatus]>, } | { "kind": "registry-changed" } | { "kind": "operations-changed" } | { "kind": "vault-changed" } | { "kind": "attention-changed" } | { "kind": "forwards-changed" } | { "kind": "show-concern", link: ConcernLink | null, } | { "kind": "plugin-output", subject: string, line: string, } | { "kind": "dragging", over: boolean, } | { "kind": "dropped", import: Import, } | { "kind": "drop-failed", error: AppError, };

export type AppInfo = { version: string, dataFolder: string, 
/**
 * From `KEELYARD_NOTICE`, to be shown as a banner.
 */
notice: string | null, };

export type Attention = { concerns: Array<Concern>, mutes: Array<Mute>, 
/**
 * How many clusters have not been heard from, as after a start or a sleep. They may have concerns too.
 */
unheard: number, };

/**
 * Who can open a backup.
 */
export type BackupLock = { "kind": "passphrase", passphrase: Secret, } | { "kind": "recipient", recipient: string, };

/**
 * One context on offer.
 */
export type Candidate = { 
/**
 * Tells contexts of the same name apart.
 */
key: number, context: string, 
/**
 * The file, or another description of where it came from.
 */
origin: string, current: boolean, 
/**
 * Missing where `problem` says why the context cannot be used.
 */
endpoint: Endpoint | null, problem: AppError | null, warnings: Array<string>, 
/**
 * A program that it runs to sign in, and that the user has not yet approved.
 */
exec: ExecCommand | null, 
/**
 * Files that it would read and send to its server, and that need the user's consent first.
 */
files: Array<string>, 
/**
 * A free name, and any alias and labels that the source gives.
 */
suggested: ClusterDetails, existing: Existing | null, };

export type Choice = { value: string, label: string, detail: string | null, };

/**
 * Where a cluster is billed.
 */
export type CloudLink = { 
/**
 * The account's name.
 */
account: string, 
/**
 * The id of the `FoundCluster` that a connected cluster is attached to.
 */
found: string | null, 
/**
 * The last known cost; `checkedAt` gives its age.
 */
monthly: Money | null, checkedAt: string | null, };

export type CloudResource = { 
/**
 * A noun, such as "server" or "load balancer".
 */
kind: string, 
/**
 * Unique within its kind.
 */
id: string, name: string, 
/**
 * A few words, such as its type and address.
 */
detail: string, 
/**
 * One that is billed and has no `monthly` has no known price.
 */
billed: boolean, monthly: Money | null, 
/**
 * The spec accounts for it, as it does not for a volume that a controller made.
 */
followsSpec: boolean, createdAt: string | null, };

/**
 * One cluster's part of an account.
 */
export type CloudView = { 
/**
 * Kind by kind, and newest first within a kind.
 */
resources: Array<CloudResource>, monthly: Money | null, 
/**
 * What the prices include and leave out, in full sentences.
 */
priceNote: string, apiAddress: string | null, 
/**
 * Why there is no address, such as that the balancer is not public.
 */
apiNote: string | null, groups: Array<InstanceGroup>, 
/**
 * How it differs from its spec, a sentence each.
 */
drift: Array<string>, 
/**
 * Another tool made the cluster, and its machines may be deleted from here. Those of a cluster
 * that Keelyard created are deleted by its actions.
 */
deletesInstances: boolean, };

export type Cluster = { id: ClusterId, 
/**
 * How it is reached. Missing while the cluster is being created.
 */
endpoint: Endpoint | null, 
/**
 * The provider with which Keelyard created it. Missing for a connected cluster.
 */
provider: string | null, 
/**
 * What the provider says about it, as title and text.
 */
facts: { [key in string]: string }, 
/**
 * Missing unless it was created at a cloud, or is attached to one.
 */
cloud: CloudLink | null, 
/**
 * The kubeconfig file that it was imported from.
 */
source: SourceFile | null, 
/**
 * The hub is listed first and cannot be forgotten.
 */
hub: boolean, marks: Marks, 
/**
 * The last known status; its `checkedAt` gives the age.
 */
status: ClusterStatus | null, createdAt: string, updatedAt: string, 
/**
 * Set on a created cluster that was forgotten, and so may still be running and billed.
 */
forgottenAt: string | null, 
/**
 * Unique, and how the command line refers to the cluster.
 */
name: string, 
/**
 * Shown in place of the name.
 */
alias: string | null, description: string | null, 
/**
 * An emoji or up to three letters.
 */
icon: string | null, labels: { [key in string]: string }, dashboardUrl: string | null, };

/**
 * Something extra that a provider can do to a cluster as it is now, such as stopping it.
 */
export type ClusterAction = { 
/**
 * A verb, such as `reboot`; with a target, the verb, a slash and the target's name.
 */
id: string, 
/**
 * A verb, for a button.
 */
title: string, description: string, 
/**
 * Missing where it is about the whole cluster.
 */
target: ActionTarget | null, 
/**
 * It disrupts or loses something, so its plan is shown and agreed to first.
 */
needsReview: boolean, };

/**
 * The part of a record that the user edits.
 */
export type ClusterDetails = { 
/**
 * Unique, and how the command line refers to the cluster.
 */
name: string, 
/**
 * Shown in place of the name.
 */
alias: string | null, description: string | null, 
/**
 * An emoji or up to three letters.
 */
icon: string | null, labels: { [key in string]: string }, dashboardUrl: string | null, };

/**
 * A file that a created cluster can give its user, such as a tunnel's configuration. It holds a secret.
 */
export type ClusterFile = { 
/**
 * One word, such as `wireguard`.
 */
id: string, title: string, description: string, 
/**
 * A suggestion.
 */
fileName: string, };

/**
 * Also the ownership mark on everything that is created for the cluster.
 */
export type ClusterId = string;

export type ClusterOrder = "newest" | "name" | "health";

export type ClusterPage = { items: Array<Cluster>, 
/**
 * How many match the query, on all pages.
 */
total: number, };

export type ClusterQuery = { 
/**
 * Matched fuzzily against names and aliases, and as words against the other text.
 */
text: string, 
/**
 * See `LabelFilter`.
 */
labels: Array<string>, 
/**
 * Only clusters that need attention.
 */
attention: boolean, order: ClusterOrder, offset: number, limit: number | null, };

export type ClusterSpec = { specVersion?: number, name: string, provider: string, account?: string, location?: string, 
/**
 * The Kubernetes version.
 */
version?: string, labels?: { [key in string]: string }, pools?: Array<Pool>, 
/**
 * What only this provider understands.
 */
settings?: Record<string, unknown>, };

export type ClusterStatus = { health: Health, 
/**
 * Why it is not healthy.
 */
reason: string | null, 
/**
 * What the user can do about it.
 */
action: string | null, 
/**
 * When the health was last confirmed.
 */
checkedAt: string, 
/**
 * When the figures were read: before `checkedAt` if the cluster has stopped answering since.
 */
observedAt: string | null, version: string | null, nodes: NodeCounts, storageClasses: Array<string> | null, 
/**
 * What the user may not read across the cluster: `nodes`, `pods`, `storageclasses`, `metrics`.
 */
notAllowed: Array<string>, 
/**
 * For a user who may not list pods across the cluster: the namespace that they can see.
 */
confined: NamespaceView | null, cpuMillis: Usage, memoryBytes: Usage, pods: Usage, gpus: Usage, };

export type Concern = { 
/**
 * The same for as long as it is the same trouble.
 */
key: string, kind: ConcernKind, cluster: ClusterId | null, 
/**
 * The name of its cluster or account.
 */
place: string, what: string, action: string, 
/**
 * When it began or, where nothing tells that, when it was first seen.
 */
since: string, link: ConcernLink, 
/**
 * It raises no notification.
 */
muted: boolean, };

/**
 * Gravest first.
 */
export type ConcernKind = "unreachable" | "needs-sign-in" | "operation-failed" | "operation-waits" | "billed" | "degraded" | "node-not-ready" | "node-pressure" | "crash-loop" | "pending" | "expiring" | "source-changed";

export type ConcernLink = { "to": "cluster", id: ClusterId, } | { "to": "object", object: ObjectRef, } | { "to": "operation", id: OperationId, } | { "to": "account", name: string, } | { "to": "vault" };

export type Condition = { kind: string, status: string, reason: string, message: string, since: string | null, };

export type ConnectDraft = { files: Array<string>, 
/**
 * The ticked contexts, by name, and what each is to be called.
 */
contexts: { [key in string]: ClusterDetails }, 
/**
 * For all of them.
 */
labels: { [key in string]: string }, };

export type Consent = { 
/**
 * Run `Candidate::exec`.
 */
exec: boolean, 
/**
 * Read `Candidate::files`.
 */
files: boolean, };

export type Container = { name: string, image: string, init: boolean, 
/**
 * Such as `Running` or `CrashLoopBackOff`. Empty in a template.
 */
state: string, ready: boolean, restarts: number, };

export type Control = { "kind": "text", placeholder: string | null, } | { "kind": "secret" } | { "kind": "secret-file" } | { "kind": "host-pools" } | { "kind": "machine-pools", 
/**
 * Empty where the provider picks the type.
 */
types: Array<MachineType>, 
/**
 * What else a pool can set. Their keys start at the pool, as in `settings.image`. Those
 * that are not required sit under "Advanced".
 */
fields: Array<Field>, 
/**
 * What a draft without pools starts with.
 */
suggested: Array<Pool>, 
/**
 * A managed service has no control-plane pools.
 */
workersOnly: boolean, } | { "kind": "lines", placeholder: string | null, } | { "kind": "list", placeholder: string | null, } | { "kind": "number", min: number, max: number, placeholder: string | null, } | { "kind": "toggle" } | { "kind": "choice", choices: Array<Choice>, };

export type CreateDraft = { spec: ClusterSpec, 
/**
 * The labels of the fields that were filled in and not kept.
 */
missing: Array<string>, };

export type CredentialKind = "none" | "token" | "client-certificate" | "password" | "exec-plugin" | "oidc" | "cloud-account";

export type CredentialSummary = { kind: CredentialKind, 
/**
 * A certificate's or token's subject, or a plugin's program name.
 */
subject: string | null, expiresAt: string | null, };

export type CredentialUser = { id: ClusterId, name: string, };

/**
 * Unlike an `AppEvent`, it also arrives where the data folder could not be opened.
 */
export type DesktopEvent = { "kind": "chosen", choice: MenuChoice, } | { "kind": "quit-asked", 
/**
 * The titles of the operations that this process runs.
 */
operations: Array<string>, 
/**
 * Whether any of them would get on without the window.
 */
working: boolean, forwards: number, } | { "kind": "failed", error: AppError, };

export type DiffLine = { mark: DiffMark, text: string, };

export type DiffMark = "same" | "added" | "removed" | "gap";

/**
 * What draining a node would do. Pods are given as `namespace/name`.
 */
export type DrainPlan = { evicts: Array<string>, 
/**
 * Of those, the ones that no controller brings back.
 */
lone: Array<string>, 
/**
 * Of those, the ones whose `emptyDir` data is lost.
 */
withLocalData: Array<string>, 
/**
 * DaemonSets' pods and static pods.
 */
stays: Array<string>, 
/**
 * Of `evicts`. A later pod may have the name of one, but is not part of the plan.
 */
uids: Array<string>, };

/**
 * Where a drain stands. It is done when nothing is left.
 */
export type DrainProgress = { 
/**
 * Each pod that is still there, and why.
 */
left: Array<[string, string]>, };

/**
 * What a dry run of an edit gave.
 */
export type EditPreview = { "outcome": "ready", diff: Array<DiffLine>, text: string, merged: boolean, warnings: Array<string>, } | { "outcome": "conflict", fields: Array<string>, current: string, mine: string, };

/**
 * What a kubeconfig says that is no secret.
 */
export type Endpoint = { 
/**
 * The API address, without any user name or password.
 */
server: string, namespace: string | null, 
/**
 * The server's certificate is not checked, or it is reached over plain HTTP.
 */
insecure: boolean, credential: CredentialSummary, };

/**
 * What kind of failure this is. Callers branch on the code, never on the text.
 */
export type ErrorCode = "invalid" | "not-found" | "conflict" | "unauthorized" | "forbidden" | "untrusted" | "unavailable" | "timed-out" | "quota" | "needs-sign-in" | "needs-consent" | "vault-locked" | "keychain-unavailable" | "vault-key-lost" | "storage" | "read-only" | "needs-name" | "cancelled" | "internal";

/**
 * What a spec would cost.
 */
export type Estimate = { items: Array<PriceItem>, monthly: Money | null, 
/**
 * What the prices include and leave out, in full sentences.
 */
note: string, 
/**
 * A few words for beside the total, such as the price in the account's own currency.
 */
aside: string | null, };

export type EtcdSnapshot = { name: string, 
/**
 * Where its file is.
 */
machine: string, bytes: number, createdAt: string, };

/**
 * A credential plugin as shown for approval. Values that look like secrets are masked.
 */
export type ExecCommand = { command: string, args: Array<string>, 
/**
 * Name and value.
 */
env: Array<[string, string]>, };

/**
 * The registered cluster that a context was imported as before.
 */
export type Existing = { id: ClusterId, name: string, 
/**
 * Whether the context differs from what is stored.
 */
changed: boolean, };

export type Field = { 
/**
 * The path of its value in the spec, such as `version` or `settings.port`.
 */
key: string, label: string, help: string | null, required: boolean, 
/**
 * What the provider uses when the spec has no value. For a required field it is only a
 * suggestion, which the wizard writes into the spec.
 */
default: string | number | boolean | null, control: Control, };

/**
 * The last known costs of all clusters at clouds, the forgotten ones included.
 */
export type FleetCost = { 
/**
 * A sum for each currency.
 */
monthly: Array<Money>, clusters: number, 
/**
 * How many of those have no known cost, and so are in no sum.
 */
unpriced: number, };

/**
 * One page of the wizard.
 */
export type FormPage = { title: string, fields: Array<Field>, };

export type Forward = { id: ForwardId, clusterName: string, object: ObjectRef, port: number, localPort: number, 
/**
 * The pod that connections go to.
 */
pod: string | null, 
/**
 * Why the last connection failed. The next one tries again.
 */
problem: AppError | null, };

export type ForwardId = string;

export type ForwardRequest = { 
/**
 * A pod, a workload or a Service.
 */
object: ObjectRef, port: number, 
/**
 * On 127.0.0.1. Without one, any that is free.
 */
localPort: number | null, };

export type FoundCluster = { 
/**
 * Unique in the account, such as `kops/shop.example.com`.
 */
id: string, name: string, 
/**
 * What made it, such as "Keelyard" or "kops".
 */
tool: string, 
/**
 * The id that it is marked with, if Keelyard made it, here or on another computer.
 */
madeAs: ClusterId | null, machines: number, 
/**
 * A managed cluster's state in the service's own word, such as "running" or "hibernated".
 */
state: string | null, 
/**
 * Set while a managed cluster is being created: the stage that it is at.
 */
creation: string | null, location: string | null, version: string | null, apiAddress: string | null, monthly: Money | null, 
/**
 * The provider leaves this empty.
 */
entry: RegistryEntry | null, };

export type Freshness = { "state": "loading" } | { "state": "live" } | { "state": "stale", since: string, error: AppError | null, } | { "state": "failed", error: AppError, };

/**
 * The result of a successful connection test.
 */
export type Greeting = { 
/**
 * Missing where the user may not ask.
 */
version: string | null, 
/**
 * Who the server takes us for. Servers older than 1.27 may not say.
 */
user: string | null, groups: Array<string>, };

export type GuestCredential = { id: GuestId, 
/**
 * The name of the account that issued it.
 */
account: string, state: GuestState, 
/**
 * Missing until a token has been made.
 */
grant: GuestGrant | null, 
/**
 * The name of `delivery`'s cluster, while that is in the registry.
 */
deliveredTo: string | null, 
/**
 * Set where Keelyard created the guest. The credential is then rotated by that cluster's action
 * `rotate-credential`, and ends with the cluster.
 */
created: CredentialUser | null, 
/**
 * What the last try to revoke it left behind.
 */
left: Array<AppError>, 
/**
 * The guest cluster's name.
 */
guest: string, 
/**
 * Where its machines are.
 */
namespace: string, 
/**
 * Missing for a token that lasts until it is revoked. The server may grant less.
 */
lifetimeSeconds: number | null, 
/**
 * Also gives the rights of the storage driver, which reach beyond the namespace.
 */
storage: boolean, 
/**
 * Where the guest reaches the platform. Missing to let the provider find it.
 */
address: string | null, delivery: GuestDelivery | null, };

/**
 * A connected cluster that manages the guest, such as Rancher, and gets a copy of the credential.
 */
export type GuestDelivery = { cluster: ClusterId, namespace: string, };

/**
 * What the platform granted. It holds no secret.
 */
export type GuestGrant = { 
/**
 * Whom the token stands for, such as `vms/prov-shop`.
 */
subject: string, 
/**
 * The address in the kubeconfig.
 */
server: string, issuedAt: string, 
/**
 * As the server gave it. Missing for a token that lasts until it is revoked.
 */
expiresAt: string | null, 
/**
 * What to know about it, such as that the server shortened its life, a sentence each.
 */
notes: Array<string>, };

/**
 * Also the ownership mark on everything that is created for a scoped credential.
 */
export type GuestId = string;

/**
 * What a scoped credential is for. It is stored, and holds no secret.
 */
export type GuestRequest = { 
/**
 * The guest cluster's name.
 */
guest: string, 
/**
 * Where its machines are.
 */
namespace: string, 
/**
 * Missing for a token that lasts until it is revoked. The server may grant less.
 */
lifetimeSeconds: number | null, 
/**
 * Also gives the rights of the storage driver, which reach beyond the namespace.
 */
storage: boolean, 
/**
 * Where the guest reaches the platform. Missing to let the provider find it.
 */
address: string | null, delivery: GuestDelivery | null, };

export type GuestState = "active" | "unfinished" | "partly-revoked";

/**
 * How a provider words its scoped credentials, so that the window needs no code for it.
 */
export type GuestTerms = { 
/**
 * What the credential allows, in full sentences.
 */
summary: string, 
/**
 * What `GuestRequest::storage` adds, in full sentences.
 */
storageWarning: string, 
/**
 * The product that a credential can be delivered to, such as "Rancher".
 */
manager: string, 
/**
 * A suggestion for `GuestDelivery::namespace`.
 */
managerNamespace: string, };

export type Health = "healthy" | "degraded" | "unreachable" | "needs-sign-in" | "stopped";

/**
 * Kubeconfigs that have been read and are held in memory. None of this is secret.
 */
export type Import = { id: ImportId, contexts: Array<Candidate>, 
/**
 * Files that could not be read. The others are still offered.
 */
problems: Array<AppError>, };

export type ImportChoice = { key: number, consent: Consent, target: ImportTarget, };

export type ImportId = string;

/**
 * Has either `cluster` or `error`.
 */
export type ImportOutcome = { key: number, cluster: Cluster | null, error: AppError | null, };

export type ImportTarget = { "kind": "new", details: ClusterDetails, } | { "kind": "replace", id: ClusterId, };

export type Instance = { id: string, 
/**
 * As in `ActionTarget::Machine`.
 */
name: string, 
/**
 * In the cloud's own word, such as "running" or "off".
 */
state: string, role: Role | null, machineType: string, privateAddress: string | null, publicAddress: string | null, 
/**
 * Missing where that cannot be told.
 */
needsUpdate: boolean | null, 
/**
 * The provider leaves this as `Unknown`.
 */
node: NodeMatch, };

/**
 * A pool, or another tool's group of machines.
 */
export type InstanceGroup = { name: string, role: Role | null, machineType: string | null, min: number | null, target: number | null, max: number | null, 
/**
 * It gathers the machines that carry the cluster's mark but belong to no known pool.
 */
isStray: boolean, instances: Array<Instance>, 
/**
 * Set where the service does not list the machines: how the group is doing, in a few words.
 */
summary: string | null, };

/**
 * What a created cluster consists of now, and what can be done to it.
 */
export type Inventory = { machines: Array<Machine>, 
/**
 * Newest first. Missing where the cluster takes none, or they could not be listed.
 */
snapshots: Array<EtcdSnapshot> | null, actions: Array<ClusterAction>, };

/**
 * A kind of resource that can be listed, in its group's preferred version.
 */
export type Kind = { 
/**
 * The plural with its group, as in `pods` or `deployments.apps`.
 */
name: string, kind: string, apiVersion: string, namespaced: boolean, shortNames: Array<string>, };

export type Kinds = { kinds: Array<Kind>, 
/**
 * The APIs that did not answer and were skipped, as in `metrics.k8s.io/v1beta1`.
 */
broken: Array<string>, };

export type LogId = string;

export type LogLine = { 
/**
 * Unique within its log.
 */
number: number, pod: string, container: string, at: string | null, 
/**
 * Without escape sequences and control characters.
 */
text: string, };

export type LogQuery = { 
/**
 * Only the lines that hold this text, in any case.
 */
search: string, 
/**
 * The position among those. Without one, the last `limit`.
 */
offset: number | null, limit: number, };

export type LogRequest = { 
/**
 * A pod, or a workload or Service for all its pods, later ones included.
 */
object: ObjectRef, 
/**
 * Without one, all.
 */
container: string | null, 
/**
 * The run before the last restart.
 */
previous: boolean, follow: boolean, 
/**
 * How many earlier lines of each container to start with. Without a number, all.
 */
tail: number | null, };

/**
 * The visible part of a log.
 */
export type LogSlice = { revision: number, offset: number, lines: Array<LogLine>, matching: number, 
/**
 * How many lines are kept, and how many older ones were let go to bound the memory.
 */
kept: number, dropped: number, 
/**
 * Nothing more will come.
 */
ended: boolean, 
/**
 * Each `pod/container` that cannot be read now, and why.
 */
problems: Array<[string, AppError]>, };

export type Machine = { 
/**
 * Also its Node's name.
 */
name: string, pool: string, role: Role, address: string, architecture: string | null, version: string | null, 
/**
 * What is wrong with it, if anything.
 */
problem: string | null, certificatesExpireAt: string | null, };

export type MachineType = { name: string, cores: number, memoryGb: number, diskGb: number, 
/**
 * A few words, such as "Shared x86".
 */
detail: string, monthly: Money | null, 
/**
 * Why it cannot be ordered now, in a few words.
 */
unavailable: string | null, };

/**
 * Guards against changing a cluster by mistake.
 */
export type Marks = { 
/**
 * Every change is refused.
 */
readOnly: boolean, 
/**
 * Every change asks for the cluster's name.
 */
production: boolean, };

/**
 * The items of the menu that the page carries out.
 */
export type MenuChoice = "connect" | "create" | "lock" | "jump" | "fleet" | "attention" | "resources" | "forwards" | "operations" | "accounts" | "vault" | "shortcuts" | "diagnostics" | "about";

export type Money = { 
/**
 * Exact, and so a string in JSON.
 */
amount: string, 
/**
 * An ISO 4217 code.
 */
currency: string, };

export type Mute = { "what": "all" } | { "what": "cluster", id: ClusterId, } | { "what": "concern", key: string, };

export type NamespaceOutcome = "created" | "already-exists";

export type NamespaceView = { namespace: string, cpuMillis: Usage, memoryBytes: Usage, pods: Usage, gpus: Usage, };

export type Node = { name: string, controlPlane: boolean, ready: boolean, cordoned: boolean, 
/**
 * Why it is not ready, and any pressure that it is under.
 */
problems: Array<string>, kubeletVersion: string | null, address: string | null, createdAt: string | null, cpuMillis: Usage, memoryBytes: Usage, pods: Usage, gpus: Usage, };

export type NodeCounts = { controlPlane: number | null, workers: number | null, ready: number | null, };

export type NodeMatch = { "kind": "unknown" } | { "kind": "missing" } | { "kind": "found", name: string, ready: boolean, };

export type ObjectChange = { "verb": "scale", replicas: number, } | { "verb": "restart" } | { "verb": "delete" } | { "verb": "cordon" } | { "verb": "uncordon" };

/**
 * Something that can be done to an object of this kind.
 */
export type ObjectControl = { verb: ObjectVerb, 
/**
 * Why this user may not do it here: a missing right, or the read-only mark.
 */
refusal: string | null, };

export type ObjectDetails = { 
/**
 * With the uid that it has now.
 */
object: ObjectRef, kind: string, createdAt: string | null, deletingSince: string | null, 
/**
 * What matters most for its kind, as title and text.
 */
facts: Array<[string, string]>, labels: { [key in string]: string }, annotations: { [key in string]: string }, conditions: Array<Condition>, 
/**
 * Its owners, then theirs.
 */
owners: Array<Owner>, 
/**
 * Newest first.
 */
events: Array<ObjectEvent>, 
/**
 * Why the events could not be read.
 */
eventsError: AppError | null, 
/**
 * A pod's, or those of a workload's template.
 */
containers: Array<Container>, 
/**
 * What can be forwarded.
 */
ports: Array<ObjectPort>, 
/**
 * A Secret's keys, each with its size in bytes.
 */
secretKeys: Array<[string, number]>, 
/**
 * The wanted number, if it can be scaled.
 */
replicas: number | null, 
/**
 * The label selector of its pods.
 */
podSelector: string | null, };

export type ObjectEvent = { warning: boolean, reason: string, message: string, count: number, at: string | null, };

export type ObjectPort = { name: string | null, port: number, };

export type ObjectRef = { cluster: ClusterId, 
/**
 * As in `v1` or `apps/v1`.
 */
apiVersion: string, plural: string, namespace: string | null, name: string, 
/**
 * With one, a change is refused if another object has taken the name since. Reading ignores it.
 */
uid: string | null, };

export type ObjectVerb = "edit" | "scale" | "restart" | "delete" | "cordon" | "uncordon" | "drain" | "logs" | "shell" | "forward";

export type ObjectYaml = { text: string, 
/**
 * A Secret's values are left out, so this text cannot be edited.
 */
hidden: boolean, };

export type Operation = { id: OperationId, clusterId: ClusterId, clusterName: string, kind: OperationKind, 
/**
 * Such as "Create demo".
 */
title: string, state: OperationState, spec: ClusterSpec, steps: Array<StepReport>, error: AppError | null, 
/**
 * What the provider still listed after a destroy or a roll back.
 */
leftovers: Array<Resource>, canRetry: boolean, canRollBack: boolean, startedAt: string, finishedAt: string | null, };

export type OperationId = string;

export type OperationKind = "create" | "change" | "action" | "destroy";

export type OperationState = "running" | "rolling-back" | "interrupted" | "failed" | "cancelled" | "succeeded" | "rolled-back" | "superseded";

export type Owner = { kind: string, name: string, 
/**
 * Missing if the cluster no longer serves its kind.
 */
object: ObjectRef | null, };

/**
 * Told as it changes, so that the shell need not wait for a page that may hang.
 */
export type PageState = { 
/**
 * The vault is open, and no dialog is.
 */
canNavigate: boolean, 
/**
 * Quitting would lose something that only the page has.
 */
hasUnsaved: boolean, };

export type Plan = { version: number, steps: Array<Step>, 
/**
 * What will be gone afterwards.
 */
removes: Array<Resource>, 
/**
 * What stays although the cluster goes, such as data volumes that were not to be deleted.
 */
keeps: Array<Resource>, 
/**
 * What the user should know before agreeing.
 */
notes: Array<string>, };

/**
 * Machines that are alike. A provider takes either `hosts`, or `count` and `machineType`.
 */
export type Pool = { name: string, role: Role, 
/**
 * Machines that the user already has, as `host`, `user@host` or `user@host:port`.
 */
hosts?: Array<string>, count?: number, 
/**
 * Bounds on `count`, which no spec or action may cross.
 */
min?: number, max?: number, machineType?: string, 
/**
 * Put on the pool's nodes.
 */
labels?: { [key in string]: string }, 
/**
 * As kubectl takes them: `key=value:NoSchedule`.
 */
taints?: Array<string>, 
/**
 * What only this provider understands.
 */
settings?: Record<string, unknown>, };

export type PriceItem = { title: string, quantity: number, 
/**
 * For the whole quantity.
 */
monthly: Money | null, };

/**
 * Bytes moved so far.
 */
export type Progress = { done: number, total: number | null, };

export type ProviderInfo = { 
/**
 * As written in a spec.
 */
id: string, title: string, summary: string, 
/**
 * What to know before choosing it, such as "It runs no pods."
 */
caveats: Array<string>, 
/**
 * Empty where the provider needs no account.
 */
accountFields: Array<Field>, 
/**
 * Needs no account and costs nothing, so a newcomer is offered it at first start.
 */
forTryingOut: boolean, highAvailability: boolean, upgrades: boolean, 
/**
 * Its clusters can be switched off, so a silent one may be merely stopped.
 */
stops: boolean, 
/**
 * Its accounts are billed, and can be looked into: it gives estimates, cloud views and surveys.
 */
isCloud: boolean, 
/**
 * The service runs the control plane. Its kubeconfigs are short-lived, and the clusters in an
 * account can be adopted: connected, and then changed or destroyed like created ones.
 */
isManaged: boolean, 
/**
 * A cloud on the user's own hardware. It has no prices, so none is shown or missed.
 */
isUnbilled: boolean, 
/**
 * Set where a connected cluster can be, or hold, an account: which to choose, in a sentence.
 */
accountInCluster: string | null, 
/**
 * Set where its accounts issue scoped credentials to guest clusters.
 */
guests: GuestTerms | null, 
/**
 * The keys under a spec's `settings` whose values go to the vault, and into no stored or shown spec.
 */
secretSettings: Array<string>, 
/**
 * Its pools take no labels or taints, so the wizard offers none.
 */
hasPlainPools: boolean, };

/**
 * Asks whether to go on. A no cancels the operation.
 */
export type Question = { text: string, 
/**
 * The label of the button that agrees, such as "Download".
 */
agree: string, 
/**
 * The plan said as much, so agreeing to the plan in advance answers it. Never so for a host key.
 */
foreseen: boolean, };

export type QuitAnswer = "asking" | "finish" | "now";

/**
 * The cluster in the registry that a found one was created as, or is attached to.
 */
export type RegistryEntry = { id: ClusterId, name: string, forgotten: boolean, };

/**
 * Something that exists at a provider for a cluster.
 */
export type Resource = { 
/**
 * A noun, such as "server" or "process".
 */
kind: string, 
/**
 * The provider's own id for it.
 */
id: string, name: string, billed: boolean, 
/**
 * Removing it loses data.
 */
holdsData: boolean, };

/**
 * Cluster names, by what a restore did with them.
 */
export type RestoreReport = { restored: Array<string>, 
/**
 * Left as they are.
 */
alreadyHere: Array<string>, 
/**
 * Old and new name of restored clusters whose name was taken.
 */
renamed: Array<[string, string]>, };

/**
 * What the wizard's last page shows.
 */
export type Review = { plan: Plan, 
/**
 * The spec, as `keelyard apply` takes it.
 */
yaml: string, 
/**
 * Missing where the provider bills nothing. If prices could not be had, it has no total, and its
 * note says why.
 */
estimate: Estimate | null, 
/**
 * What the resources that follow the spec cost now. Missing for a new cluster.
 */
monthlyBefore: Money | null, 
/**
 * The estimate less `monthlyBefore`.
 */
monthlyChange: Money | null, };

export type Revocation = { 
/**
 * Each thing that could not be removed, and why. The record stays while there are any.
 */
left: Array<AppError>, };

export type Role = "control-plane" | "worker";

export type RowOrder = { column: string, descending: boolean, };

/**
 * The rows to show.
 */
export type RowQuery = { 
/**
 * Words that must each be in some cell, in any case.
 */
text: string, 
/**
 * A label selector, as kubectl's `-l` takes.
 */
labels: string, 
/**
 * Without one: by cluster, namespace and name.
 */
sort: RowOrder | null, 
/**
 * Also the columns of `-o wide`.
 */
wide: boolean, offset: number, limit: number, };

/**
 * The figures over a stretch of time. Where no sample covers a time, nothing was watching.
 */
export type Sample = { at: string, seconds: number, 
/**
 * The worst within it.
 */
health: Health, cpuMillis: Usage, memoryBytes: Usage, pods: Usage, };

/**
 * Prints as redacted, is wiped when dropped, and cannot be serialised.
 */
export type Secret = string;

/**
 * A Secret in another cluster that holds a kubeconfig.
 */
export type SecretRef = { namespace: string, name: string, };

export type Shortcut = { title: string, 
/**
 * Such as `Ctrl+Shift+L`.
 */
keys: string, };

export type SourceFile = { path: string, context: string, 
/**
 * The file now describes this context differently, so an update is on offer.
 */
changed: boolean, };

export type Step = { 
/**
 * Unique within the plan.
 */
id: string, title: string, 
/**
 * Tells the provider what to do. Stored in the clear, so it holds no secret.
 */
input: unknown, 
/**
 * Earlier steps that must be done first. Other steps may run at the same time.
 */
after: Array<string>, 
/**
 * Once this has started, the operation cannot be rolled back.
 */
irreversible: boolean, };

export type StepReport = { id: string, title: string, state: StepState, attempts: number, progress: Progress | null, question: Question | null, error: AppError | null, startedAt: string | null, finishedAt: string | null, };

export type StepState = "pending" | "running" | "waiting" | "done" | "failed" | "undoing" | "undone" | "undo-failed";

/**
 * A row of the vault screen: one credential, and all that use it.
 */
export type StoredCredential = { 
/**
 * Set where the credential is a cloud account's.
 */
account: string | null, users: Array<CredentialUser>, 
/**
 * Set where it is a guest's scoped credential.
 */
guest: GuestId | null, kind: CredentialKind, 
/**
 * A certificate's or token's subject, or a plugin's program name.
 */
subject: string | null, expiresAt: string | null, };

/**
 * A whole account, sorted by cluster.
 */
export type Survey = { clusters: Array<FoundCluster>, 
/**
 * Billed, but in no cluster.
 */
unclaimed: Array<CloudResource>, unclaimedMonthly: Money | null, priceNote: string, };

/**
 * Objects in the columns that kubectl shows.
 */
export type Table = { columns: Array<string>, rows: Array<Array<string>>, };

export type TableId = string;

export type TableRow = { object: ObjectRef, cells: Array<string>, 
/**
 * Its cluster is not being heard from, so it may be out of date.
 */
stale: boolean, };

/**
 * The visible part of a table.
 */
export type TableSlice = { revision: number, 
/**
 * kubectl's, after `CLUSTER` if there are several, and `NAMESPACE` if all are shown.
 */
columns: Array<string>, 
/**
 * The position of the first row among those that match.
 */
offset: number, rows: Array<TableRow>, matching: number, total: number, sources: Array<TableSource>, };

/**
 * One cluster's part of a table.
 */
export type TableSource = { cluster: ClusterId, name: string, freshness: Freshness, };

export type TableSpec = { clusters: Array<ClusterId>, 
/**
 * What `kubectl get` takes.
 */
kind: string, 
/**
 * Without one, all.
 */
namespace: string | null, };

export type TerminalId = string;

export type TerminalSize = { columns: number, rows: number, };

export type Usage = { capacity: number | null, allocatable: number | null, 
/**
 * The scheduler's sum over unfinished pods that are bound to a node.
 */
requested: number | null, 
/**
 * From the metrics API.
 */
used: number | null, };

/**
 * What guards the vault's key.
 */
export type VaultMode = "keychain" | "passphrase";

export type VaultStatus = { 
/**
 * Missing until the vault is first set up.
 */
mode: VaultMode | null, unlocked: boolean, 
/**
 * Why the keychain did not open it.
 */
problem: AppError | null, };

/**
 * A kubeconfig that was written for kubectl.
 */
export type WrittenKubeconfig = { path: string, context: string, 
/**
 * A shell command that puts it to use.
 */
command: string, 
/**
 * The copy that a merge kept of the earlier file.
 */
backup: string | null, 
/**
 * Something that it had to leave out.
 */
warning: string | null, };

export type Commands = {
  /** Fails, as does every command but the desktop's, if the data folder could not be opened. */
  app_info: { args: Record<string, never>; reply: AppInfo };
  /** Opens an http or https address in the browser. */
  link_open: { args: { url: string }; reply: null };
  page_report: { args: { state: PageState }; reply: null };
  menu_shortcuts: { args: Record<string, never>; reply: Array<Shortcut> };
  quit_answer: { args: { answer: QuitAnswer }; reply: null };
  /** A report to attach to a bug, with secrets removed. */
  diagnostics: { args: Record<string, never>; reply: string };
  /** One for each provider, the latest first. */
  create_draft_list: { args: Record<string, never>; reply: Array<CreateDraft> };
  /** Keeps only the settings that `provider_form` has shown to be no secret. `spec_apply` drops it. Gives the labels of the fields that were filled in and not kept. */
  create_draft_save: { args: { spec: ClusterSpec }; reply: Array<string> };
  create_draft_drop: { args: { provider: string }; reply: null };
  connect_draft_get: { args: Record<string, never>; reply: ConnectDraft | null };
  /** Takes the ticked contexts, by name. False, and nothing is kept, if the import came from no file. */
  connect_draft_save: { args: { id: ImportId; contexts: { [key in string]: ClusterDetails }; labels: { [key in string]: string } }; reply: boolean };
  /** Reads the draft's files again. */
  connect_draft_resume: { args: Record<string, never>; reply: Import };
  connect_draft_drop: { args: Record<string, never>; reply: null };
  /** The first call waits while the keychain is tried. */
  vault_status: { args: Record<string, never>; reply: VaultStatus };
  /** Without a passphrase, asks the keychain. Sets the vault up if there is none yet. */
  vault_unlock: { args: { passphrase: Secret | null }; reply: null };
  vault_lock: { args: Record<string, never>; reply: null };
  /** Guards the vault with this passphrase from now on, or, without one, with the keychain. */
  vault_protect: { args: { passphrase: Secret | null }; reply: null };
  /** For a vault whose key or passphrase is lost: keeps the clusters, drops their credentials, and makes a new key. Gives the path of a copy of the database as it was. */
  vault_start_over: { args: { passphrase: Secret | null }; reply: string };
  vault_credentials: { args: Record<string, never>; reply: Array<StoredCredential> };
  /** Backs up these clusters, or everything. Gives the path, or null if the dialog was dismissed. */
  backup_create: { args: { clusters: Array<ClusterId> | null; lock: BackupLock }; reply: string | null };
  /** Chooses the file for `backup_restore` or `snapshot_upload`. Gives its path, or null if the dialog was dismissed. */
  backup_pick: { args: Record<string, never>; reply: string | null };
  /** `key` is the backup's passphrase or an age identity. */
  backup_restore: { args: { key: Secret }; reply: RestoreReport };
  /** The contexts in `KUBECONFIG` or `~/.kube/config`. */
  import_found: { args: Record<string, never>; reply: Import };
  import_text: { args: { text: Secret }; reply: Import };
  /** Null if the dialog was dismissed. */
  import_pick: { args: Record<string, never>; reply: Import | null };
  /** Reads a cluster's source file again; the one context is the cluster's own. */
  import_source: { args: { id: ClusterId }; reply: Import };
  /** The Secrets in a cluster that hold a kubeconfig, in one namespace or in all. */
  import_secret_list: { args: { id: ClusterId; namespace: string | null }; reply: Array<SecretRef> };
  import_secrets: { args: { id: ClusterId; secrets: Array<SecretRef> }; reply: Import };
  /** The members of a KubeVela hub. */
  import_hub: { args: { id: ClusterId }; reply: Import };
  /** A plugin's output arrives as `plugin-output` with the subject `<import id>/<key>`. */
  import_test: { args: { id: ImportId; key: number; consent: Consent }; reply: Greeting };
  /** Ends a running test, and its plugin. */
  import_test_cancel: { args: { id: ImportId; key: number }; reply: null };
  /** With `test`, a context that has not passed `import_test` is tested first. A replacement always is. */
  import_save: { args: { id: ImportId; choices: Array<ImportChoice>; test: boolean }; reply: Array<ImportOutcome> };
  /** Drops the import's secrets from memory. */
  import_close: { args: { id: ImportId }; reply: null };
  cluster_list: { args: { query: ClusterQuery }; reply: ClusterPage };
  /** Asks no cloud. */
  fleet_cost: { args: Record<string, never>; reply: FleetCost };
  /** Every `key=value` in use. */
  cluster_labels: { args: Record<string, never>; reply: Array<string> };
  cluster_get: { args: { id: ClusterId }; reply: Cluster };
  cluster_edit: { args: { id: ClusterId; details: ClusterDetails }; reply: Cluster };
  cluster_set_hub: { args: { id: ClusterId; hub: boolean }; reply: null };
  cluster_set_marks: { args: { id: ClusterId; marks: Marks }; reply: null };
  cluster_forget: { args: { id: ClusterId }; reply: null };
  /** Created clusters that were forgotten, and may still be running and billed. */
  cluster_forgotten: { args: Record<string, never>; reply: Array<Cluster> };
  cluster_restore: { args: { id: ClusterId }; reply: Cluster };
  /** Connects again now. */
  cluster_refresh: { args: { id: ClusterId }; reply: null };
  /** The plugin that must be approved before signing in, if any. */
  cluster_unapproved_exec: { args: { id: ClusterId }; reply: ExecCommand | null };
  /** A plugin's output arrives as `plugin-output` with the cluster's id as subject. */
  cluster_sign_in: { args: { id: ClusterId; allow_exec: boolean }; reply: Greeting };
  cluster_sign_in_cancel: { args: { id: ClusterId }; reply: null };
  /** Null while the nodes are not known; the status says why. */
  cluster_nodes: { args: { id: ClusterId }; reply: Array<Node> | null };
  /** Without a namespace, lists across all. */
  cluster_table: { args: { id: ClusterId; kind: string; namespace: string | null }; reply: Table };
  namespace_create: { args: { id: ClusterId; name: string }; reply: NamespaceOutcome };
  /** Writes a kubeconfig without secrets into the data folder. */
  kubeconfig_write: { args: { id: ClusterId }; reply: WrittenKubeconfig };
  /** Adds a context without secrets to `~/.kube/config`. */
  kubeconfig_merge: { args: { id: ClusterId }; reply: WrittenKubeconfig };
  /** Saves a kubeconfig with its secrets. Null if the dialog was dismissed. */
  kubeconfig_export: { args: { id: ClusterId }; reply: WrittenKubeconfig | null };
  kind_list: { args: { id: ClusterId }; reply: Kinds };
  /** Answers at once; the rows follow. A table that is not read for a minute closes by itself. */
  table_open: { args: { spec: TableSpec }; reply: TableId };
  /** With `after`, a revision, waits up to a second for a newer one. `not-found` once the table is closed. */
  table_rows: { args: { id: TableId; query: RowQuery; after: number | null }; reply: TableSlice };
  table_close: { args: { id: TableId }; reply: null };
  object_details: { args: { object: ObjectRef }; reply: ObjectDetails };
  object_controls: { args: { object: ObjectRef }; reply: Array<ObjectControl> };
  /** With `reveal`, a Secret's values are in it. */
  object_yaml: { args: { object: ObjectRef; reveal: boolean }; reply: ObjectYaml };
  /** One value of a Secret, decoded. Bytes that are no text stay in base64. */
  object_secret_value: { args: { object: ObjectRef; key: string }; reply: string };
  /** A dry run on the server. `base` is the text that the edit began from. */
  object_preview: { args: { object: ObjectRef; base: Secret; text: Secret }; reply: EditPreview };
  /** Takes a preview's text. `conflict` if the object has changed since: preview again. */
  object_save: { args: { object: ObjectRef; text: Secret }; reply: null };
  object_change: { args: { object: ObjectRef; change: ObjectChange }; reply: null };
  node_drain_plan: { args: { object: ObjectRef }; reply: DrainPlan };
  /** Cordons, and asks once for each pod's eviction: call it until none is left. Refused if it would lose a lone pod or local data that `plan` did not show. */
  node_drain: { args: { object: ObjectRef; plan: DrainPlan }; reply: DrainProgress };
  /** A log that is not read for a minute closes by itself. */
  log_open: { args: { request: LogRequest }; reply: LogId };
  /** With `after`, a revision, waits up to ten seconds for a newer one. `not-found` once the log is closed. */
  log_lines: { args: { id: LogId; query: LogQuery; after: number | null }; reply: LogSlice };
  /** Saves the lines that are kept. Gives the path, or null if the dialog was dismissed. */
  log_save: { args: { id: LogId }; reply: string | null };
  log_close: { args: { id: LogId }; reply: null };
  /** Without a container, the pod's default one. Goes on with `terminal_read`. */
  shell_open: { args: { pod: ObjectRef; container: string | null; size: TerminalSize }; reply: TerminalId };
  forward_start: { args: { request: ForwardRequest }; reply: Forward };
  forward_list: { args: Record<string, never>; reply: Array<Forward> };
  forward_stop: { args: { id: ForwardId }; reply: null };
  /** Gravest first. Asks nobody. */
  attention_list: { args: Record<string, never>; reply: Attention };
  attention_mute: { args: { mute: Mute; muted: boolean }; reply: null };
  /** The samples of the last `seconds`, oldest first. */
  cluster_history: { args: { id: ClusterId; seconds: number }; reply: Array<Sample> };
  account_list: { args: Record<string, never>; reply: Array<Account> };
  /** Chooses the file for a `secret-file` field of the next `account_save`. Null if dismissed. */
  account_pick_file: { args: { key: string }; reply: string | null };
  /** The credentials that the provider's own tools have left on this computer. Asks no server. */
  account_found: { args: { provider: string }; reply: Array<AccountSource> };
  /** Where the provider has `accountInCluster`: the accounts that a connected cluster is, or holds. */
  account_found_in: { args: { provider: string; cluster: ClusterId }; reply: Array<AccountSource> };
  /** As `account_save`, with the fields of a source from `account_found_in`. */
  account_save_from: { args: { name: string; provider: string; cluster: ClusterId; found: string; address: string | null; replace: boolean; assume_gone: boolean }; reply: AccountSaved };
  /** Checks it with its provider first. `picked` names the fields whose file was chosen. With `found`, a source from `account_found`, all fields come from there. A replacement that cannot be shown to be of the same project fails with `needs-consent`, unless the user has said to `assume_gone` its clusters. */
  account_save: { args: { name: string; provider: string; fields: { [key in string]: Secret }; picked: Array<string>; found: string | null; replace: boolean; assume_gone: boolean }; reply: AccountSaved };
  account_test: { args: { name: string }; reply: null };
  /** What its cloud says about it now, such as its balance. Empty for most providers. */
  account_facts: { args: { name: string }; reply: Array<AccountFact> };
  account_remove: { args: { name: string }; reply: null };
  /** The clusters that were created with it or are attached to it. Asks nobody. */
  account_clusters: { args: { name: string }; reply: Array<RegistryEntry> };
  account_survey: { args: { name: string }; reply: Survey };
  /** Of one of the survey's clusters, by its id there. */
  account_view: { args: { name: string; found: string }; reply: CloudView };
  /** Where the provider `isManaged`: connects one of the survey's clusters, in whatever state, to be treated like a created one. With an empty `name` it gets the cloud's name for it, made valid and free. */
  account_connect: { args: { account: string; found: string; name: string }; reply: Cluster };
  /** Every scoped credential, those of created clusters too. Asks nobody. */
  guest_list: { args: Record<string, never>; reply: Array<GuestCredential> };
  /** The namespaces to choose from. Empty where the account may not list them. */
  guest_namespaces: { args: { account: string }; reply: Array<string> };
  /** Checks the rights first, and creates nothing if one is missing. */
  guest_issue: { args: { account: string; request: GuestRequest }; reply: GuestCredential };
  /** Makes and delivers a new token, and then ends the earlier ones. */
  guest_rotate: { args: { id: GuestId }; reply: GuestCredential };
  /** `typed_name` must be the guest's name. */
  guest_revoke: { args: { id: GuestId; typed_name: string }; reply: Revocation };
  /** Drops the record of one that could not be revoked in full, and removes nothing. */
  guest_forget: { args: { id: GuestId }; reply: null };
  /** Saves its kubeconfig. Gives the path, or null if the dialog was dismissed. */
  guest_export: { args: { id: GuestId }; reply: string | null };
  provider_list: { args: Record<string, never>; reply: Array<ProviderInfo> };
  /** The provider's wizard pages for a draft. The name is not among the fields. */
  provider_form: { args: { spec: ClusterSpec }; reply: Array<FormPage> };
  /** Every fault of a draft, with its field. For a new cluster, a name that is taken is one. */
  spec_faults: { args: { spec: ClusterSpec; is_new: boolean }; reply: Array<AppError> };
  /** Takes a half-filled draft too. Null where the provider bills nothing, or no account is chosen. */
  spec_estimate: { args: { spec: ClusterSpec }; reply: Estimate | null };
  spec_review: { args: { spec: ClusterSpec }; reply: Review };
  /** Creates or changes the cluster of that name; also "Edit and retry". Null if there is nothing to do. Refused if it would remove more than `removes`, which the review showed. */
  spec_apply: { args: { spec: ClusterSpec; removes: Array<Resource> }; reply: OperationId | null };
  /** Asks the machines, so it may take some seconds. Empty for a connected cluster. */
  cluster_inventory: { args: { id: ClusterId }; reply: Inventory };
  /** A created cluster's spec, to edit, review and apply. */
  cluster_spec: { args: { id: ClusterId }; reply: ClusterSpec };
  cluster_action_plan: { args: { id: ClusterId; action: string }; reply: Plan };
  /** Refused if it would remove more than `removes`, which its plan showed. */
  cluster_act: { args: { id: ClusterId; action: string; removes: Array<Resource> }; reply: OperationId | null };
  cluster_destroy_plan: { args: { id: ClusterId; delete_volumes: boolean }; reply: Plan };
  /** `typed_name` must be the cluster's name. */
  cluster_destroy: { args: { id: ClusterId; typed_name: string; delete_volumes: boolean }; reply: OperationId };
  /** Also stores the cost, so `registry-changed` may follow. */
  cluster_cloud: { args: { id: ClusterId }; reply: CloudView };
  /** Links a connected cluster to one of the account's survey, by its id there. */
  cluster_attach: { args: { id: ClusterId; account: string; found: string }; reply: null };
  cluster_detach: { args: { id: ClusterId }; reply: null };
  /** Where the view has `deletesInstances`. Takes their ids; `typed_name` must be the cluster's name. */
  cluster_delete_instances: { args: { id: ClusterId; instances: Array<string>; typed_name: string }; reply: null };
  machine_log: { args: { id: ClusterId; machine: string; lines: number }; reply: string };
  terminal_open: { args: { id: ClusterId; machine: string; size: TerminalSize }; reply: TerminalId };
  /** Waits for the next output. Null once the session has ended. */
  terminal_read: { args: { id: TerminalId }; reply: Array<number> | null };
  /** Calls may overtake each other, so await one before the next. */
  terminal_write: { args: { id: TerminalId; keys: Secret }; reply: null };
  terminal_resize: { args: { id: TerminalId; size: TerminalSize }; reply: null };
  terminal_close: { args: { id: TerminalId }; reply: null };
  /** Saves it encrypted. Gives the path, or null if the dialog was dismissed. */
  snapshot_download: { args: { id: ClusterId; snapshot: string; lock: BackupLock }; reply: string | null };
  /** Puts the file chosen with `backup_pick` among the cluster's snapshots, and gives its name there. */
  snapshot_upload: { args: { id: ClusterId; key: Secret }; reply: string };
  /** What `cluster_file_export` can save. Asks no server. Empty for a connected cluster. */
  cluster_files: { args: { id: ClusterId }; reply: Array<ClusterFile> };
  /** Saves one, by its id, with its secrets. Gives the path, or null if the dialog was dismissed. */
  cluster_file_export: { args: { id: ClusterId; file: string }; reply: string | null };
  /** Newest first. */
  operation_list: { args: Record<string, never>; reply: Array<Operation> };
  operation_get: { args: { id: OperationId }; reply: Operation };
  operation_retry: { args: { id: OperationId }; reply: null };
  operation_roll_back: { args: { id: OperationId }; reply: null };
  operation_cancel: { args: { id: OperationId }; reply: null };
  /** Agrees to a step's question. To decline, cancel. */
  operation_agree: { args: { id: OperationId; step: string }; reply: null };
};
