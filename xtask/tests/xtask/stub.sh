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
        case "$*" in
            *kubernetes-node=*) : >"$folder/kubelet" ;;
            *actionlint=* | *cargo-deny=*) /bin/ln -s "$0" "$folder/${3%=*}" ;;
        esac
        ;;
    "keelyard tools install"*) folder=$4 ;;
    *"keelyard-testbed up "*)
        for cloud; do :; done
        echo "  mirror: http://mirror.invalid" >"$cloud/cluster.yaml"
        printf '  - {hosts: [%s]}\n' first.invalid second.invalid >>"$cloud/cluster.yaml"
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
    "cargo build --release"*)
        /bin/mkdir -p target/release
        /bin/cp -P keelyard keelyard-desktop target/release
        ;;
    "cargo tree"*) printf '%s\n' "keelyard v0.1.0 ($HOME)" "linked v1.0.0" "also-linked v1.0.0 (*)" ;;
    "cargo metadata"*)
        printf '{"target_directory":"%s","packages":[{"name":"keelyard","version":"0.1.0"}' "$HOME/target"
        for crate in linked also-linked for-tests; do
            printf ',{"name":"%s","version":"1.0.0","source":"registry","license":"MIT","manifest_path":"%s"}' \
                "$crate" "$HOME/crates/$crate/Cargo.toml"
        done
        echo "]}"
        ;;
    strip*) /bin/cp "$3" "$2" ;;
    "dpkg --print-architecture") echo amd64 ;;
    dpkg-shlibdeps*) echo "shlibs:Depends=libfound (>= 1)" ;;
    dpkg-deb*)
        while [ "$1" != --build ]; do shift; done
        /bin/cp -RT "$2" "$HOME/packed"
        : >"$3"
        ;;
    rpmbuild*)
        for argument; do
            case $argument in
                "_rpmdir "*) out=${argument#* } ;;
                "_rpmfilename "*) /bin/mkdir -p "$out" && : >"$out/${argument#* }" ;;
            esac
        done
        ;;
    *" installed:: "*) echo "running ${STUB_FOUND:-2} tests" ;;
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
