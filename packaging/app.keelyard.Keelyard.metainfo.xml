<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.keelyard.Keelyard</id>
  <name>Keelyard</name>
  <summary>Connect, create and watch Kubernetes clusters</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Keelyard connects the Kubernetes clusters that you have, creates new ones in a cloud or on your own machines, and
      shows them all live with their resources, logs and shells.
    </p>
    <p>
      Every credential stays in an encrypted local vault that kubectl can still use. There is no server, no sign-up and
      no telemetry.
    </p>
  </description>
  <launchable type="desktop-id">keelyard-desktop.desktop</launchable>
  <provides>
    <binary>keelyard</binary>
    <binary>keelyard-desktop</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
