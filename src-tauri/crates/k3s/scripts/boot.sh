# shellcheck shell=sh disable=SC2154
# The first login to a machine that has started from user data.

HOST_KEY=/etc/ssh/ssh_host_ed25519_key
STAGED=/etc/ssh/keelyard_staged_key

# The user's own user data may still be installing. If it failed, the machine can be a node all the same.
await_boot() {
    if has cloud-init; then cloud-init status --wait >/dev/null 2>&1 </dev/null || true; fi
}

# Prints the public half of a new host key, the same one until it is activated.
stage_host_key() {
    take_turn
    if [ ! -f "$STAGED" ] || [ ! -s "$STAGED.pub" ]; then
        rm -f "$STAGED" "$STAGED.pub"
        ssh-keygen -q -t ed25519 -N '' -C '' -f "$STAGED" </dev/null
        sync "$STAGED" "$STAGED.pub"
    fi
    cat "$STAGED.pub"
}

# activate_host_key … PUBLIC_LINE: only a key that Keelyard has stored, or it would lock itself out.
activate_host_key() {
    take_turn
    if [ -f "$STAGED" ] && [ "$(cut -d ' ' -f 1,2 "$STAGED.pub")" = "$4" ]; then
        mv -f "$STAGED" "$HOST_KEY"
        chmod 644 "$STAGED.pub"
        mv -f "$STAGED.pub" "$HOST_KEY.pub"
    fi
    # A newer sshd reads its keys only when it starts or reloads.
    control reload ssh 2>/dev/null || control reload sshd 2>/dev/null || true
}

restart_machine() {
    control reboot
}
