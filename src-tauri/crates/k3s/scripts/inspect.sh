# shellcheck shell=sh disable=SC2154
# Reads the machine, and changes nothing.

has_boot_errors() {
    grep -qs '"errors": \[$' /run/cloud-init/result.json
}

probe() {
    boot=$(cat /proc/sys/kernel/random/boot_id)
    echo "boot=$boot"
    # Clones share a machine id, and containers may share a boot id.
    echo "identity=$boot $(readlink /proc/self/ns/net)"
    echo "architecture=$(uname -m)"
    sed -n 's/^MemTotal: *\([0-9]*\).*/memory=\1/p' /proc/meminfo
    if ! has systemctl || [ ! -d /run/systemd/system ]; then echo "lacks=systemd"; fi
    has curl || has wget || echo "lacks=curl or wget"
    has sha256sum || echo "lacks=sha256sum"
    if has ip; then
        ip -o -4 address show scope global | while read -r _ interface _ address _; do
            echo "interface=${address%/*} $interface"
        done
    fi
    if has_boot_errors; then echo "boot_errors=true"; fi
    read_owner
    if [ "$owner_cluster" != "$1" ]; then
        echo "foreign=$(installation)"
        [ -z "$owner_cluster" ] || echo "foreign=$OWNER"
        return
    fi
    echo "node=$owner_node"
    echo "generation=$generation"
    [ ! -d "$DATA/server/db/etcd/member" ] || echo "etcd=true"
    echo "service=$(control is-active "$3" 2>/dev/null || true)"
    echo "restarts=$(control show -p NRestarts --value "$3" 2>/dev/null || true)"
    "$PROGRAM" --version 2>/dev/null | sed -n 's/^k3s version \([^ ]*\).*/version=\1/p'
    for file in "$DATA/server/tls/client-admin.crt" "$DATA/agent/client-kubelet.crt"; do
        [ ! -f "$file" ] || echo "certificate=$(sed -e '/^-----END/,$d' -e '/^-----/d' "$file" | tr -d '\r\n')"
    done
    for file in "$SNAPSHOTS"/*; do
        [ ! -f "$file" ] || echo "snapshot=$(stat -c '%s %Y' "$file") ${file##*/}"
    done
}

# read_log … LINES
read_log() {
    journalctl -u "$3" -n "$4" --no-pager
    if has_boot_errors; then
        echo "cloud-init reported errors. Its log ends:"
        tail -n 6 /var/log/cloud-init-output.log || true
    fi
}

# Prints the hash of the cluster's CA as k3s puts it in tokens, then the admin kubeconfig.
read_admin() {
    is_ours "$1" "$2" || fail "The machine does not hold the node $2 of this cluster."
    hash=$(sed -n 's/^K10\([0-9a-f]*\)::.*/\1/p' "$DATA/server/token")
    echo "$hash"
    cat "$SETTINGS/k3s.yaml"
}

# read_snapshot … NAME
read_snapshot() {
    cat "$SNAPSHOTS/$4"
}
