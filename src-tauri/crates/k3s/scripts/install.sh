# shellcheck shell=sh disable=SC2154
# Puts the k3s program and its unit on the machine. It starts nothing.

# install_k3s … URL SHA256 AFRESH: a running k3s goes on as it is until it is restarted.
install_k3s() {
    take_turn
    read_owner
    if [ "$owner_cluster" != "$1" ]; then
        found=$(installation)
        [ -z "$owner_cluster$found" ] || fail "The machine has another installation: ${found:-$OWNER}."
        (umask 022 && mkdir -p "$SETTINGS")
        printf '%s\n' "$DATA"/* "$DATA"/agent/* "$DATA"/agent/containerd/* "$DATA"/storage/* \
            "$DATA"/server/* "$DATA"/server/manifests/* >"$SPARED"
    fi
    # The mark comes first, so that whatever follows is known to be this cluster's.
    if ! is_ours "$1" "$2" || [ "$6" = true ]; then write_owner "$1" "$2" 0; fi
    (umask 022 && mkdir -p "${PROGRAM%/*}" "$UNITS")
    has_digest "$PROGRAM" "$5" || fetch_program "$4" "$5"
    for tool in kubectl crictl ctr; do
        has "$tool" || ln -sf k3s "${PROGRAM%/*}/$tool"
    done
    write_unit "$3"
}

fetch_program() {
    for pause in 0 2 6; do
        sleep "$pause"
        if download "$1" "$PROGRAM.part"; then
            if has_digest "$PROGRAM.part" "$2"; then
                chmod 755 "$PROGRAM.part"
                sync "$PROGRAM.part"
                mv -f "$PROGRAM.part" "$PROGRAM"
                return
            fi
            problem="The download from $1 does not have the expected SHA-256 checksum."
        else
            problem="The machine could not download $1."
        fi
    done
    rm -f "$PROGRAM.part"
    fail "$problem"
}

download() {
    if has curl; then
        curl -fsSL --connect-timeout 20 --speed-limit 1024 --speed-time 60 --max-time 600 -o "$2" "$1"
    else
        timeout 600 wget -q -t 1 -T 60 -O "$2" "$1"
    fi
}

write_unit() {
    if [ "$1" = k3s ]; then role=server other=k3s-agent; else role=agent other=k3s; fi
    if [ -f "$UNITS/$other.service" ]; then
        control stop "$other"
        control disable "$other"
        rm -f "$UNITS/$other.service"
    fi
    # KillMode=process keeps the pods running while k3s restarts.
    cat >"$UNITS/$1.service" <<UNIT
[Unit]
Description=k3s $role, installed by Keelyard
Wants=network-online.target
After=network-online.target

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStart=$PROGRAM $role
KillMode=process
Delegate=yes
LimitNOFILE=1048576
LimitNPROC=infinity
LimitCORE=infinity
TasksMax=infinity
TimeoutStartSec=0
Restart=always
RestartSec=5s

[Install]
WantedBy=multi-user.target
UNIT
    chmod 644 "$UNITS/$1.service"
    control daemon-reload
}
