# shellcheck shell=sh disable=SC2154
# Takes, receives and restores etcd snapshots.

# take_snapshot … PREFIX: k3s adds the node's name and the time.
take_snapshot() {
    own "$1" "$2"
    for file in "$SNAPSHOTS/$4"-*; do
        case $file in *.part) ;; *) [ ! -f "$file" ] || return 0 ;; esac
    done
    "$PROGRAM" etcd-snapshot save --name "$4" 9>&-
}

# write_snapshot … NAME BYTES
write_snapshot() {
    own "$1" "$2"
    mkdir -p "$SNAPSHOTS"
    receive "$SNAPSHOTS/$4" "$5"
}

# restore_snapshot … NAME GENERATION FOREIGN BYTES, with the configuration on standard input.
restore_snapshot() {
    own "$1" "$2"
    [ "$generation" -lt "$5" ] || return 0
    [ -f "$SNAPSHOTS/$4" ] || fail "The snapshot $4 is no longer on the machine."
    stop_unit "$3"
    receive "$SETTINGS/config.yaml" "$7"
    if [ "$6" = true ]; then forget_credentials; fi
    # k3s refuses a second reset in a row, which is what a retry is.
    rm -f "$DATA/server/db/reset-flag"
    (umask 022 && timeout 900 "$PROGRAM" server --cluster-reset "--cluster-reset-restore-path=$SNAPSHOTS/$4") \
        9>&- </dev/null >"$DATA/restore.log" 2>&1 || fail "$(tail -n 15 "$DATA/restore.log")"
    write_owner "$1" "$2" "$5"
}
