# Packs the tree that xtask has staged. rpmbuild finds the libraries that the programs require.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none

Name: keelyard
Version: %{keelyard_version}
Release: 1
Summary: Connect, create and watch Kubernetes clusters
License: Apache-2.0
Requires: ca-certificates
Recommends: (gnome-keyring or kf6-kwallet or kf5-kwallet or keepassxc)
Recommends: xdg-utils

%description
Keelyard connects the Kubernetes clusters that you have, creates new ones in a
cloud or on your own machines, and shows them all live. Every credential stays
in an encrypted local vault that kubectl can still use.

This package holds the desktop app and the keelyard command.

%install
cp -a "%{keelyard_tree}/usr" "%{buildroot}/"
cd "%{buildroot}/usr/share"
mv zsh/vendor-completions zsh/site-functions
mv doc licenses

# No patterns: rpm 4.18 does not match them in a folder with a space in its path.
%files
/usr/bin/keelyard
/usr/bin/keelyard-desktop
/usr/share/applications/keelyard-desktop.desktop
/usr/share/bash-completion/completions/keelyard
/usr/share/fish/vendor_completions.d/keelyard.fish
/usr/share/icons/hicolor/32x32/apps/keelyard-desktop.png
/usr/share/icons/hicolor/128x128/apps/keelyard-desktop.png
/usr/share/icons/hicolor/256x256/apps/keelyard-desktop.png
/usr/share/icons/hicolor/512x512/apps/keelyard-desktop.png
/usr/share/icons/hicolor/scalable/apps/keelyard-desktop.svg
/usr/share/metainfo/app.keelyard.Keelyard.metainfo.xml
/usr/share/zsh/site-functions/_keelyard
%license /usr/share/licenses/keelyard
