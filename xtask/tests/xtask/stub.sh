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
    "micromamba create"*)
        while [ "$1" != -p ]; do shift; done
        folder=$2/bin
        ;;
    "keelyard tools install"*) folder=$4 ;;
    keelyard* | "cargo test"*) echo "$name ran with tools=$KEELYARD_TOOLS" ;;
esac
if [ -n "$folder" ]; then
    echo "fetching"
    /bin/mkdir -p "$folder"
    for program in etcd kube-apiserver kubectl; do : >"$folder/$program"; done
fi
