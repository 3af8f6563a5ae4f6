# shellcheck shell=sh disable=SC2034
# What is sent to a machine is this file, one of the others, and a last line that calls a function.
# Every function's first three arguments are the cluster's id, the node's name and its unit.
set -eu
umask 077
export LC_ALL=C PATH="$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

PROGRAM=/usr/local/bin/k3s
SETTINGS=/etc/rancher/k3s
DATA=/var/lib/rancher/k3s
SNAPSHOTS=$DATA/server/db/snapshots
UNITS=/etc/systemd/system
# One line: the cluster's id, the node's name, and the generation of the cluster that it has joined.
OWNER=$SETTINGS/keelyard-owner
# What was in k3s's folders before this cluster came, a path per line. It is not ours to delete.
SPARED=$SETTINGS/keelyard-spared

fail() {
    echo "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# A script may outlive its connection, and must not overlap with the next.
take_turn() {
    exec 9>/run/keelyard.lock
    if has flock; then flock 9; fi
}

control() {
    systemctl "$@" 9>&- </dev/null
}

# Sets owner_cluster, owner_node and generation.
read_owner() {
    owner_cluster='' owner_node='' generation=0
    if [ -f "$OWNER" ]; then read -r owner_cluster owner_node generation <"$OWNER" || true; fi
}

write_owner() {
    (umask 022 && mkdir -p "$SETTINGS")
    echo "$1 $2 $3" >"$OWNER.new"
    sync "$OWNER.new"
    mv -f "$OWNER.new" "$OWNER"
}

is_ours() {
    read_owner
    [ "$owner_cluster" = "$1" ] && [ "$owner_node" = "$2" ]
}

own() {
    take_turn
    is_ours "$1" "$2" || fail "The machine does not hold the node $2 of this cluster."
}

# Manifests do not count: they are put there before k3s comes, as kube-vip's must be.
has_server_data() {
    for entry in "$DATA"/server/* "$DATA"/server/.[!.]*; do
        if [ -e "$entry" ] && [ "$entry" != "$DATA/server/manifests" ]; then return 0; fi
    done
    return 1
}

# Prints a trace of a Kubernetes installation, if there is one.
installation() {
    for path in "$PROGRAM" /usr/bin/k3s /opt/bin/k3s "$UNITS/k3s.service" "$UNITS/k3s-agent.service" \
        "$SETTINGS/config.yaml" /var/lib/rancher/rke2 /var/lib/kubelet/pods; do
        if [ -e "$path" ]; then
            echo "$path"
            return
        fi
    done
    if has_server_data; then echo "$DATA/server"; fi
}

has_digest() {
    [ -f "$1" ] && [ "$(sha256sum <"$1" | cut -d ' ' -f 1)" = "$2" ]
}

# receive FILE BYTES: a dropped connection looks like the end of the input, hence the length.
receive() {
    rm -f "$1.part"
    cat >"$1.part"
    if [ "$(wc -c <"$1.part")" -ne "$2" ]; then
        rm -f "$1.part"
        fail "Only a part of $1 arrived."
    fi
    sync "$1.part"
    mv -f "$1.part" "$1"
}

stop_unit() {
    if [ -f "$UNITS/$1.service" ]; then control stop "$1"; fi
}

# Removes what ties the node to a cluster's certificates and tokens.
forget_credentials() {
    rm -rf "$DATA/server/tls" "$DATA/server/cred"
    rm -f "$DATA/server/token" "$DATA/server/agent-token" "$DATA/server/node-token" "$SETTINGS/k3s.yaml" \
        "$DATA"/agent/*.crt "$DATA"/agent/*.key "$DATA"/agent/*.kubeconfig "$DATA"/agent/etc/*load-balancer.json
}
