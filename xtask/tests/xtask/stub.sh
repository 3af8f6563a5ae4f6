#!/bin/sh
# Stands in for every program that xtask calls, under that program's name, and records the call.
name=${0##*/}
echo "$name $*" >>"$HOME/calls"
case "$name $*" in
    ${STUB_FAILS:-nothing}) exit 7 ;;
    "id -u") echo "${STUB_USER:-0}" ;;
    "node --version") echo "${STUB_NODE:-v22.12.0}" ;;
    dpkg-query*)
        shift 2
        for package; do
            case " $STUB_MISSING " in
                *" $package "*) echo "$package not-installed" ;;
                *) echo "$package installed" ;;
            esac
        done
        ;;
    "npm ci"*) /bin/mkdir -p node_modules ;;
    "systemctl is-enabled containerd") echo enabled ;;
    "systemctl is-active containerd") echo "${STUB_SERVICE:-active}" ;;
    "micromamba create"*)
        while [ "$1" != -p ]; do shift; done
        folder=$2/bin
        /bin/mkdir -p "$folder"
        for program in etcdctl kube-controller-manager kube-scheduler; do : >"$folder/$program"; done
        case "$*" in *kubernetes-node=*) : >"$folder/kubelet" ;; esac
        ;;
    "keelyard tools install"*) folder=$4 ;;
    *"keelyard-testbed up "*)
        for cloud; do :; done
        echo "  mirror: http://mirror.invalid" >"$cloud/cluster.yaml"
        echo ready
        read -r _
        echo "the testbed ended" >>"$HOME/calls"
        ;;
    "keelyard account add"*) ;;
    nice*)
        shift 2
        exec "$@"
        ;;
    "cargo test"*)
        # Two test binaries, and a program that is none.
        for built in ${STUB_BUILT-first-test:true second-test:true keelyard:false}; do
            printf '{"target":{"name":"%s"},"profile":{"test":%s},"executable":"%s","manifest_path":"%s"}\n' \
                "${built%:*}" "${built#*:}" "$HOME/${built%:*}" "$HOME/ui/Cargo.toml"
        done
        ;;
    keelyard* | *-test\ *) echo "$name ran with tools=$KEELYARD_TOOLS" ;;
esac
if [ "$name" = keelyard-desktop ] && [ -n "$KEELYARD_NOTICE" ]; then
    echo "home=$KEELYARD_HOME kubeconfig=$KUBECONFIG passphrase=${KEELYARD_PASSPHRASE:+set} token=$HCLOUD_TOKEN" \
        "stackit=$STACKIT_SERVICE_ACCOUNT_KEY$STACKIT_CREDENTIALS_PATH" \
        "alibaba=$ALIBABA_CLOUD_ACCESS_KEY_SECRET$ALIBABA_CLOUD_CONFIG_FILE" \
        "proxy=$HTTPS_PROXY mirror=$KEELYARD_K3S_MIRROR notice=$KEELYARD_NOTICE" >>"$HOME/calls"
    # As a local cluster's etcd, it outlives the window. It ends by itself with the test's folder.
    /bin/ln -sf /bin/sh "$HOME/etcd"
    "$HOME/etcd" -c 'echo $$ >"$HOME/etcd.pid"; while [ -d "$HOME" ]; do /bin/sleep 1; done' \
        "--data-dir=$KEELYARD_HOME/etcd" >/dev/null 2>&1 &
    until read -r started 2>/dev/null <"$HOME/etcd.pid" && [ "$started" = $! ]; do /bin/sleep 0.05; done
fi
if [ -n "$folder" ]; then
    echo "fetching"
    /bin/mkdir -p "$folder"
    for program in etcd kube-apiserver kubectl; do : >"$folder/$program"; done
fi
