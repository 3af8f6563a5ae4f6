# shellcheck shell=sh disable=SC2154
# Configures, starts and stops k3s. A configuration holds tokens, so it comes on standard input.

# configure … GENERATION BYTES: a node of an earlier generation, or one that etcd has expelled,
# loses what it knew of the cluster. Its snapshots and volumes stay.
configure() {
    own "$1" "$2"
    if [ "$generation" -lt "$4" ] || [ -e "$DATA/server/db/etcd/tombstone" ]; then
        stop_unit "$3"
        forget_credentials
        for path in "$DATA"/server/db/*; do
            [ "$path" = "$SNAPSHOTS" ] || rm -rf "$path"
        done
    fi
    receive "$SETTINGS/config.yaml" "$5"
    write_owner "$1" "$2" "$4"
}

start() {
    own "$1" "$2"
    control enable "$3"
    control reset-failed "$3" 2>/dev/null || true
    control start --no-block "$3"
}

stop() {
    own "$1" "$2"
    stop_unit "$3"
}

# As stop, and a reboot does not start it either.
suspend_k3s() {
    own "$1" "$2"
    control disable "$3"
    stop_unit "$3"
}

# k3s issues a worker's certificates at every start, but a server's only when they are missing or old.
discard_certificates() {
    own "$1" "$2"
    stop_unit "$3"
    if [ "$3" = k3s ]; then "$PROGRAM" certificate rotate 9>&-; fi
}

# reboot_machine … BOOT_ID
reboot_machine() {
    own "$1" "$2"
    if [ "$(cat /proc/sys/kernel/random/boot_id)" = "$4" ]; then control reboot; fi
}

# A server that etcd expels exits. Restarted by systemd, it would join again or found a cluster.
retire() {
    take_turn
    is_ours "$1" "$2" || return 0
    write_owner "$1" "$2" 0
    rm -f "$PROGRAM"
}
