# shellcheck shell=sh disable=SC2154
# Removes k3s from a machine that carries this cluster's mark, and leaves any other alone.

# uninstall_k3s … KEEP_VOLUMES
uninstall_k3s() {
    take_turn
    is_ours "$1" "$2" || return 0
    if [ -f "$UNITS/$3.service" ]; then
        control stop "$3"
        control disable "$3"
        control reset-failed "$3" 2>/dev/null || true
        rm -f "$UNITS/$3.service"
        control daemon-reload
    fi
    # If k3s never ran, the pods and networks on the machine are not its own.
    if [ -d "$DATA/data" ] || has_server_data || [ -f "$DATA/agent/client-kubelet.crt" ]; then
        end_containers
        unmount_all
        remove_interfaces
        remove_firewall_rules
        for folder in /run/k3s /run/flannel /var/lib/kubelet /var/log/pods /var/log/containers; do
            remove_folder "$folder"
        done
        rm -rf /var/lib/cni/networks/cbr0 /var/lib/cni/flannel /var/lib/cni/results/cbr0-* /etc/rancher/node
    fi
    [ "$4" = true ] || remove_ours "$DATA"/storage/pvc-*
    remove_ours "$DATA"/agent/containerd/* "$DATA"/agent/* "$DATA"/server/db/* "$DATA"/server/manifests/* \
        "$DATA"/server/* "$DATA"/* "$DATA"/.[!.]*
    for tool in kubectl crictl ctr; do
        [ "$(readlink "${PROGRAM%/*}/$tool")" != k3s ] || rm -f "${PROGRAM%/*}/$tool"
    done
    rm -f "$PROGRAM" "$PROGRAM.part" "$SETTINGS/config.yaml" "$SETTINGS/config.yaml.part" "$SETTINGS/k3s.yaml"
    # The mark goes last, so that an uninstall that was cut off can run again.
    rm -f "$OWNER.new" "$OWNER" "$SPARED"
    rmdir "$DATA/storage" "$DATA" "${DATA%/*}" "$SETTINGS" "${SETTINGS%/*}" 2>/dev/null || true
}

# Containers outlive the unit. Each descends from a shim that runs from k3s's own folder.
end_containers() {
    doomed=''
    for process in /proc/[0-9]*; do
        case $(readlink "$process/exe" 2>/dev/null) in "$data_folder"/data/*) doomed="$doomed ${process#/proc/}" ;; esac
    done
    parents=$doomed
    while [ -n "$parents" ]; do
        children=''
        for parent in $parents; do
            children="$children$(grep -ls "^PPid:[[:space:]]*$parent\$" /proc/[0-9]*/status | cut -d / -f 3 | tr '\n' ' ')"
        done
        doomed="$doomed $children"
        parents=$children
    done
    for process in $doomed; do kill -9 "$process" 2>/dev/null || true; done
}

# Deepest first. A disk that is mounted at one of k3s's folders, not below, is the user's and stays.
pod_mounts() {
    while read -r _ point _; do
        case $point in
        /run/k3s/* | /run/netns/cni-* | "$kubelet_folder"/* | "$data_folder"/agent/containerd/*) echo "$point" ;;
        esac
    done </proc/self/mounts | sort -r
}

unmount_all() {
    pod_mounts | while read -r point; do
        point=$(printf '%s\n' "$point" | sed 's/\\040/ /g')
        umount "$point" 2>/dev/null || umount -l "$point" || true
    done
    # Deleting through a mount would delete the data of a network volume.
    left=$(pod_mounts)
    [ -z "$left" ] || fail "These are still mounted, so no file was deleted: $left"
    rm -f /run/netns/cni-*
}

# Spares the volumes' folder, what was there before the cluster, and whatever has a disk mounted in it.
remove_ours() {
    for path; do
        if [ "$path" = "$DATA/storage" ] || grep -qsxF -- "$path" "$SPARED" || holds_mount "$path"; then continue; fi
        rm -rf "$path"
    done
}

holds_mount() {
    resolved=$(readlink -f "$1") || return 1
    while read -r _ point _; do
        case $(printf '%b/' "$point") in "$resolved"/*) return 0 ;; esac
    done </proc/self/mounts
    return 1
}

remove_folder() {
    rm -rf "${1:?}"/* "$1"/.[!.]*
    rmdir "$1" 2>/dev/null || true
}

remove_interfaces() {
    has ip || return 0
    members=$(ip -o link show master cni0 2>/dev/null | sed 's/^[0-9]*: \([^:@]*\).*/\1/')
    for interface in $members cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0; do
        ip link delete "$interface" 2>/dev/null || true
    done
}

# k3s brings its own iptables for machines that have none.
remove_firewall_rules() (
    PATH=$PATH:$DATA/data/current/bin:$DATA/data/current/bin/aux
    for tables in iptables ip6tables; do
        if has "$tables-save" && rules=$("$tables-save" 2>/dev/null); then
            if printf '%s\n' "$rules" | grep -Eq 'KUBE-|CNI-|FLANNEL'; then
                printf '%s\n' "$rules" | grep -Ev 'KUBE-|CNI-|FLANNEL|flanneld|kube-router' | "$tables-restore"
            fi
        fi
    done
)

# The kernel names paths with their links resolved.
data_folder=$(readlink -f "$DATA" || echo "$DATA")
kubelet_folder=$(readlink -f /var/lib/kubelet || echo /var/lib/kubelet)
